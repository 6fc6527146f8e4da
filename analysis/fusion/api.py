"""The Python calls that fuse algorithms."""

from ..calling import Rate, SomeNames, called, documented
from ..defaults import DEFAULT_CONFIDENCE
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
    confidence: Rate = DEFAULT_CONFIDENCE,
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
        With the fusion's gain over each input.

    Examples
    --------
    >>> scorelens.fusion(scorelens.load_example("orl"), weights="equal").weights
    {'PCA': 0.5, 'LRPCA': 0.5}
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

    Examples
    --------
    >>> fused = scorelens.fuse(scorelens.load_example("orl"), "z_score")
    >>> fused.algorithms, float(scorelens.identify(fused).rank1)
    (['Fusion (z_score)'], 0.98)
    """
    return called(lambda study, given: fusing.fuse(study, given.spec, given.partition)[0], FusionSettings, locals())
