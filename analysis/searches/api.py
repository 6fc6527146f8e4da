"""The Python call for searches."""

from ..calling import SomeNumbers, SomeRates, called, documented
from ..study.study import Study
from . import identification
from .identification import Identification
from .settings import IdentifySettings


@documented(IdentifySettings)
def identify(
    study: Study,
    ties: str = "against",
    *,
    fpir: SomeRates = None,
    threshold: SomeNumbers = None,
    rank: int = 1,
    without_mates: bool = False,
    bootstrap: int = 0,
    seed: int = 0,
    algorithm: str | None = None,
    partition: str | None = None,
) -> Identification:
    """Give the cumulative match characteristic and, as `.open_set`, the FNIR at each target FPIR and threshold.

    Parameters
    ----------
    study : Study
    {settings}

    Returns
    -------
    Identification
    """
    return called(identification.identify, IdentifySettings, locals())
