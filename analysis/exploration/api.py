"""The Python calls for a first look at a study."""

from dataclasses import replace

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

    Examples
    --------
    >>> scorelens.inspect(scorelens.load_example()).table[["probes", "gallery", "mated", "non_mated"]]
       probes  gallery  mated  non_mated
    0     120       80    240       9360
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

    Examples
    --------
    >>> scorelens.distributions(scorelens.load_example()).findings
    ['matrix has 240 mated pairs and 9,360 non-mated pairs, from 40 subjects.']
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

    Examples
    --------
    >>> scorelens.suspects(scorelens.load_example()).non_mated[["probe", "gallery", "score"]].head(2)
       probe gallery  score
    0  S18_5   S01_1   52.5
    1  S27_3   S19_2   50.1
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

    Examples
    --------
    >>> scorelens.heat_map(scorelens.load_example()).findings
    ['120 probes against 80 gallery samples of matrix. Each tile is one comparison.']
    """
    check_study(study)
    check_type("by_subject", by_subject, bool, "True or False")
    scope = OneAlgorithm.of(algorithm=algorithm, partition=partition)
    _, partitions, notes = study.first(scope.algorithm, scope.partition)
    return replace(tiles.heat_map(study, partitions[0], None, None, by_subject), notes=notes)


def tabulate(study: Study, covariate: str, by: str | None = None) -> Tabulation:
    """Count a covariate's values, alone or across a second one. A number of many values is cut into ranges.

    Parameters
    ----------
    study : Study
    covariate : str
        Its name, as `inspect(study).covariates` lists it.
    by : str, optional
        A second covariate, whose values become the columns.

    Returns
    -------
    Tabulation

    Examples
    --------
    >>> scorelens.tabulate(scorelens.load_example(), "glasses", by="gender").table
      glasses  female  male
    0      no      53    80
    1     yes      27    40
    """
    check_study(study)
    check_type("covariate", covariate, str, "a name")
    check_type("by", by, str | None, "a name")
    return tabulation.tabulate(study, covariate, by)
