"""The ratio of each two groups' rates, and one number for how unequal they all are.

Chance alone makes rates unequal, so resampling a summary would never reach equality. Each summary takes its ends from
joint intervals of ratios instead, which come from the groups' own intervals by Donner and Zou's method.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import comb

import numpy as np

from ..arrays import Floats
from ..intervals import RateEstimate, jointly

SUMMARIES = ("max_over_min", "max_over_geometric_mean", "gini")
Ends = tuple[float, float, float]  # a value, and its interval


@dataclass(frozen=True, eq=False)
class Ratios:
    """The rates of several groups, and joint bounds on each one over each other."""

    estimates: Sequence[RateEstimate]
    confidence: float
    rates: Floats
    lower: Floats  # of the row's rate over the column's

    @classmethod
    def of(cls, estimates: Sequence[RateEstimate], confidence: float, covariances: Floats | float = 0) -> "Ratios":
        """`covariances` are those of the error counts, where groups share subjects."""
        rates, level = np.array([each.rate for each in estimates]), jointly(confidence, comb(len(estimates), 2))
        lower, upper = np.transpose([each.interval(level) for each in estimates])
        errors = np.sqrt([each.variance + each.unit**2 for each in estimates])
        down, up = rates - lower, upper - rates
        # The bound is the least θ at which p₁ − θp₂ is within its own reach of zero.
        first, second = (rates**2 - down**2)[:, None], rates**2 - up**2
        cross = np.outer(rates, rates) - covariances * np.outer(down / errors, up / errors)
        root = cross + np.sqrt(np.maximum(cross**2 - first * second, 0))
        bounds = np.divide(first, root, out=np.zeros_like(root), where=root > 0)
        np.fill_diagonal(bounds, 1)
        return cls(estimates, confidence, rates, bounds)

    @property
    def upper(self) -> Floats:
        with np.errstate(divide="ignore"):
            return 1 / self.lower.T

    def summaries(self) -> dict[str, Ends]:
        """Give highest ÷ lowest, highest ÷ geometric mean, and Gini × n/(n − 1). One that does not exist is NaN."""
        widest = self.rates.max() / self.rates.min() if self.rates.all() else np.nan
        ends = ((widest, self.lower.max(), self.upper.max()), self._over_geometric_mean(), self._gini())
        return dict(zip(SUMMARIES, ends, strict=True))

    def _over_geometric_mean(self) -> Ends:
        if not self.rates.all():
            return np.nan, np.nan, np.nan
        count, logs = len(self.rates), np.log(self.rates)
        ends = np.transpose(
            [each.interval(jointly(self.confidence, count if count > 2 else 1)) for each in self.estimates]
        )
        down, up = (np.log(np.maximum(ends, 1e-100)) - logs) ** 2
        lower, upper = (
            logs - logs.mean() + sign * np.sqrt((count - 1) ** 2 * own + others.sum() - others) / count
            for sign, own, others in ((-1, down, up), (1, up, down))
        )
        return np.exp(logs.max() - logs.mean()), np.exp(max(lower.max(), 0)), np.exp(upper.max())

    def _gini(self) -> Ends:
        """It is a weighted mean of (R − 1)/(R + 1), where R is the higher of two rates over the lower."""
        if not self.rates.any():
            return np.nan, np.nan, np.nan
        scale = 2 * (len(self.rates) - 1) * self.rates.sum()
        least, most = (np.maximum(np.maximum(bounds, bounds.T), 1) for bounds in (self.lower, self.upper))
        lower, upper = ((np.add.outer(self.rates, self.rates) * (1 - 2 / (ratio + 1))).sum() for ratio in (least, most))
        return np.abs(np.subtract.outer(self.rates, self.rates)).sum() / scale, lower / scale, min(upper / scale, 1)
