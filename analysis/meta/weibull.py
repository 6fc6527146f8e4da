"""Maximum-likelihood Weibull fits to many tails at once."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Floats, Texts
from .tails import DEFAULT_LIMITS, Tails

FITTED, NO_SPREAD, TOO_FEW = "ok", "no spread", "too few scores"
MAX_STEPS = 100


@dataclass(frozen=True, eq=False)
class WeibullFits:
    """Of x = 1 + (s − origin) / unit, which runs from 1 to 2 over the tail whatever the scores' units.

    NaN without a fit.
    """

    status: Texts
    origin: Floats
    unit: Floats
    shape: Floats
    scale: Floats

    def log_hazard(self, scores: Floats) -> Floats:
        """log H for one score of each probe, where the CDF is 1 − exp(−H). The CDF itself rounds to 1 too soon."""
        return np.asarray(self.shape * (np.log1p((scores - self.origin) / self.unit) - np.log(self.scale)))

    def density(self, scores: Floats) -> Floats:
        log_hazard = self.log_hazard(scores)
        return self.shape / (scores - self.origin + self.unit) * np.exp(log_hazard - np.exp(np.minimum(log_hazard, 50)))

    def score_at(self, log_hazard: float) -> Floats:
        return np.asarray(self.origin + self.unit * (self.scale * np.exp(log_hazard / self.shape) - 1))


def fit_tails(tails: Tails) -> WeibullFits:
    present = np.isfinite(tails.rest)
    counts = present.sum(axis=1)
    origin = np.min(tails.rest, axis=1, where=present, initial=np.inf)
    unit = np.max(tails.rest, axis=1, where=present, initial=-np.inf) - origin
    enough = counts >= min(tails.rest.shape[1], DEFAULT_LIMITS[0] - 1)
    fitted = enough & (unit > 0)
    shape, scale = np.full((2, len(counts)), np.nan)
    spread = (tails.rest[fitted] - origin[fitted, None]) / unit[fitted, None]
    shape[fitted], scale[fitted] = fit_weibull(np.log1p(np.where(present[fitted], spread, 0)), present[fitted])
    status = np.where(fitted, FITTED, np.where(enough, NO_SPREAD, TOO_FEW)).astype(object)
    return WeibullFits(status, np.where(fitted, origin, np.nan), np.where(fitted, unit, np.nan), shape, scale)


def fit_weibull(logs: Floats, present: Bools) -> tuple[Floats, Floats]:
    """Each row's shape and scale, from the logarithms of its values.

    The scale has a closed form given the shape k, which solves 1/k + mean(log x) = Σ xᵏ log x / Σ xᵏ.
    """
    counts = present.sum(axis=1)
    largest = np.max(logs, axis=1, where=present, initial=-np.inf)
    logs = (logs - largest[:, None]) * present  # so that no power overflows
    squares = logs**2
    mean = logs.sum(axis=1) / counts
    absent = logs.shape[1] - counts  # each has the power 1
    shape = np.pi / np.sqrt(6 * (squares.sum(axis=1) / counts - mean**2))
    shape = np.maximum(shape * 0.8, -1 / mean)
    powers = np.empty_like(logs)
    for _ in range(MAX_STEPS):
        np.exp(np.multiply(logs, shape[:, None], out=powers), out=powers)
        total = powers.sum(axis=1) - absent
        first, second = np.vecdot(powers, logs) / total, np.vecdot(powers, squares) / total
        # Newton's method in 1/k, in which the equation is nearly straight and has a slope of at least 1.
        step = (1 / shape + mean - first) / (1 + shape**2 * (second - first**2))
        if np.all(np.abs(step * shape) < 1e-10):
            break
        shape = 1 / np.clip(1 / shape - step, 0.5 / shape, -mean)
    return shape, np.exp(largest + np.log(total / counts) / shape)
