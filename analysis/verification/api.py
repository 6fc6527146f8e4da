"""The Python call for error rates."""

from ..calling import Rate, SomeNumbers, SomeRates, called, documented
from ..defaults import DEFAULT_CONFIDENCE
from ..study.study import Study
from . import rates
from .rates import Verification
from .settings import VerifySettings


@documented(VerifySettings)
def verify(
    study: Study,
    fmr: SomeRates = None,
    bootstrap: int = 0,
    seed: int = 0,
    *,
    fnmr: SomeRates = None,
    threshold: SomeNumbers = None,
    set_on: str | None = None,
    failures: str = "reject",
    prior: float = 0.01,
    costs: tuple[float, float] = (1.0, 1.0),
    algorithm: str | None = None,
    partition: str | None = None,
    confidence: Rate = DEFAULT_CONFIDENCE,
) -> Verification:
    """Give the error rates at each target FMR, target FNMR and threshold, and the EER, AUC, d′ and minimum DCF.

    Parameters
    ----------
    study : Study
        The scores, as `load` gives them.
    {settings}

    Returns
    -------
    Verification
        The rates of each algorithm, over all partitions and within each. They have intervals if `bootstrap` is given.

    Examples
    --------
    >>> rates = scorelens.verify(scorelens.load_example(), fmr=[0.01, 0.001], bootstrap=200, confidence=0.9)
    >>> rates.table["false_non_matches"].tolist()
    [44, 103]
    >>> first = rates.table.iloc[0]
    >>> bool(first["fnmr_lower"] < first["fnmr"] < first["fnmr_upper"])
    True
    """
    return called(rates.verify, VerifySettings, locals())
