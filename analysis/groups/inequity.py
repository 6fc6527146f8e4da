"""One number for how unequal the groups' rates are.

Noise alone makes rates unequal, so a percentile interval would never reach equality. A ratio is the largest of some
contrasts of the log rates, and takes its ends from joint intervals for those. The Gini is a sublinear function f of the
shares x, so that f(x̂) − f(x̂ − x) ≤ f(x) ≤ f(x̂) + f(x − x̂), and takes the 95% points of those two terms.
"""

from collections.abc import Callable, Iterable

import numpy as np

from ..arrays import Floats
from ..resampling import ALPHA

Ends = tuple[float, float, float]  # the value, and its interval
# From a row for each group to rows of contrasts, in blocks.
Contrasts = Callable[[Floats], Iterable[Floats]]

RATIOS: dict[str, Contrasts] = {
    "max_over_min": lambda logs: (logs[place] - np.delete(logs, place, axis=0) for place in range(len(logs))),
    "max_over_geometric_mean": lambda logs: [logs - logs.mean(axis=0)],
}


def inequity(rates: Floats, log_noise: Floats | None = None, units: Floats | None = None) -> dict[str, Ends]:
    """`log_noise` has draws of each group's error in its log rate.

    Where a rate is zero, that noise applies to its entry in `units`, the rate of one error.
    """
    found = dict.fromkeys([*RATIOS, "gini"], (np.nan, np.nan, np.nan))
    if len(rates) > 1 and rates.all():
        found |= {name: _ratio(contrasts, np.log(rates), log_noise) for name, contrasts in RATIOS.items()}
    if len(rates) > 1 and rates.any():
        found["gini"] = _gini_with_ends(rates, log_noise, rates if units is None else np.where(rates > 0, rates, units))
    return found


def _ratio(contrasts: Contrasts, logs: Floats, noise: Floats | None) -> Ends:
    """Each contrast is judged by its own noise, so that a small group cannot hide a gap between large ones."""
    values = np.concatenate(list(contrasts(logs)))
    if noise is None:
        return float(np.exp(values.max())), np.nan, np.nan
    errors, extremes = [], []
    for block in contrasts(noise):
        errors.append(block.std(axis=1, keepdims=True).clip(1e-12))
        extremes.append([(block / errors[-1]).max(axis=0), (-block / errors[-1]).max(axis=0)])
    down, up = np.quantile(np.max(extremes, axis=0), 1 - ALPHA, axis=1)
    value, lower, upper = (np.max(values + reach * np.concatenate(errors)[:, 0]) for reach in (0, -down, up))
    return float(np.exp(value)), float(np.exp(max(lower, 0))), float(np.exp(upper))


def _gini_with_ends(rates: Floats, log_noise: Floats | None, scales: Floats) -> Ends:
    shares = rates[:, None] / rates.mean()
    value = float(_gini(shares)[0])
    if log_noise is None:
        return value, np.nan, np.nan
    drawn = scales[:, None] * np.exp(log_noise)
    noise = drawn / drawn.mean(axis=0) - shares
    down, up = (float(np.quantile(_gini(sign * noise), 1 - ALPHA)) for sign in (1, -1))
    return value, max(value - down, 0), min(value + up, 1)


def _gini(shares: Floats) -> Floats:
    """Times n/(n − 1), so that it runs from 0 to 1. `shares` are rates over their mean, a row for each group."""
    count = len(shares)
    return np.asarray((2 * np.arange(count) - count + 1) @ np.sort(shares, axis=0) / (count * (count - 1)))
