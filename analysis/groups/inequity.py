"""One number for how unequal the groups' rates are.

Noise alone makes rates unequal, so a percentile interval would never reach equality. Each summary is a sublinear
function f of some coordinates x, so that f(x̂) − f(x̂ − x) ≤ f(x) ≤ f(x̂) + f(x − x̂). The interval takes the 95% points
of those two terms.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..resampling import ALPHA


def _gini(shares: Floats) -> Floats:
    """Times n/(n − 1), so that it runs from 0 to 1. `shares` are rates over their mean, a row for each group."""
    count = len(shares)
    return np.asarray((2 * np.arange(count) - count + 1) @ np.sort(shares, axis=0) / (count * (count - 1)))


@dataclass(frozen=True)
class _Summary:
    spread: Callable[[Floats], Floats]
    is_ratio: bool  # of the logarithms of the rates, and else of the rates over their mean


SUMMARIES = {
    "max_over_min": _Summary(lambda logs: logs.max(axis=0) - logs.min(axis=0), True),
    "max_over_geometric_mean": _Summary(lambda logs: logs.max(axis=0) - logs.mean(axis=0), True),
    "gini": _Summary(_gini, False),
}


def inequity(
    rates: Floats, log_noise: Floats | None = None, units: Floats | None = None
) -> dict[str, tuple[float, float, float]]:
    """Each summary with its interval. `log_noise` has draws of each group's error in its log rate.

    Where a rate is zero, that noise applies to its entry in `units`, the rate of one error.
    """
    found = dict.fromkeys(SUMMARIES, (np.nan, np.nan, np.nan))
    for name, summary in SUMMARIES.items():
        if len(rates) < 2 or not (rates.all() if summary.is_ratio else rates.any()):
            continue
        place = np.log if summary.is_ratio else lambda values: values / values.mean(axis=0)
        centre = place(rates[:, None])
        ends = np.repeat(summary.spread(centre), 3)
        if log_noise is None:
            ends[1:] = np.nan
        else:
            noise = (
                place((rates if units is None else np.where(rates > 0, rates, units))[:, None] * np.exp(log_noise))
                - centre
            )
            ends[1:] += -np.quantile(summary.spread(noise), 1 - ALPHA), np.quantile(summary.spread(-noise), 1 - ALPHA)
        value, lower, upper = np.exp(ends.clip(0)) if summary.is_ratio else ends.clip(0, 1)
        found[name] = (value, lower, upper)
    return found
