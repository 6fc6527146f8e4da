"""The LS-means of one factor within one stratum, as functions of the coefficients."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from ..arrays import Bools, Floats
from ..glmm.columns import Column, factor_in
from ..glmm.fit import ModelFit
from ..glmm.separation import cell_numbers
from .setting import NeverSeen, Setter

# Above this share of a mean's weight in separated cells, an average of log-odds reflects the prior more than the data.
SEPARATED_SHARE = 0.05
CHUNK_VALUES = 2**17


@dataclass(frozen=True, eq=False)
class Block:
    fit: ModelFit
    settings: list[dict[str, Column]]  # per estimable level: the columns that differ from the data's
    estimable: Bools
    rows: Floats  # per estimable level: the mean row of the standardised design
    averages_probabilities: bool

    @classmethod
    def of(cls, fit: ModelFit, setter: Setter, factor: str, stratum: Mapping[str, Column]) -> "Block":
        column, shares = factor_in(fit.data.columns, factor), _shares(fit)
        settings: dict[int, dict[str, Column]] = {}
        for code in range(len(column.levels)):
            try:
                settings[code] = setter.set({**stratum, factor: column.all_at(code)})
            except NeverSeen:
                continue
        means = [fit.design.mean_row({**fit.data.columns, **changed}, changed, shares) for changed in settings.values()]
        rows, known = fit.design.standardise(np.reshape(means, (-1, len(fit.design.kept))))
        codes = [code for code, is_known in zip(settings, known, strict=True) if is_known]
        separated = fit.penalised and any(
            _separated_share(fit, settings[code], column.codes == code) > SEPARATED_SHARE for code in codes
        )
        return cls(
            fit,
            [settings[code] for code in codes],
            np.isin(np.arange(len(column.levels)), codes),
            rows[known],
            separated,
        )

    def log_odds(self, estimates: Floats) -> Floats:
        """Of each estimable level (columns), for each set of estimates (rows)."""
        if not self.averages_probabilities:
            return estimates @ self.rows.T
        rates = [_mean_rates(self._encode(changed), _shares(self.fit), estimates) for changed in self.settings]
        log_odds: Floats = logit(np.clip(np.transpose(rates), 1e-15, 1 - 1e-15))
        return log_odds

    def covariance(self) -> Floats:
        """Of the log-odds, by the delta method."""
        slopes = (
            np.array([self._slope(changed) for changed in self.settings]) if self.averages_probabilities else self.rows
        )
        return np.asarray(slopes @ self.fit.covariance @ slopes.T)

    def _slope(self, changed: dict[str, Column]) -> Floats:
        x, shares = self._encode(changed), _shares(self.fit)
        successes, failures = expit(x @ self.fit.estimates), expit(-(x @ self.fit.estimates))
        slope: Floats = (shares * successes * failures) @ x / ((shares @ successes) * (shares @ failures))
        return slope

    def _encode(self, changed: dict[str, Column]) -> Floats:
        data, design = self.fit.data, self.fit.design
        return design.standardise(design.encode({**data.columns, **changed}, len(data.trials)))[0]


def _shares(fit: ModelFit) -> Floats:
    """The population weights: every row of the caller's table counts once, as in SAS's OM."""
    shares: Floats = fit.data.row_counts / fit.data.row_counts.sum()
    return shares


def _separated_share(fit: ModelFit, changed: dict[str, Column], own_rows: Bools) -> float:
    shares, columns = _shares(fit), {**fit.data.columns, **changed}
    if fit.diverging_rows is not None:
        of_own_rows = np.average(fit.diverging_rows[own_rows], weights=shares[own_rows])
        return max(float(shares @ fit.diverging_rows), float(of_own_rows))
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
