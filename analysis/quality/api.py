"""The Python call for error against discard."""

from ..calling import Rate, SomeNames, called, documented
from ..defaults import DEFAULT_CONFIDENCE, RATE_REPLICATES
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
    confidence: Rate = DEFAULT_CONFIDENCE,
) -> Discards:
    """Measure whether numeric covariates predict failure, by the error that is left as poor pairs are discarded.

    Parameters
    ----------
    study : Study
        The scores, as `load` gives them.
    {settings}

    Returns
    -------
    Discards
        A row and a curve for each measure.

    Examples
    --------
    >>> discards = scorelens.quality(scorelens.load_example(), "focus", fmr=0.01, bootstrap=200)
    >>> bool(discards.table["fnmr_after"][0] < discards.table["fnmr"][0])
    True
    """
    return called(error_against_discard, QualitySettings, locals())
