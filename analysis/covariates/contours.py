"""How a numeric covariate of the two samples multiplies the odds of verification (the paper's Fig. 3)."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..arrays import Bools, Floats
from ..errors import InputError, unknown
from ..glmm.columns import Column, Factor, combine, factor_in, numbers_in
from ..glmm.fit import ModelFit
from ..result import Result
from .family import Family, families
from .pairs import PARTITION
from .setting import Setter

GRID = 100
MIN_VALUES = 5
COVERED_SHARE = 0.98
# The smoothing of the pairs' density, as a share of each axis.
BANDWIDTH = 0.045


@dataclass(frozen=True, eq=False)
class ContourMap(Result):
    covariate: str
    partition: str | None
    axes: tuple[str, str]
    x: Floats
    y: Floats
    odds_ratios: Floats  # y × x, and NaN where the data do not reach
    pairs: Floats  # y × x: how many pairs lie near each point
    median: float  # the odds are set against both samples at this value

    @property
    def table(self) -> pd.DataFrame:
        rows, columns = np.nonzero(~np.isnan(self.odds_ratios))
        return pd.DataFrame(
            {self.axes[0]: self.x[columns], self.axes[1]: self.y[rows], "odds_ratio": self.odds_ratios[rows, columns]}
        )


def mappable(fit: ModelFit) -> list[str]:
    """The covariates that have a map, curved surfaces first."""
    columns = fit.data.columns
    found = [
        (fit.formula.curved_columns.isdisjoint(members), family.stem)
        for family, members in families(fit.formula.fixed_columns).items()
        if (parents := family.parents(columns)) and all(_varies(columns[name]) for name in parents)
    ]
    return [stem for _, stem in sorted(found, key=lambda item: item[0])]


def _varies(column: Column) -> bool:
    return not isinstance(column, Factor) and len(np.unique(column)) >= MIN_VALUES


def partitions_of(fit: ModelFit) -> tuple[str, ...]:
    column = fit.data.columns.get(PARTITION)
    return column.levels if isinstance(column, Factor) else ()


def contour_map(fit: ModelFit, covariate: str, partition: str | None = None) -> ContourMap:
    if not mappable(fit):
        raise InputError("The model has no number that was measured on both the probe and the gallery sample.")
    if covariate not in mappable(fit):
        raise unknown("numeric covariate of both samples in the model named", covariate, mappable(fit))
    if partition is not None and partition not in partitions_of(fit):
        raise unknown("partition in the model named", partition, partitions_of(fit))
    data, axes = fit.data, Family(covariate).parents(fit.data.columns)
    assert axes
    inside = np.ones(len(data.trials), bool)
    if partition is not None:
        inside = factor_in(data.columns, PARTITION).codes == partitions_of(fit).index(partition)
    values = [numbers_in(data.columns, name) for name in axes]
    # Both axes share one range and one median, so that "equally sharp" is the diagonal.
    pooled, weights = np.concatenate(values), np.tile(data.trials, 2)
    low, median, high = np.quantile(pooled, [0.001, 0.5, 0.999], weights=weights, method="inverted_cdf")
    low, high = (low, high) if low < high else (pooled.min(), pooled.max())
    grid = np.linspace(low - 0.04 * (high - low), high + 0.04 * (high - low), GRID)
    points = [np.append(side.ravel(), median) for side in np.meshgrid(grid, grid)]

    rows = _mean_rows(fit, dict(zip(axes, points, strict=True)), partition)
    contrasts, estimable = fit.design.standardise(rows[:-1] - rows[-1])
    near, covered = _coverage(values[0][inside], values[1][inside], data.trials[inside], grid)
    if axes == Family(covariate).extremes:
        covered &= grid[:, None] >= grid
    shown = covered.ravel() & estimable
    if not shown.any():
        raise InputError(f"The effect of {covariate} is not estimable: other terms of the model already say the same.")
    log_ratios = np.where(shown, np.clip(contrasts @ fit.estimates, -700, 700), np.nan).reshape(GRID, GRID)
    return ContourMap(
        covariate, partition, axes, grid, grid, np.exp(log_ratios), near, float(median), notes=fit.origin_notes
    )


def _mean_rows(fit: ModelFit, points: dict[str, Floats], partition: str | None) -> Floats:
    """The design row at each point, averaged over the factors that interact with it.

    Other numbers are at their means.
    """
    data, size = fit.data, len(next(iter(points.values())))
    shares = data.shares
    changed = Setter(data.columns).set(points)
    if partition is not None:
        changed[PARTITION] = Factor(np.full(size, partitions_of(fit).index(partition)), partitions_of(fit))
    involved = [term for term in fit.design.terms if not (changed.keys() - {PARTITION}).isdisjoint(term.term.columns)]
    partners = sorted({name for term in involved for name in term.factors} - changed.keys())
    groups = (
        combine([factor_in(data.columns, name) for name in partners]).codes
        if partners
        else np.zeros(len(shares), np.intp)
    )
    total = np.zeros((size, len(fit.design.kept)))
    for row, share in zip(np.unique(groups, return_index=True)[1], np.bincount(groups, shares), strict=True):
        held = {
            name: column[np.full(size, row)] if isinstance(column, Factor) else np.full(size, shares @ column)
            for name, column in data.columns.items()
        }
        total += share * fit.design.encode({**held, **changed}, size)
    return total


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
