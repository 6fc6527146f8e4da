"""Intervals for some log-odds, from the model and from bootstrap replicates."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri, stdtrit

from ..arrays import Bools, Floats, Ints
from ..glmm.fit import ModelFit
from ..lazy import cached_property

# A quantile needs this many replicates beyond it. With fewer, the replicates give only a standard error.
MIN_TAIL_REPLICATES = 10
# Resampling says too little about a thin level, with fewer subjects or fewer of the rarer outcome than this: where
# nothing failed, no resample has a failure either. The model then has a say as well.
THIN_SUBJECTS, THIN_OUTCOMES = 20, 5


@dataclass(frozen=True, eq=False)
class LogOdds:
    fit: ModelFit
    values: Floats
    slopes: Floats  # of each value in the coefficients
    replicates: Floats | None
    wide_replicates: Floats | None

    @cached_property
    def errors(self) -> Floats:
        return np.asarray(np.sqrt(np.maximum(np.vecdot(self.slopes @ self.fit.covariance, self.slopes), 0)))

    @cached_property
    def df(self) -> Floats:
        return self.fit.degrees_of_freedom(self.slopes)

    @property
    def p(self) -> Floats:
        """That each value is zero, by the model and without adjustment."""
        return self.fit.p_values(self.values / np.maximum(self.errors, 1e-9), self.df)

    def differences(self, first: Ints, second: Ints) -> "LogOdds":
        thick, wide = (
            None if each is None else each[:, first] - each[:, second]
            for each in (self.replicates, self.wide_replicates)
        )
        return LogOdds(
            self.fit, self.values[first] - self.values[second], self.slopes[first] - self.slopes[second], thick, wide
        )

    def bounds(self, thin: Bools | bool = False, *, wide: bool = False, joint: bool = True) -> Floats:
        """Lower and upper ends. Joint ones are Bonferroni-adjusted over all the values."""
        tail = self.fit.alpha / (2 * max(len(self.values), 1) if joint else 2)
        from_model = self._around(-stdtrit(self.df, tail) * self.errors)
        if self.replicates is None:
            return from_model
        bounds = self._resampled(self.replicates, tail)
        if wide and self.wide_replicates is not None:
            bounds = _wider(bounds, self._resampled(self.wide_replicates, tail))
        return np.where(thin, _wider(bounds, from_model), bounds)

    def _resampled(self, replicates: Floats, tail: float) -> Floats:
        if tail * len(replicates) < MIN_TAIL_REPLICATES:
            return self._around(-ndtri(tail) * replicates.std(axis=0, ddof=1))
        return np.quantile(replicates, [tail, 1 - tail], axis=0)

    def _around(self, margins: Floats) -> Floats:
        return np.array([self.values - margins, self.values + margins])


def _wider(one: Floats, other: Floats) -> Floats:
    return np.array([np.minimum(one[0], other[0]), np.maximum(one[1], other[1])])
