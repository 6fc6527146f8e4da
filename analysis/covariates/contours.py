"""How a numeric covariate of the two samples multiplies the odds of verification (the paper's Fig. 3)."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import fdtri

from ..arrays import Bools, Floats
from ..errors import InputError, unknown
from ..glmm.columns import Column, Factor, numbers_in
from ..glmm.fit import ModelFit
from ..result import Result
from .family import Family, families
from .pairs import PARTITION
from .reference_grid import ReferenceGrid

GRID = 100
MAX_LOG_ODDS = 300  # keeps odds finite
MIN_VALUES = 5
LARGE_DF = 1e9  # stands for infinity, which SciPy's F does not take
COVERED_SHARE = 0.98
# The smoothing of the pairs' density, as a share of each axis.
BANDWIDTH = 0.045


@dataclass(frozen=True, eq=False)
class ContourMap(Result):
    """The odds at each probe and gallery value, over those with both at the median.

    Attributes
    ----------
    table : pandas.DataFrame
        The `odds_ratio` at each point that the data reach. Its intervals hold jointly over the map.

    Examples
    --------
    >>> fit = scorelens.model(scorelens.load_example(), fmr=0.01, bootstrap=0).fit
    >>> list(fit.contour("focus").table)
    ['probe_focus', 'gallery_focus', 'odds_ratio', 'lower', 'upper']
    """

    covariate: str
    partition: str | None
    axes: tuple[str, str]
    x: Floats
    y: Floats
    odds_ratios: Floats  # y × x, and NaN where the data do not reach
    margins: Floats  # y × x: how far the interval reaches to each side, in log-odds
    pairs: Floats  # y × x: how many pairs lie near each point
    median: float  # the odds are set against both samples at this value
    confidence: float
    of_false_matches: bool

    @property
    def is_clear(self) -> Bools:
        """Where the interval does not hold 1."""
        return np.asarray(np.abs(np.log(self.odds_ratios)) > self.margins)

    @property
    def table(self) -> pd.DataFrame:
        """The points that the data reach."""
        rows, columns = np.nonzero(~np.isnan(self.odds_ratios))
        ratios, factors = self.odds_ratios[rows, columns], np.exp(np.minimum(self.margins[rows, columns], MAX_LOG_ODDS))
        points = {self.axes[0]: self.x[columns], self.axes[1]: self.y[rows]}
        return pd.DataFrame({**points, "odds_ratio": ratios, "lower": ratios / factors, "upper": ratios * factors})


def mappable(fit: ModelFit) -> list[str]:
    """The covariates that have a map, curved surfaces first."""
    columns = fit.data.columns
    stems = [
        (fit.formula.curved_columns.isdisjoint(members), family.stem)
        for family, members in families(fit.formula.fixed_columns).items()
        if (parents := family.parents(columns)) and all(_varies(columns[name]) for name in parents)
    ]
    return [stem for _, stem in sorted(stems, key=lambda item: item[0])]


def _varies(column: Column) -> bool:
    return not isinstance(column, Factor) and len(np.unique(column)) >= MIN_VALUES


def partitions_of(fit: ModelFit) -> tuple[str, ...]:
    """The partitions that the model tells apart."""
    return tuple(level for level, _, _ in ReferenceGrid(fit).strata(PARTITION) if level is not None)


def contour_map(fit: ModelFit, covariate: str, partition: str | None = None) -> ContourMap:
    if not mappable(fit):
        raise InputError("The model has no number that was measured on both the probe and the gallery sample.")
    if covariate not in mappable(fit):
        raise unknown("numeric covariate of both samples in the model named", covariate, mappable(fit))
    if partition is not None and partition not in partitions_of(fit):
        raise unknown("partition in the model named", partition, partitions_of(fit))
    data, axes = fit.data, Family(covariate).parents(fit.data.columns)
    assert axes
    reference = ReferenceGrid(fit)
    _, stratum, inside = next(each for each in reference.strata(partition and PARTITION) if each[0] == partition)
    values = [numbers_in(data.columns, name) for name in axes]
    # Both axes share one range and one median, so that "equally sharp" is the diagonal.
    pooled, weights = np.concatenate(values), np.tile(data.trials, 2)
    low, median, high = np.quantile(pooled, [0.001, 0.5, 0.999], weights=weights, method="inverted_cdf")
    low, high = (low, high) if low < high else (pooled.min(), pooled.max())
    grid = np.linspace(low - 0.04 * (high - low), high + 0.04 * (high - low), GRID)
    points = [np.append(side.ravel(), median) for side in np.meshgrid(grid, grid)]

    contrasts, estimable = reference.contrasts(dict(zip(axes, points, strict=True)), stratum)
    near, covered = _coverage(values[0][inside], values[1][inside], data.trials[inside], grid)
    if axes == Family(covariate).extremes:
        covered &= grid[:, None] >= grid
    shown = covered.ravel() & estimable
    if not shown.any():
        raise InputError(f"The effect of {covariate} is not estimable: other terms of the model already say the same.")
    log_ratios = np.clip(contrasts @ fit.estimates, -MAX_LOG_ODDS, MAX_LOG_ODDS)
    ratios = np.where(shown, np.exp(log_ratios), np.nan).reshape(GRID, GRID)
    margins = np.full(GRID * GRID, np.nan)
    margins[shown] = _joint_margins(fit, contrasts[shown])
    about = (margins.reshape(GRID, GRID), near, float(median), fit.confidence, fit.of_false_matches)
    return ContourMap(covariate, partition, axes, grid, grid, ratios, *about, notes=fit.origin_notes)


def _joint_margins(fit: ModelFit, contrasts: Floats) -> Floats:
    """Scheffé's, which hold for all points at once: some point is clear only if the surface's own test is."""
    errors = np.sqrt(np.maximum(np.vecdot(contrasts @ fit.covariance, contrasts), 0))
    rank = max(np.linalg.matrix_rank(contrasts.T @ contrasts, hermitian=True), 1)
    df = min(fit.degrees_of_freedom(contrasts[[errors.argmax()]])[0], LARGE_DF)
    return np.asarray(errors * np.sqrt(rank * fdtri(rank, df, fit.confidence)) if fit.converged else np.inf)


def _coverage(x: Floats, y: Floats, trials: Floats, grid: Floats) -> tuple[Floats, Bools]:
    """The number of pairs near each point, and the densest region that holds nearly all pairs."""
    from scipy.ndimage import gaussian_filter

    half = (grid[1] - grid[0]) / 2
    edges = np.append(grid - half, grid[-1] + half)
    counts = np.histogram2d(y, x, [edges, edges], weights=trials)[0]
    sigma = BANDWIDTH * GRID
    near: Floats = gaussian_filter(counts, sigma, mode="constant") * 2 * np.pi * sigma**2
    if not counts.any():
        return near, counts > 0
    dense = near >= np.quantile(near.ravel(), 1 - COVERED_SHARE, weights=counts.ravel(), method="inverted_cdf")
    return near, dense & np.outer((y.min() <= grid) & (grid <= y.max()), (x.min() <= grid) & (grid <= x.max()))
