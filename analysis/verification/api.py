"""The Python call for error rates."""

from ..calling import SomeNumbers, SomeRates, called, documented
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
) -> Verification:
    """Give the error rates at each target FMR, target FNMR and threshold, and the EER, AUC, d′ and minimum DCF.

    Parameters
    ----------
    study : Study
    {settings}

    Returns
    -------
    Verification
    """
    return called(rates.verify, VerifySettings, locals())
