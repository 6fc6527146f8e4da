"""Maximum-likelihood Weibull fits to many tails at once."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Floats
from ..errors import InputError
from .tails import TailFits, Tails, flipped

MAX_STEPS = 100
# A step leaves an error of about its own cube.
LAST_STEP = 1e-4


@dataclass(frozen=True, eq=False)
class WeibullFits(TailFits):
    """Of x = 1 + (s − origin) / unit."""

    origin: Floats
    unit: Floats
    shape: Floats
    scale: Floats

    @classmethod
    def of(cls, tails: Tails, rescaled: bool = True) -> "WeibullFits":
        """Rescaled, x runs from 1 to 2 over the tail whatever the scores' units. libMR only shifts them."""
        scores, present = tails.usable()
        origin = tails.lowest[tails.fitted, None]
        unit = tails.spread[tails.fitted, None] if rescaled else np.ones_like(origin)
        return cls(*map(tails.per_probe, (origin, unit, *fit_weibull(np.log1p((scores - origin) / unit), present))))

    def log_hazard(self, scores: Floats) -> Floats:
        with np.errstate(divide="ignore"):
            logs = np.log1p(np.maximum((scores - self.origin) / self.unit, -1))
        return np.asarray(self.shape * (logs - np.log(self.scale)))

    def score_at(self, log_hazard: Floats) -> Floats:
        return np.asarray(self.origin + self.unit * (self.scale * np.exp(np.minimum(log_hazard / self.shape, 300)) - 1))

    @property
    def parameters(self) -> dict[str, Floats]:
        return {"shape": self.shape, "scale": self.scale}


@dataclass(frozen=True, eq=False)
class ReversedWeibullFits(TailFits):
    """Of bound − s, so that the CDF is exp(−((bound − s) / scale)^shape)."""

    bound: float
    shape: Floats
    scale: Floats

    @classmethod
    def of(cls, tails: Tails, bound: float) -> "ReversedWeibullFits":
        scores, present = tails.usable()
        if (scores >= bound).any():
            raise InputError("Some scores reach the reversed Weibull's bound. Give one that lies beyond them all.")
        return cls(bound, *map(tails.per_probe, fit_weibull(np.log(bound - scores), present)))

    def log_hazard(self, scores: Floats) -> Floats:
        with np.errstate(divide="ignore"):
            return flipped(self.shape * np.log(np.maximum(self.bound - scores, 0) / self.scale))

    def score_at(self, log_hazard: Floats) -> Floats:
        return np.asarray(self.bound - self.scale * np.exp(flipped(log_hazard) / self.shape))

    @property
    def parameters(self) -> dict[str, Floats]:
        return {"shape": self.shape, "scale": self.scale}


def fit_weibull(logs: Floats, present: Bools, start: Floats | None = None) -> tuple[Floats, Floats]:
    """Each row's shape and scale, from the logarithms of its values. `start` is a guess at the shapes.

    The scale has a closed form given the shape k, which solves 1/k + mean(log x) = Σ xᵏ log x / Σ xᵏ.
    """
    counts = present.sum(axis=1)
    largest = np.max(logs, axis=1, where=present, initial=-np.inf)
    logs = (logs - largest[:, None]) * present  # so that no power overflows
    squares, powers = logs**2, np.empty_like(logs)
    mean = logs.sum(axis=1) / counts
    absent = logs.shape[1] - counts  # each has the power 1
    if start is None:
        start = 0.8 * np.pi / np.sqrt(6 * (squares.sum(axis=1) / counts - mean**2))
    shape = np.maximum(start, -1 / mean)
    for _ in range(MAX_STEPS):
        np.exp(np.multiply(logs, shape[:, None], out=powers), out=powers)
        total = powers.sum(axis=1) - absent
        first, second = np.vecdot(powers, logs) / total, np.vecdot(powers, squares) / total
        powers *= logs
        variance, skew = second - first**2, np.vecdot(powers, squares) / total - first * (3 * second - 2 * first**2)
        # Halley's method in 1/k, in which the equation is nearly straight and has a slope of at least 1.
        slope, bend = 1 + shape**2 * variance, -(shape**3) * (2 * variance + shape * skew)
        step = (1 / shape + mean - first) / slope
        # np.clip takes several times as long, which shows in a single search.
        step /= np.minimum(np.maximum(1 - step * bend / (2 * slope), 0.5), 2)
        change = 1 / np.minimum(np.maximum(1 / shape - step, 0.5 / shape), -mean) - shape
        shape = shape + change
        if (np.abs(change) < LAST_STEP * shape).all():
            break
    log_total = np.log(total / counts) + change * (first + change * (variance / 2 + change * skew / 6))
    return shape, np.exp(largest + log_total / shape)
