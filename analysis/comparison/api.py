"""The Python calls that set algorithms side by side."""

from ..calling import Rate, SomeNames, called, documented
from ..defaults import DEFAULT_CONFIDENCE, RATE_REPLICATES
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
    confidence: Rate = DEFAULT_CONFIDENCE,
) -> Comparison:
    """Say which algorithm is better, by paired differences in the error rates, the EER and rank-1.

    At a target rate each algorithm has its own threshold. With `threshold` or `set_on`, both error rates are compared.

    Parameters
    ----------
    study : Study
        The scores, as `load` gives them.
    {settings}

    Returns
    -------
    Comparison
        The differences between each two algorithms, and the verdict.

    Examples
    --------
    >>> comparison = scorelens.compare(scorelens.load_example("orl"), bootstrap=200)
    >>> comparison.table["measure"].tolist()
    ['fnmr', 'eer', 'rank1']
    >>> comparison.table["better"][0]
    'PCA'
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
    confidence: Rate = DEFAULT_CONFIDENCE,
) -> ObservedRates:
    """Give each algorithm's verification rate by a category of the pairs.

    Parameters
    ----------
    study : Study
        The scores, as `load` gives them.
    {settings}

    Returns
    -------
    ObservedRates
        A row for each algorithm and level.

    Examples
    --------
    >>> rates = scorelens.conditions(scorelens.load_example(), "gender", fmr=0.01)
    >>> sorted(rates.table["level"])
    ['female', 'male']
    """
    return called(splitting.conditions, ConditionsSettings, locals())
