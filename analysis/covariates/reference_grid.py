"""The reference grid: what a model predicts where some covariates are set, and the others keep their mix."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit, logit

from ..arrays import Bools, Floats, Ints
from ..glmm.bootstrap import Replicates
from ..glmm.columns import Column, Factor, combine, factor_in
from ..glmm.fit import ModelFit
from ..glmm.separation import cell_numbers
from .intervals import LogOdds
from .setting import NeverSeen, Setter

# Above this share of a mean's weight in separated cells, an average of log-odds reflects the prior more than the data.
SEPARATED_SHARE = 0.05
CHUNK_VALUES = 2**17

Setting = Mapping[str, Column]


class ReferenceGrid:
    """A fit's own rows, with some covariates set to chosen values and all others at the study's mix.

    Means, curves, what-ifs and contour maps are all read from it.
    """

    def __init__(self, fit: ModelFit, equal_weights: bool = False) -> None:
        self.fit, self.equal_weights = fit, equal_weights

    @cached_property
    def _setter(self) -> Setter:
        return Setter(self.fit.data.columns)

    def strata(self, by: str | None) -> list[tuple[str | None, Setting, Bools]]:
        """Each level of `by`, with its setting and its own rows. Where the model lacks it, one stratum of all rows."""
        column = self.fit.data.columns[by] if by in self.fit.formula.fixed_columns else None
        if by is None or not isinstance(column, Factor):
            return [(None, {}, np.ones(len(self.fit.data.trials), bool))]
        return [(level, {by: column.all_at(code)}, column.codes == code) for code, level in enumerate(column.levels)]

    def at(self, given: Sequence[Setting]) -> "AdjustedRates":
        """The rates at a few settings."""
        fit, data, design = self.fit, self.fit.data, self.fit.design
        settings: dict[int, Setting] = {}
        for index, setting in enumerate(given):
            with suppress(NeverSeen):
                settings[index] = self._setter.set(setting)
        shares = data.shares
        means = [
            design.balanced_row({**data.columns, **changed}, shares)
            if self.equal_weights
            else design.mean_row({**data.columns, **changed}, changed, shares)
            for changed in settings.values()
        ]
        rows, known = design.standardise(np.reshape(means, (-1, len(design.kept))))
        kept = [index for index, is_known in zip(settings, known, strict=True) if is_known]
        separated = (
            fit.penalised
            and not self.equal_weights
            and any(_separated_share(fit, settings[index]) > SEPARATED_SHARE for index in kept)
        )
        estimable = np.isin(np.arange(len(given)), kept)
        return AdjustedRates(fit, [settings[index] for index in kept], estimable, rows[known], separated)

    def log_odds_ratios(self, points: Mapping[str, Floats], stratum: Setting) -> Floats:
        """Of each of many points against the last, or NaN where that is not estimable.

        Only the factors that interact with the points need averaging over. Other numbers are at their means.
        """
        fit, data, size = self.fit, self.fit.data, len(next(iter(points.values())))
        shares, moved = data.shares, self._setter.set(points)
        changed = moved | {name: column[np.zeros(size, np.intp)] for name, column in stratum.items()}
        involved = [term for term in fit.design.terms if not moved.keys().isdisjoint(term.term.columns)]
        partners = sorted({name for term in involved for name in term.factors} - changed.keys())
        groups: Ints = np.zeros(len(shares), np.intp)
        if partners:
            groups = combine([factor_in(data.columns, name) for name in partners]).codes
        rows = np.zeros((size, len(fit.design.kept)))
        for row, share in zip(np.unique(groups, return_index=True)[1], np.bincount(groups, shares), strict=True):
            held = {
                name: column[np.full(size, row)] if isinstance(column, Factor) else np.full(size, shares @ column)
                for name, column in data.columns.items()
            }
            rows += share * fit.design.encode({**held, **changed}, size)
        contrasts, estimable = fit.design.standardise(rows[:-1] - rows[-1])
        return np.where(estimable, contrasts @ fit.estimates, np.nan)


@dataclass(frozen=True, eq=False)
class AdjustedRates:
    """The rates at some settings of a reference grid, as functions of the coefficients."""

    fit: ModelFit
    settings: list[Setting]  # per estimable setting: the columns that differ from the data's
    estimable: Bools
    rows: Floats  # per estimable setting: the mean row of the standardised design
    averages_probabilities: bool

    def estimates(self, replicates: Replicates | None) -> LogOdds:
        resampled = (replicates.estimates, replicates.wide_estimates) if replicates else (None, None)
        thick, wide = (None if estimates is None else self._log_odds(estimates) for estimates in resampled)
        slopes = np.array([self._slope(x) for x in self._encoded()]) if self.averages_probabilities else self.rows
        return LogOdds(self.fit, self.log_odds, slopes, thick, wide)

    @cached_property
    def log_odds(self) -> Floats:
        return np.asarray(self._log_odds(self.fit.estimates[None])[0])

    def rates_over_subjects(self) -> Floats:
        """Averaged over all random effects, where `log_odds` has them at zero."""
        fit = self.fit
        sd = (
            0.0
            if fit.is_marginal
            else float(np.linalg.norm(fit.sds[[grouping.component for grouping in fit.groupings]]))
        )
        if self.averages_probabilities:
            return np.array([fit.data.shares @ over_subjects(x @ fit.estimates, sd) for x in self._encoded()])
        return over_subjects(self.log_odds, sd)

    def spread(self, values: Floats | float) -> Floats:
        """With NaN for the settings that are not estimable."""
        full = np.full(len(self.estimable), np.nan)
        full[self.estimable] = values
        return full

    def _log_odds(self, estimates: Floats) -> Floats:
        """Of each estimable setting (columns), for each set of estimates (rows)."""
        if not self.averages_probabilities:
            return estimates @ self.rows.T
        rates = [_mean_rates(x, self.fit.data.shares, estimates) for x in self._encoded()]
        return np.asarray(logit(np.clip(np.transpose(rates), 1e-15, 1 - 1e-15)))

    def _slope(self, x: Floats) -> Floats:
        shares, log_odds = self.fit.data.shares, x @ self.fit.estimates
        successes, failures = expit(log_odds), expit(-log_odds)
        return np.asarray((shares * successes * failures) @ x / ((shares @ successes) * (shares @ failures)))

    def _encoded(self) -> Iterator[Floats]:
        data, design = self.fit.data, self.fit.design
        for changed in self.settings:
            yield design.standardise(design.encode({**data.columns, **changed}, len(data.trials)))[0]


def over_subjects(log_odds: Floats, sd: float) -> Floats:
    """The mean rate when a normal effect with this SD is added, by the trapezoid rule, which converges fast here."""
    grid = np.linspace(log_odds.min(), log_odds.max(), 2_000) if len(log_odds) > 2_000 else log_odds
    nodes = np.linspace(-8, 8, 33 + 20 * int(min(sd, 50) + 1))
    weights = np.exp(-(nodes**2) / 2)
    rates: Floats = expit(grid[:, None] + sd * nodes) @ weights / weights.sum()
    return rates if grid is log_odds else np.interp(log_odds, grid, rates)


def _separated_share(fit: ModelFit, changed: Setting) -> float:
    data, shares = fit.data, fit.data.shares
    if fit.diverging_rows is not None:
        alike = [
            column.codes == factor_in(data.columns, name).codes
            for name, column in changed.items()
            if isinstance(column, Factor)
        ]
        own = shares * np.all(alike, axis=0)
        return float(max(shares @ fit.diverging_rows, own @ fit.diverging_rows / (own.sum() or 1)))
    columns = {**data.columns, **changed}
    inside = [cells.separated[cell_numbers(columns, cells.factors)] for cells in fit.cells if cells.separated.any()]
    return float(shares @ np.any(inside, axis=0))


def _mean_rates(x: Floats, shares: Floats, estimates: Floats) -> Floats:
    rates = np.zeros(len(estimates))
    step = max(CHUNK_VALUES // len(estimates), 16)
    negated = np.ascontiguousarray(-estimates.T)
    with np.errstate(over="ignore"):
        for start in range(0, len(x), step):
            odds_against = x[start : start + step] @ negated
            np.exp(odds_against, out=odds_against)
            odds_against += 1
            rates += shares[start : start + step] @ np.reciprocal(odds_against, out=odds_against)
    return rates
