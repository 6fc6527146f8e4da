"""What a study with more subjects of the same kind would show."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from ..intervals import Interval, RateEstimate, small_sample_factor
from ..verification.false_matches import with_unseen_subject

POWER = 0.8  # the chance that a study of the planned size decides
LOWER, UPPER = 0, 1  # the sides of an interval


class Estimate(Protocol):
    def interval(self, confidence: float) -> Interval: ...


def bound(estimate: Estimate, side: int, level: float) -> float:
    """Give a one-sided bound. It is an end of the interval that misses twice as often."""
    return estimate.interval(2 * level - 1)[side]


def decides(end: float, side: int, limit: float) -> bool:
    """Whether an upper bound is within the limit, or a lower one beyond it. One that is NaN is neither."""
    return end <= limit if side == UPPER else end > limit


def least(is_enough: Callable[[int], bool], start: int, most: int) -> int | None:
    """Give the number from which on something is enough, or None if `most` is not."""
    low, high = start, start
    while not is_enough(high):
        if high >= most:
            return None
        low, high = high + 1, min(2 * high + 1, most)
    return low + bisect_left(range(low, high), True, key=is_enough)


@dataclass(frozen=True)
class Growth:
    """How a count of errors grows with the number of subjects."""

    measure: str
    subjects: int
    is_crossed: bool = False  # each new subject meets all others, so that the pairs grow with the square
    subjects_share: float = 0  # of the variance, which then grows with the cube

    def of_trials(self, factor: float) -> float:
        return factor**2 if self.is_crossed else factor

    def of_variance(self, factor: float) -> float:
        # The subjects' share gets no relief, since a small study tends to miss those who match most.
        return self.of_trials(factor) * (
            self.subjects_share * factor + (1 - self.subjects_share) * self._relief(factor)
        )

    def grown(self, estimate: RateEstimate, factor: float) -> RateEstimate:
        """Give what is expected of `factor` times as many subjects."""
        errors, trials = estimate.errors * self.of_trials(factor), estimate.trials * self.of_trials(factor)
        variance = max(estimate.variance * self.of_variance(factor), errors * (1 - estimate.rate))
        larger = replace(estimate, errors=errors, trials=trials, variance=variance)
        if self.measure == "fnmr":
            return larger
        return with_unseen_subject(replace(larger, unit=max(estimate.unit * self._relief(factor), 1)))

    def _relief(self, factor: float) -> float:
        """A variance was enlarged for being estimated from few subjects, and will be less so."""
        units = self.subjects / 2 if self.measure == "fmr" else self.subjects
        return small_sample_factor(units * factor) / small_sample_factor(units)


def with_errors(estimate: RateEstimate, errors: float) -> RateEstimate:
    """Give the same trials with another count of errors, which cluster as these do."""
    binomial = estimate.errors * (1 - estimate.rate)
    design_effect = estimate.variance / binomial if binomial else 1
    return replace(estimate, errors=errors, variance=design_effect * errors * (1 - errors / estimate.trials))


def unlucky(expected: RateEstimate, side: int, more_variance: float = 0) -> RateEstimate:
    """Give the outcome that a study equals or betters with the planned chance, for a bound on this side."""
    from scipy.special import betaincinv

    rate, variance = expected.rate, expected.variance + more_variance
    if not variance or not 0 < rate < 1:
        return expected
    size = max(rate * (1 - rate) * expected.trials**2 / variance - 1, 1)
    quantile = betaincinv(rate * size, (1 - rate) * size, POWER if side == UPPER else 1 - POWER)
    return with_errors(expected, min(float(np.rint(quantile * expected.trials)), expected.trials))
