"""The Python calls on a study's scores."""

from collections.abc import Sequence

import numpy as np

from .analysis import identification
from .analysis.defaults import DEFAULT_FMR
from .analysis.errors import InputError
from .analysis.meta import mret, predictions
from .analysis.readers import loading
from .analysis.readers.spec import Reading
from .analysis.study import inspection
from .analysis.study.sources import Diagonal, Orientation
from .analysis.study.study import Study
from .analysis.verification import rates
from .output import Output

__all__ = ["InputError", "Study"]


def load(
    scores: loading.Paths,
    covariates: loading.Paths | None = None,
    *,
    probes: Orientation | None = None,
    distance: bool | None = None,
    diagonal: Diagonal | None = None,
    subject_pattern: str | None = None,
) -> Study:
    """Read a study.toml, or score files (one algorithm each) with their covariate tables."""
    options = Reading.checked(
        "the options", probes=probes, distance=distance, diagonal=diagonal, subject_pattern=subject_pattern
    )
    return loading.load(scores, covariates, options)


def inspect(
    study: Study, *, algorithm: str | None = None, partition: str | None = None
) -> Output[inspection.Inspection]:
    """What was read, and the count of each kind of cell."""
    return Output(inspection.inspect(study, algorithm, partition))


def verify(
    study: Study,
    fmr: float | Sequence[float] = DEFAULT_FMR,
    bootstrap: int = 0,
    seed: int = 0,
    *,
    algorithm: str | None = None,
    partition: str | None = None,
) -> Output[rates.Verification]:
    """The EER, and the threshold and error rates at each target FMR."""
    return Output(rates.verify(study, np.atleast_1d(fmr).tolist(), bootstrap, seed, algorithm, partition))


def identify(
    study: Study, ties: str = "against", *, algorithm: str | None = None, partition: str | None = None
) -> Output[identification.Identification]:
    """Rank-1 accuracy and the cumulative match characteristic."""
    return Output(identification.identify(study, ties, algorithm, partition))


def predict(
    study: Study,
    tail: int | None = None,
    distribution: str = "weibull",
    *,
    algorithm: str | None = None,
    partition: str | None = None,
) -> Output[predictions.Predictions]:
    """For each probe, whether its top match stands out enough to be trusted. No ground truth is used."""
    return Output(predictions.predict(study, tail, distribution, algorithm, partition))


def meta(
    study: Study, tail: int | None = None, *, algorithm: str | None = None, partition: str | None = None
) -> Output[mret.MetaRecognition]:
    """MRET curves and their EERs, for the Weibull predictor and its baselines."""
    return Output(mret.meta(study, tail, algorithm, partition))
