"""The interval of a rate, and that of a paired difference. Both take the subject as the unit.

A study may by chance hold none of the subjects who fail most. So each end of an interval is that of the data with one
unseen unit of trials added: all errors for the upper end, and none for the lower. This is Fay and Feuer's device, on
the beta scale. For independent trials it gives Clopper and Pearson's interval.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Floats
from .defaults import DEFAULT_CONFIDENCE

Interval = tuple[float, float]

# What is left of the unseen unit among many errors, in standard errors. A difference has that at both its ends.
LASTING_UNIT, LASTING_UNIT_OF_DIFFERENCE = 0.6, 0.25
# And at least so many trials, with which a difference in a few independent ones agrees with the sign test.
CONTINUITY = 0.6
# A faster fading of the unit would let one more error lower the upper end.
FADING_SPAN = 1.15

# A difference below these is of no practical weight: in a rate of successes, and as a factor in an error rate.
PRACTICAL_GAP, PRACTICAL_FACTOR = 0.02, 1.25
# The rate of fewer subjects is too uncertain to be named as the highest or the lowest.
FEW_SUBJECTS = 10


def rate_interval(errors: ArrayLike, trials: ArrayLike, confidence: float = DEFAULT_CONFIDENCE) -> Interval:
    """Give the interval of a rate from each subject's errors and trials. Without any trial it is (NaN, NaN).

    Successes may be given in place of errors, and the interval is then that of the rate of successes.

    >>> [round(end, 4) for end in rate_interval([0] * 10, [3] * 10)]
    [0.0, 0.3085]
    """
    return RateEstimate.of_subjects(errors, trials).interval(confidence)


def jointly(confidence: float, intervals: int) -> float:
    """Give the level for each of several intervals at which all hold at once, by Bonferroni's rule."""
    return 1 - (1 - confidence) / max(intervals, 1)


def practical_gap(*rates: float) -> float:
    """Give the gap between error rates that moves neither them nor the rates of successes by the practical factor."""
    return (PRACTICAL_FACTOR - 1) * min(min(rates), 1 - max(rates))


def small_sample_factor(subjects: float) -> float:
    """Give the factor for a variance that is estimated from few subjects: n/(n − 1), times the variance of t."""
    return max(subjects, 1) / max(subjects - 3, 0.25)


def variance_of(replicates: Floats) -> float:
    """Give the variance among those resamples in which a statistic exists."""
    known = replicates[~np.isnan(replicates)]
    return float(known.var(ddof=1)) if len(known) > 1 else 0.0


@dataclass(frozen=True)
class RateEstimate:
    """A count of errors among trials, with what its interval needs."""

    errors: float
    trials: float
    variance: float  # of the count
    unit: float  # how many trials may fail together

    @classmethod
    def of_subjects(cls, errors: ArrayLike, trials: ArrayLike) -> "RateEstimate":
        """From each subject's errors and trials, where a trial belongs to one subject."""
        wrong, made = np.asarray(errors, float), np.asarray(trials, float)
        if not (total := float(made.sum())):
            return cls(0, 0, 0, 1)
        rate, unit = float(wrong.sum()) / total, max(float(np.square(made).sum()) / total, 1)
        binomial = total * rate * (1 - rate)
        by_subject = float(np.square(wrong - rate * made).sum()) * small_sample_factor(total / unit)
        # It lies between that of independent trials and that of subjects who fail always or never.
        return cls(float(wrong.sum()), total, min(max(by_subject, binomial), unit * binomial), unit)

    @property
    def rate(self) -> float:
        return self.errors / self.trials if self.trials else np.nan

    def resampled(self, replicates: Floats) -> "RateEstimate":
        """Give the same count with the variance of its rate in resamples of the subjects, if that is larger."""
        variance = variance_of(replicates) * self.trials**2 * small_sample_factor(self.trials / self.unit)
        return replace(self, variance=max(variance, self.variance))

    def at_target(self, replicates: Floats) -> "RateEstimate":
        """Give the same for a threshold that each resample sets anew. One unseen subject may move that too."""
        resampled = self.resampled(replicates)
        moved = min(LASTING_UNIT * (resampled.variance - self.variance) ** 0.5, self.trials)
        return replace(resampled, unit=max(self.unit, moved))

    def interval(self, confidence: float = DEFAULT_CONFIDENCE) -> Interval:
        """Give the two-sided interval. Each end is a one-sided bound at the level (1 + confidence)/2."""
        if not self.trials:
            return np.nan, np.nan
        tail = (1 - confidence) / 2
        return 1 - self._upper_end(self.trials - self.errors, tail), self._upper_end(self.errors, tail)

    def _upper_end(self, errors: float, tail: float) -> float:
        from scipy.special import betainccinv

        if errors >= self.trials:
            return 1.0
        rate, unit = errors / self.trials, _unseen(self.unit, errors, max(LASTING_UNIT * self.variance**0.5, 1), tail)
        trials = self.trials + unit
        mean = (errors + unit) / trials
        variance = self.variance + (unit * (1 - rate)) ** 2 * self.trials / trials
        size = max(mean * (1 - mean) * trials**2 / variance, 2)
        without_errors = 1 - tail ** (self.unit / self.trials)
        return max(float(betainccinv(mean * size, (1 - mean) * size, tail)), without_errors, rate)


@dataclass(frozen=True)
class PairedDifference:
    """One count of errors less another on the same trials, with what its interval needs."""

    gap: float
    differing: float  # the trials of those subjects that have more errors on one side
    trials: float
    variance: float  # of the gap
    unit: float

    @classmethod
    def of_subjects(cls, first: ArrayLike, second: ArrayLike, trials: ArrayLike) -> "PairedDifference":
        """From each subject's errors on the two sides, and its trials."""
        gaps, made = np.subtract(first, second, dtype=float), np.asarray(trials, float)
        if not (total := float(made.sum())):
            return cls(0, 0, 0, 0, 1)
        unit = float(np.square(made).sum()) / total
        variance = float(np.square(gaps - gaps.sum() / total * made).sum()) * small_sample_factor(total / unit)
        return cls(float(gaps.sum()), int(np.count_nonzero(gaps)) * unit, total, variance, unit)

    def resampled(self, replicates: Floats) -> "PairedDifference":
        """Give the same gap with the variance of the difference in resamples of the subjects, if that is larger."""
        variance = variance_of(replicates) * self.trials**2 * small_sample_factor(self.trials / self.unit)
        return replace(self, variance=max(variance, self.variance))

    def interval(self, confidence: float = DEFAULT_CONFIDENCE) -> Interval:
        """Give the two-sided interval of the first rate less the second."""
        from scipy.special import ndtri

        if not self.trials:
            return np.nan, np.nan
        tail, difference = (1 - confidence) / 2, self.gap / self.trials
        # Among a few subjects, all may differ in one direction by chance.
        seen = self.differing if self.trials >= FEW_SUBJECTS * self.unit else 0
        unit = _unseen(self.unit, seen, max(LASTING_UNIT_OF_DIFFERENCE * self.variance**0.5, CONTINUITY), tail)

        def end(side: int) -> float:
            reach = -ndtri(tail) * np.sqrt(self.variance + (unit * (side - difference)) ** 2)
            return float((self.gap + side * (unit + reach)) / (self.trials + unit))

        return max(end(-1), -1), min(end(1), 1)


def _unseen(unit: float, errors: float, lasting: float, tail: float) -> float:
    """The size of the unseen unit, which fades once the errors pass the bound that a study without any would have."""
    fading = unit * float(np.exp(-((errors / (FADING_SPAN * unit * np.log(tail))) ** 2)))
    return min(unit, max(fading, lasting))
