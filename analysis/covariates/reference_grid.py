"""The reference grid: what a model predicts where some covariates are set, and the others keep their mix."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np
from scipy.special import expit, logit

from ..arrays import Bools, Floats, Ints, sum_by
from ..glmm.bootstrap import Replicates
from ..glmm.columns import Column, Factor, combine, factor_in
from ..glmm.fit import ModelFit
from ..glmm.nesting import combinations_in
from ..glmm.separation import cell_numbers
from ..lazy import cached_property
from ..progress import checkpoint
from .dependencies import Dependencies, NeverSeen
from .family import families
from .intervals import LogOdds

# Above this share of a mean's weight in separated cells, an average of log-odds reflects the prior more than the data.
SEPARATED_SHARE = 0.05
UNMATCHED_SHARE = 0.25
CHUNK_VALUES = 2**17

Setting = Mapping[str, Column]  # the columns that differ from the data's
Mixture = list[tuple[float, Setting]]  # with weights that add up to one


class ReferenceGrid:
    """A fit's own rows, with some covariates set to chosen values and all others at the study's mix.

    Means, curves, what-ifs and contour maps are all read from it.
    """

    def __init__(self, fit: ModelFit, equal_weights: bool = False) -> None:
        self.fit, self.equal_weights = fit, equal_weights

    @cached_property
    def dependencies(self) -> Dependencies:
        return Dependencies(self.fit.formula, self.fit.data.columns)

    def strata(self, by: str | None) -> list[tuple[str | None, Setting, Bools]]:
        """Each level of `by`, with its setting and its own rows. Where the model lacks it, one stratum of all rows."""
        column = self.fit.data.columns[by] if by in self.fit.formula.fixed_columns else None
        if by is None or not isinstance(column, Factor):
            return [(None, {}, np.ones(len(self.fit.data.trials), bool))]
        return [(level, {by: column.all_at(code)}, column.codes == code) for code, level in enumerate(column.levels)]

    def at(self, given: Sequence[Setting], beside: Sequence[Setting] = ()) -> "AdjustedRates":
        """The rates at a few settings. They are averaged as they would be in one block with those `beside` them."""
        fit, mixtures = self.fit, self._mixtures(given)
        means = [sum(weight * self._mean_row(part) for weight, part in mixture) for mixture in mixtures.values()]
        rows, known = fit.design.standardise(np.array(means).reshape(-1, len(fit.design.kept)))
        kept = {index: mixtures[index] for index in compress(mixtures, known)}
        averages_probabilities = fit.of_false_matches
        if fit.penalised and not self.equal_weights and not averages_probabilities:
            block = [*kept.values(), *self._mixtures(beside).values()]
            shares = (sum(weight * self._separated_share(part) for weight, part in mixture) for mixture in block)
            averages_probabilities = any(share > SEPARATED_SHARE for share in shares)
        estimable = np.isin(np.arange(len(given)), list(kept))
        return AdjustedRates(fit, list(kept.values()), estimable, rows[known], averages_probabilities)

    def unmatched(self, setting: Setting) -> list[str]:
        """The factors that are held at the study's mix, though much of that never occurs together with this setting."""
        data, rows = self.fit.data, self.rows_at(setting)
        moved = {name for mixture in self._mixtures([setting]).values() for _, part in mixture for name in part}
        names = []
        for name in self.fit.formula.fixed_columns:
            column = data.columns[name]
            if moved and name not in moved and isinstance(column, Factor):
                occurs = np.bincount(column.codes[rows], minlength=len(column.levels)) > 0
                if self._level_shares[name][~occurs].sum() > UNMATCHED_SHARE:
                    names.append(name)
        return names

    @cached_property
    def _level_shares(self) -> dict[str, Floats]:
        columns, shares = self.fit.data.columns, self.fit.data.shares
        return {name: sum_by(column.codes, shares) for name, column in columns.items() if isinstance(column, Factor)}

    def rows_at(self, setting: Setting) -> Bools:
        """Which of the fit's own rows have the factors of this setting at its levels."""
        data, alike = self.fit.data, np.ones(len(self.fit.data.trials), bool)
        for name, column in setting.items():
            if isinstance(column, Factor):
                alike &= factor_in(data.columns, name).codes == column.codes
        return alike

    def _separated_share(self, changed: Setting) -> float:
        fit, shares = self.fit, self.fit.data.shares
        if fit.diverging_rows is not None:
            own = shares * self.rows_at(changed)
            return float(max(shares @ fit.diverging_rows, own @ fit.diverging_rows / (own.sum() or 1)))
        columns = {**fit.data.columns, **changed}
        inside = [each.separated[cell_numbers(columns, each.factors)] for each in fit.cells if each.separated.any()]
        return float(shares @ np.any(inside, axis=0))

    def _mixtures(self, settings: Sequence[Setting]) -> dict[int, Mixture]:
        """By their places, without the settings that cannot be."""
        mixtures = {}
        for index, setting in enumerate(settings):
            with suppress(NeverSeen):
                mixtures[index] = self._mixture(setting)
        return mixtures

    def _mixture(self, setting: Setting) -> Mixture:
        """A setting with all that follows from it. Factors that it only narrows down keep their mix within it."""
        data, changed = self.fit.data, self.dependencies.following(setting)
        factors = [name for name, column in setting.items() if isinstance(column, Factor)]
        narrowed = {
            name: [other for other in self.dependencies.finer(name) if other not in changed] for name in factors
        }
        for family, members in families(factors).items():
            if family.same in members and len(members) == 2:  # with one side, which narrows down the other
                others = [name for name in family.sides if name in data.columns and name not in changed]
                narrowed |= dict.fromkeys(members, others)
        if not any(narrowed.values()):
            return [(1.0, changed)]
        inside = self.rows_at({name: setting[name] for name in factors if narrowed[name]})
        if not inside.any():
            raise NeverSeen
        names = [other for others in narrowed.values() for other in others]
        combinations = combinations_in(inside, names, data.columns, None if self.equal_weights else data.shares)
        return [(weight, self.dependencies.following({**setting, **levels})) for weight, levels in combinations]

    def _mean_row(self, changed: Setting) -> Floats:
        data, design = self.fit.data, self.fit.design
        if self.equal_weights:
            return design.balanced_row({**data.columns, **changed}, data.shares)
        return design.mean_row({**data.columns, **changed}, changed, data.shares)

    def contrasts(self, points: Mapping[str, Floats], stratum: Setting) -> tuple[Floats, Bools]:
        """The log odds ratio of each of many points against the last, as a row, and whether that is estimable.

        Only the factors that interact with the points need averaging over. Other numbers are at their means.
        """
        fit, data, size = self.fit, self.fit.data, len(next(iter(points.values())))
        shares, moved = data.shares, self.dependencies.following(points)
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
        return fit.design.standardise(rows[:-1] - rows[-1])


@dataclass(frozen=True, eq=False)
class AdjustedRates:
    """The rates at some settings of a reference grid, as functions of the coefficients."""

    fit: ModelFit
    mixtures: list[Mixture]  # per estimable setting
    estimable: Bools
    rows: Floats  # per estimable setting: the mean row of the standardised design
    averages_probabilities: bool

    def estimates(self, replicates: Replicates | None) -> LogOdds:
        resampled = (replicates.estimates, replicates.wide_estimates) if replicates else (None, None)
        thick, wide = (None if estimates is None else self._resampled(estimates) for estimates in resampled)
        return LogOdds(
            self.fit, self.log_odds, self._averages[1] if self.averages_probabilities else self.rows, thick, wide
        )

    @cached_property
    def log_odds(self) -> Floats:
        return self._averages[0] if self.averages_probabilities else self.rows @ self.fit.estimates

    def rates_over_subjects(self) -> Floats:
        """Averaged over all random effects, where `log_odds` has them at zero."""
        sd = self.fit.spread
        if not sd:
            return np.asarray(expit(self.log_odds))
        if not self.averages_probabilities:
            return over_subjects(self.log_odds, sd)
        rates = [
            sum(shares @ over_subjects(self._moved(change), sd) for shares, change in self._changes(mixture))
            for mixture in self.mixtures
        ]
        return np.array(rates)

    def spread(self, values: Floats | float) -> Floats:
        """With NaN for the settings that are not estimable."""
        full = np.full(len(self.estimable), np.nan)
        full[self.estimable] = values
        return full

    @cached_property
    def _averages(self) -> tuple[Floats, Floats]:
        """The log-odds of each setting's mean probability, and their slopes in the coefficients."""
        fit, log_odds, slopes = self.fit, np.zeros(len(self.mixtures)), np.zeros_like(self.rows)
        for index, mixture in enumerate(self.mixtures):
            successes = failures = 0.0
            for shares, change in self._changes(mixture):
                moved = self._moved(change)
                rates, complements = expit(moved), expit(-moved)
                successes, failures = successes + float(shares @ rates), failures + float(shares @ complements)
                weights = shares * rates * complements
                slopes[index] += weights @ fit.x + (weights @ change) @ fit.design.multipliers
            log_odds[index] = np.log(successes / failures)
            slopes[index] /= successes * failures
        return log_odds, slopes

    def _resampled(self, estimates: Floats) -> Floats:
        """The log-odds of each estimable setting (columns), for each set of estimates (rows)."""
        if not self.averages_probabilities:
            return estimates @ self.rows.T
        rates = [
            sum(_mean_rates(self.fit, change, shares, estimates) for shares, change in self._changes(mixture))
            for mixture in self.mixtures
        ]
        return np.asarray(logit(np.clip(np.array(rates).T, 1e-15, 1 - 1e-15)))

    def _changes(self, mixture: Mixture) -> Iterator[tuple[Floats, Any]]:
        """For each part of a mixture: the shares of the fit's rows, and what it changes in their design."""
        data = self.fit.data
        for weight, part in mixture:
            checkpoint()
            yield weight * data.shares, self.fit.design.change(data.columns, part, len(data.trials))

    def _moved(self, change: Any) -> Floats:
        """The log-odds of the fit's rows after a change."""
        return np.asarray(self._fitted + change @ (self.fit.design.multipliers @ self.fit.estimates))

    @cached_property
    def _fitted(self) -> Floats:
        return self.fit.x @ self.fit.estimates


def over_subjects(log_odds: Floats, sd: float) -> Floats:
    """The mean rate when a normal effect with this SD is added, by the trapezoid rule, which converges fast here."""
    grid = np.linspace(log_odds.min(), log_odds.max(), 2_000) if len(log_odds) > 2_000 else log_odds
    nodes = np.linspace(-8, 8, 33 + 20 * int(min(sd, 50) + 1))
    weights = np.exp(-(nodes**2) / 2)
    rates: Floats = expit(grid[:, None] + sd * nodes) @ weights / weights.sum()
    return rates if grid is log_odds else np.interp(log_odds, grid, rates)


def _mean_rates(fit: ModelFit, change: Any, shares: Floats, estimates: Floats) -> Floats:
    x, rates = fit.x + change @ fit.design.multipliers, np.zeros(len(estimates))
    step = max(CHUNK_VALUES // len(estimates), 16)
    negated = np.ascontiguousarray(-estimates.T)
    with np.errstate(over="ignore"):
        for start in range(0, len(x), step):
            odds_against = x[start : start + step] @ negated
            np.exp(odds_against, out=odds_against)
            odds_against += 1
            rates += shares[start : start + step] @ np.reciprocal(odds_against, out=odds_against)
    return rates
