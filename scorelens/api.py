"""The Python calls on a study's scores."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from .analysis.defaults import DEFAULT_DECISION
from .analysis.errors import InputError
from .analysis.fusion.spec import FusionSpec
from .analysis.meta import mret, predictions, tail_checks
from .analysis.meta.learned import Predictor
from .analysis.meta.reliability import Reliability
from .analysis.meta.reliability import reliability as assess
from .analysis.meta.settings import TailSettings
from .analysis.readers import loading
from .analysis.readers.spec import Reading
from .analysis.study import inspection, subsets
from .analysis.study.embeddings import Metric
from .analysis.study.filters import Filter
from .analysis.study.sources import Diagonal, Orientation
from .analysis.study.study import Study
from .output import Output

__all__ = ["InputError", "Study"]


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


def predict(
    study: Study,
    tail: int | None = None,
    distribution: str = "weibull",
    *,
    rank: int = 1,
    decision: float = DEFAULT_DECISION,
    bound: float | None = None,
    predictor: Predictor | str | Path | None = None,
    algorithm: str | None = None,
    partition: str | None = None,
) -> Output[predictions.Predictions]:
    """For each probe, whether its top match stands out enough to be trusted. No ground truth is used.

    `decision` is the log H above which it does. A learned `predictor`, or its file, decides in its place.
    """
    learned = Predictor.read(predictor) if isinstance(predictor, str | Path) else predictor
    settings = TailSettings(tail, distribution, rank, decision, bound)
    return Output(predictions.predict(study, settings, algorithm, partition, learned))


def meta(
    study: Study,
    tail: int | None = None,
    *,
    bootstrap: int = 0,
    seed: int = 0,
    cohorts: bool = False,
    alone: bool = False,
    algorithm: str | None = None,
    partition: str | None = None,
    **options: Any,
) -> Output[mret.MetaRecognition]:
    """MRET curves and their EERs for every predictor. `.predictor` is the learned one.

    `options` are `distribution`, `rank`, `decision` and `bound`, as for `predict`.
    """
    evaluation = mret.Evaluation(bootstrap, seed, cohorts, alone)
    return Output(mret.meta(study, TailSettings(tail, **options), evaluation, algorithm, partition))


def reliability(result: Output[mret.MetaRecognition]) -> Output[Reliability]:
    """The learned predictor's reliability diagram and, as `.referral`, the accuracy left after referring doubts."""
    return Output(assess(result.result))


def tail_sweep(
    study: Study, *, seed: int = 0, algorithm: str | None = None, partition: str | None = None, **options: Any
) -> Output[tail_checks.TailSweep]:
    """The EER at each tail size, for the first algorithm unless one is named."""
    return Output(tail_checks.sweep(study, TailSettings(**options), seed, algorithm, partition))


def goodness_of_fit(
    study: Study, tail: int | None = None, *, algorithm: str | None = None, partition: str | None = None
) -> Output[tail_checks.GoodnessOfFit]:
    """How well each distribution fits the tails, for the first algorithm unless one is named."""
    return Output(tail_checks.goodness_of_fit(study, TailSettings(tail), algorithm, partition))


def fuse(
    study: Study,
    rule: str = "auto",
    *,
    algorithms: Sequence[str] = (),
    tail: int | None = None,
    learn_weights: bool = True,
) -> Study:
    """A study with the fused algorithm alone. Its notes give the weights."""
    from .analysis.fusion import fuse as fusion  # which brings in SciPy's optimisers

    spec = FusionSpec(
        rule=rule, algorithms=tuple(algorithms), tail=tail, weights="learned" if learn_weights else "equal"
    )
    return fusion.fuse(study, spec)[0]
