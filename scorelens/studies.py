"""The Python calls on a study's scores."""

from collections.abc import Sequence

from .analysis import loading
from .analysis.exploration import inspection
from .analysis.readers.spec import Reading
from .analysis.study import subsets
from .analysis.study.assembly.embeddings import Metric
from .analysis.study.filters import Filter
from .analysis.study.sources import Diagonal, Orientation
from .analysis.study.study import Study
from .output import Output


def load(
    scores: loading.Paths,
    covariates: loading.Paths | None = None,
    *,
    labels: loading.Paths | None = None,
    probes: Orientation | None = None,
    distance: bool | None = None,
    diagonal: Diagonal | None = None,
    subject_pattern: str | None = None,
    metric: Metric | None = None,
    where: str | Sequence[str] = (),
) -> Study:
    """Read a study.toml, or score files (one algorithm each) with their covariate tables.

    `labels` is a mask, a trials key or true pairs, `metric` compares embeddings, and `where` is as for `subset`.
    """
    options = Reading.checked(
        "the options",
        probes=probes,
        distance=distance,
        diagonal=diagonal,
        subject_pattern=subject_pattern,
        metric=metric,
    )
    return loading.load(scores, covariates, labels, options, _filters(where))


def subset(study: Study, where: str | Sequence[str]) -> Study:
    """The part that meets every condition, such as "gender=f", "probe_pose!=profile" or "age>=30"."""
    return subsets.subset(study, _filters(where))


def _filters(where: str | Sequence[str]) -> list[Filter]:
    return [Filter.parse(text) for text in ([where] if isinstance(where, str) else where)]


def inspect(
    study: Study, *, algorithm: str | None = None, partition: str | None = None
) -> Output[inspection.Inspection]:
    """What was read, and the count of each kind of cell."""
    return Output(inspection.inspect(study, algorithm, partition))
