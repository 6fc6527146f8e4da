"""How each algorithm's scores are put on a common scale for one probe, and then added."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..defaults import DEFAULT_DECISION
from ..meta.searches import SearchBlock, mean_and_sd
from ..meta.tails import cdf_of
from ..meta.weibull import WeibullFits


@dataclass(frozen=True)
class Rule:
    # From a block of searches and its cells' scores, to values that are NaN where the algorithm has nothing to say.
    normalise: Callable[[SearchBlock, Floats], Floats]
    in_logs: bool = False  # the values are the logarithms of what is added
    drops_failures: bool = False

    def combine(self, values: Floats, log_weights: Floats) -> Floats:
        """Add the values with their weights, over the first axis. A cell that no algorithm has a value for is NaN."""
        offsets, addends = self.addends(values)
        return self.total(offsets, np.sum(np.exp(log_weights) * addends, axis=0))

    def addends(self, values: Floats) -> tuple[Floats, Floats]:
        """An offset for each cell, which is NaN where it has no value, and what the weights multiply."""
        missing = np.isnan(values)
        if not self.in_logs:
            return np.where(missing.all(axis=0), np.nan, 0), np.where(missing, 0, values)
        largest = np.fmax.reduce(values, axis=0)
        return largest, np.where(missing, 0, np.exp(values - np.where(np.isfinite(largest), largest, 0)))

    def total(self, offsets: Floats, sums: Floats) -> Floats:
        """The fused scores, from the weighted sums of the addends."""
        with np.errstate(divide="ignore"):
            return offsets + (np.log(sums) if self.in_logs else sums)


def _log_hazards(block: SearchBlock, cells: Floats) -> Floats:
    """Each cell's log H. Below the tail, where H falls to zero, it goes on in a straight line to keep the order."""
    fits = WeibullFits.of(block.tails)
    below = np.minimum(cells - fits.origin, 0) / fits.unit
    values = np.minimum(fits.log_hazard(np.maximum(cells, fits.origin)), 1e6) + fits.shape * below
    return np.where(cells == -np.inf, np.nan, values)


def _w_scores(block: SearchBlock, cells: Floats) -> Floats:
    return cdf_of(_log_hazards(block, cells))


def _z_scores(block: SearchBlock, cells: Floats) -> Floats:
    mean, sd = mean_and_sd(block.candidates.scores, np.isfinite(block.candidates.scores))
    with np.errstate(invalid="ignore"):
        values = (cells - mean[:, None]) / np.where(sd > 0, sd, np.nan)[:, None]
    return np.where(cells == -np.inf, np.nan, np.minimum(values, 1e6))


def predicts_success(block: SearchBlock) -> np.ndarray:
    return np.asarray(WeibullFits.of(block.tails).log_hazard(block.tails.top[:, None])[:, 0] > DEFAULT_DECISION)


RULES = {
    "hazard": Rule(_log_hazards, in_logs=True),
    "w_score": Rule(_w_scores),
    "drop": Rule(_z_scores, drops_failures=True),
    "z_score": Rule(_z_scores),
}
# Neither wins on all data. The first is taken in a tie, as it suffers less from a weak matcher.
AUTO_RULES = ("hazard", "z_score")
