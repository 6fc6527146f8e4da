"""The Python calls that set algorithms side by side."""

from ..calling import Rate, SomeNames, called, documented
from ..defaults import RATE_REPLICATES
from ..study.study import Study
from . import compare as comparing
from . import conditions as splitting
from .conditions import ObservedRates
from .results import Comparison
from .settings import CompareSettings, ConditionsSettings


@documented(CompareSettings)
def compare(
    study: Study,
    fmr: Rate | None = None,
    bootstrap: int = RATE_REPLICATES,
    seed: int = 0,
    *,
    algorithms: SomeNames = (),
    fnmr: Rate | None = None,
    threshold: float | None = None,
    set_on: str | None = None,
    failures: str = "reject",
    partition: str | None = None,
) -> Comparison:
    """Say which algorithm is better, by paired differences in the error rates, the EER and rank-1.

    Parameters
    ----------
    study : Study
    {settings}

    Returns
    -------
    Comparison
    """
    return called(comparing.compare, CompareSettings, locals())


@documented(ConditionsSettings)
def conditions(
    study: Study,
    by: str | None = None,
    fmr: Rate | None = None,
    bootstrap: int = RATE_REPLICATES,
    seed: int = 0,
    *,
    algorithms: SomeNames = (),
    fnmr: Rate | None = None,
    threshold: float | None = None,
    set_on: str | None = None,
    failures: str = "reject",
    partition: str | None = None,
) -> ObservedRates:
    """Give each algorithm's verification rate by a category of the pairs.

    Parameters
    ----------
    study : Study
    {settings}

    Returns
    -------
    ObservedRates
    """
    return called(splitting.conditions, ConditionsSettings, locals())
