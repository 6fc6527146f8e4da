"""The Python call for rates by group."""

from ..calling import Rate, SomeNames, called, documented
from ..defaults import RATE_REPLICATES
from ..study.study import Study
from .rates import GroupRates, group_rates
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
) -> GroupRates:
    """Give the FMR and FNMR by one covariate, or by two that are crossed, at one threshold.

    Parameters
    ----------
    study : Study
    {settings}

    Returns
    -------
    GroupRates
    """
    return called(group_rates, GroupsSettings, locals())
