"""The Python call for rates by group."""

from ..calling import Rate, SomeNames, called, documented
from ..defaults import DEFAULT_CONFIDENCE, RATE_REPLICATES
from ..study.study import Study
from .rates import group_rates
from .results import GroupRates
from .settings import GroupsSettings


@documented(GroupsSettings)
def groups(
    study: Study,
    by: SomeNames = (),
    fmr: Rate | None = None,
    bootstrap: int = RATE_REPLICATES,
    seed: int = 0,
    *,
    cross: str | None = None,
    fnmr: Rate | None = None,
    threshold: float | None = None,
    set_on: str | None = None,
    failures: str = "reject",
    algorithm: str | None = None,
    partition: str | None = None,
    confidence: Rate = DEFAULT_CONFIDENCE,
) -> GroupRates:
    """Give the FMR and FNMR by one covariate, or by two that are crossed, at one threshold.

    Parameters
    ----------
    study : Study
        The scores, as `load` gives them.
    {settings}

    Returns
    -------
    GroupRates
        A row for each group, the ratios of each two, and how unequal they are.

    Examples
    --------
    >>> rates = scorelens.groups(scorelens.load_example(), "gender", fmr=0.01, bootstrap=200)
    >>> rates.table["group"].tolist(), int(rates.table["false_non_matches"].sum())
    (['female', 'male'], 44)
    """
    return called(group_rates, GroupsSettings, locals())
