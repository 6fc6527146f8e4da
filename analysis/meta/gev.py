"""Maximum-likelihood fits of the generalised extreme value distribution, with the shape k between −1 and 1.

If standardised scores z follow a GEV, then w = log(1 + θz)/θ follows a Gumbel for the right θ, and k = θ × its scale.
A Gumbel fit is a Weibull fit of exp(−w), so only θ has to be searched for: on a grid, and then by golden sections.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Floats
from .tails import TailFits, Tails, flipped
from .weibull import fit_weibull

# θ lies between the values that put the distribution's end on the highest and on the lowest score. A place t on this
# grid leaves the share exp(−|t|) of the way to one of them.
GRID = np.array([-14, -8, -5, -3, -1.6, -0.6, 0.01, 0.5, 1, 1.6, 2.4, 3.5, 5, 8, 14])
SECTIONS = 20
GOLDEN = (3 - 5**0.5) / 2


@dataclass(frozen=True, eq=False)
class GevFits(TailFits):
    mean: Floats
    sd: Floats
    theta: Floats
    rate: Floats  # one over the Gumbel's scale
    mode: Floats  # the Gumbel's

    @classmethod
    def of(cls, tails: Tails) -> "GevFits":
        scores, present = tails.usable()
        mean = np.mean(scores, axis=1, where=present, keepdims=True)
        sd = np.std(scores, axis=1, where=present, keepdims=True)
        profile = _Profile((scores - mean) / sd, present)
        on_grid, _, rates, _ = np.stack([profile.at(np.full(len(scores), place)) for place in GRID], axis=1)
        peak = on_grid.argmax(axis=0)
        low, best, high = (GRID[np.clip(peak + offset, 0, len(GRID) - 1)] for offset in (-1, 0, 1))
        height, rate = on_grid.max(axis=0), rates[peak, np.arange(len(peak))]
        for _ in range(SECTIONS):
            upwards = high - best > best - low
            trial = best + GOLDEN * (np.where(upwards, high, low) - best)
            trial_height, _, rate, _ = profile.at(trial, rate)
            better = trial_height > height
            worse = np.where(better, best, trial)
            best, height = np.where(better, trial, best), np.maximum(height, trial_height)
            low, high = np.where(worse < best, worse, low), np.where(worse > best, worse, high)
        return cls(*map(tails.per_probe, (mean, sd, *profile.at(best, rate)[1:])))

    def log_hazard(self, scores: Floats) -> Floats:
        with np.errstate(divide="ignore"):
            gumbel = np.log1p(np.maximum(self.theta * (scores - self.mean) / self.sd, -1)) / self.theta
        return flipped(self.rate * (self.mode - gumbel))

    def score_at(self, log_hazard: Floats) -> Floats:
        gumbel = self.mode - flipped(log_hazard) / self.rate
        return np.asarray(self.mean + self.sd * np.expm1(np.minimum(self.theta * gumbel, 300)) / self.theta)

    @property
    def parameters(self) -> dict[str, Floats]:
        """With the paper's sign of the shape, which is minus SciPy's."""
        stretch = np.exp(self.theta * self.mode)
        location = self.mean + self.sd * np.expm1(self.theta * self.mode) / self.theta
        return {"shape": self.theta / self.rate, "scale": self.sd * stretch / self.rate, "location": location}


@dataclass(frozen=True, eq=False)
class _Profile:
    z: Floats
    present: Bools

    def at(self, places: Floats, near: Floats | None = None) -> tuple[Floats, Floats, Floats, Floats]:
        """The best mean log-likelihood for this θ, with θ and that Gumbel's rate and mode. `near` guesses the rate."""
        places = np.where(np.abs(places) < 1e-9, 1e-9, places)
        theta = np.expm1(-np.abs(places)) / np.where(places > 0, self.z.min(axis=1), self.z.max(axis=1))
        gumbel = np.log1p(theta[:, None] * self.z) / theta[:, None]
        rate = np.maximum(fit_weibull(-gumbel, self.present, near)[0], np.abs(theta))
        lowest = gumbel.min(axis=1)
        mode = (
            lowest
            - np.log(np.mean(np.exp(rate[:, None] * (lowest[:, None] - gumbel)), axis=1, where=self.present)) / rate
        )
        mean = np.mean(gumbel, axis=1, where=self.present)
        return np.log(rate) - rate * (mean - mode) - 1 - theta * mean, theta, rate, mode
