"""The Python call for searches."""

from ..calling import Rate, SomeNumbers, SomeRates, called, documented
from ..defaults import DEFAULT_CONFIDENCE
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
    by: str | None = None,
    rank: int = 1,
    without_mates: bool = False,
    bootstrap: int = 0,
    seed: int = 0,
    algorithm: str | None = None,
    partition: str | None = None,
    confidence: Rate = DEFAULT_CONFIDENCE,
) -> Identification:
    """Give the cumulative match characteristic and, as `.open_set`, the FNIR at each target FPIR and threshold.

    Parameters
    ----------
    study : Study
        The scores, as `load` gives them.
    {settings}

    Returns
    -------
    Identification
        The ranks of each algorithm, over all partitions and within each. They have intervals if `bootstrap` is given.

    Examples
    --------
    >>> ranks = scorelens.identify(scorelens.load_example("orl"), fpir=0.1, without_mates=True)
    >>> ranks.table["rank1_correct"].tolist()
    [196, 183]
    >>> ranks.open_set["fpir"].tolist()
    [0.1, 0.095]
    """
    return called(identification.identify, IdentifySettings, locals())
