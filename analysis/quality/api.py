"""The Python call for error against discard."""

from ..calling import Rate, SomeNames, called, documented
from ..defaults import RATE_REPLICATES
from ..study.study import Study
from .discards import Discards, error_against_discard
from .settings import QualitySettings


@documented(QualitySettings)
def quality(
    study: Study,
    by: SomeNames = (),
    fmr: Rate | None = None,
    bootstrap: int = RATE_REPLICATES,
    seed: int = 0,
    *,
    lower_is_better: bool = False,
    fnmr: Rate | None = None,
    threshold: float | None = None,
    set_on: str | None = None,
    failures: str = "reject",
    algorithm: str | None = None,
    partition: str | None = None,
) -> Discards:
    """Measure whether numeric covariates predict failure, by the error that is left as poor pairs are discarded.

    Parameters
    ----------
    study : Study
    {settings}

    Returns
    -------
    Discards
    """
    return called(error_against_discard, QualitySettings, locals())
