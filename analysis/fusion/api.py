"""The Python calls that fuse algorithms."""

from ..calling import SomeNames, called, documented
from ..study.study import Study
from . import fuse as fusing
from .fuse import Fusion, compare_fusion
from .settings import FusionSettings


@documented(FusionSettings)
def fusion(
    study: Study,
    rule: str = "auto",
    *,
    algorithms: SomeNames = (),
    tail: int | None = None,
    weights: str = "learned",
    partition: str | None = None,
) -> Fusion:
    """Fuse the algorithms, and give the fusion's ranks beside theirs.

    Parameters
    ----------
    study : Study
    {settings}

    Returns
    -------
    Fusion
    """
    return called(compare_fusion, FusionSettings, locals())


@documented(FusionSettings)
def fuse(
    study: Study,
    rule: str = "auto",
    *,
    algorithms: SomeNames = (),
    tail: int | None = None,
    weights: str = "learned",
    partition: str | None = None,
) -> Study:
    """Make a study of the fused algorithm alone, for any analysis. Its notes give the weights.

    Parameters
    ----------
    study : Study
    {settings}

    Returns
    -------
    Study
    """
    return called(lambda study, given: fusing.fuse(study, given.spec, given.partition)[0], FusionSettings, locals())
