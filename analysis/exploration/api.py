"""The Python calls for a first look at a study."""

from ..calling import called, documented
from ..errors import check_type
from ..shared_settings import OneAlgorithm
from ..study.study import Study, check_study
from . import distributions as histograms
from . import heat_map as tiles
from . import inspection, tabulation
from . import suspects as suspect_pairs
from .distributions import Distributions
from .heat_map import HeatMap
from .inspection import Inspection
from .settings import DistributionsSettings, InspectSettings
from .suspects import Suspects
from .tabulation import Tabulation


@documented(InspectSettings)
def inspect(
    study: Study,
    *,
    algorithm: str | None = None,
    partition: str | None = None,
) -> Inspection:
    """Show what was read, and count each kind of cell.

    Parameters
    ----------
    study : Study
    {settings}

    Returns
    -------
    Inspection
    """
    return called(inspection.inspect, InspectSettings, locals())


@documented(DistributionsSettings)
def distributions(
    study: Study,
    *,
    algorithm: str | None = None,
    partition: str | None = None,
) -> Distributions:
    """Give the histograms of the mated and the non-mated scores.

    Parameters
    ----------
    study : Study
    {settings}

    Returns
    -------
    Distributions
    """
    return called(histograms.distributions, DistributionsSettings, locals())


@documented(OneAlgorithm)
def suspects(
    study: Study,
    *,
    algorithm: str | None = None,
    partition: str | None = None,
) -> Suspects:
    """List the pairs whose labels are most likely wrong: the best non-mated and the worst mated.

    Parameters
    ----------
    study : Study
    {settings}

    Returns
    -------
    Suspects
    """
    return called(suspect_pairs.suspects, OneAlgorithm, locals())


@documented(OneAlgorithm)
def heat_map(
    study: Study,
    *,
    by_subject: bool = True,
    algorithm: str | None = None,
    partition: str | None = None,
) -> HeatMap:
    """Give the matrix of one algorithm and partition as a picture. By default that is the first partition.

    Parameters
    ----------
    study : Study
    {settings}
    by_subject : bool
        Whether each subject's samples stand together, and not in the file's order.

    Returns
    -------
    HeatMap
    """
    check_study(study)
    return tiles.heat_map(study, study.first(algorithm, partition)[1][0], None, None, by_subject)


def tabulate(study: Study, covariate: str, by: str | None = None) -> Tabulation:
    """Count a covariate's values, alone or across a second one."""
    check_study(study)
    check_type("covariate", covariate, str, "a name")
    check_type("by", by or "", str, "a name")
    return tabulation.tabulate(study, covariate, by)
