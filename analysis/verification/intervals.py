"""95% intervals for error rates, which treat a subject and not a pair as the unit."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints
from ..resampling import ALPHA, Interval, Z, percentiles
from ..study.pair_counts import PairCounts, symmetric_counts
from .ranked import Ranked

# Resampling fewer subjects than this shows too little of how subjects differ.
FEW_SUBJECTS = 10
FEW_ERRORS = 5


def rejected_share(mated: Ranked, thresholds: Floats, draws: Floats) -> Floats:
    """The FNMR at thresholds × resamples."""
    from scipy.sparse import csr_array

    ends = np.searchsorted(mated.scores, np.nan_to_num(thresholds, nan=-np.inf, posinf=np.inf, neginf=-np.inf), "right")
    cuts, places = np.unique(np.append(ends, len(mated.scores)), return_inverse=True)
    runs = csr_array((np.ones(len(mated.scores)), mated.subjects, np.append(0, cuts)), shape=(len(cuts), len(draws)))
    rejected = np.cumsum(runs @ draws, axis=0)
    found = np.take_along_axis(rejected, places[:-1].reshape(ends.shape), axis=0)
    return np.where(np.isnan(thresholds) | (rejected[-1] == 0), np.nan, found / np.maximum(rejected[-1], 1))


def share_interval(replicates: Floats, errors: int, subjects: Ints) -> Interval | None:
    """From resamples, for trials that each belong to one subject. It is too sure where few errors were seen,
    or where all subjects did alike.
    """
    if not len(subjects):
        return None
    count = len(np.unique(subjects))
    lower, upper = percentiles(replicates)
    if min(errors, len(subjects) - errors) < FEW_ERRORS or count < FEW_SUBJECTS or np.isclose(lower, upper):
        exact = counting_subjects(errors / len(subjects), count)
        lower, upper = float(np.fmin(lower, exact[0])), float(np.fmax(upper, exact[1]))
    return lower, upper


def counting_subjects(rate: float, subjects: int) -> Interval:
    """Clopper and Pearson's interval, as if each subject were one trial."""
    from scipy.special import betaincinv

    errors = rate * subjects
    lower = betaincinv(errors, subjects - errors + 1, ALPHA / 2) if rate > 0 else 0
    return float(lower), float(betaincinv(errors + 1, subjects - errors, 1 - ALPHA / 2) if rate < 1 else 1)


@dataclass(frozen=True)
class FalseMatchRate:
    """At a fixed threshold, where weighing a pair by the product of its subjects' draws would be far too wide."""

    errors: int
    pairs: int
    subjects: int
    log_error: float  # the standard error of its logarithm

    @classmethod
    def of(cls, counts: PairCounts, one: Ints, other: Ints) -> "FalseMatchRate":
        """`one` and `other` are the subjects of each false match."""
        subjects = int(np.count_nonzero(counts.per_subject > 0.5))
        if not len(one):
            return cls(0, counts.total, subjects, np.nan)
        rate, errors = len(one) / counts.total, symmetric_counts(one, other, len(counts.per_subject))
        by_subject = errors.sum(axis=1) - rate * counts.per_subject
        by_pair = errors.multiply(errors).sum() / 2 - 2 * rate * counts.dot(errors) + rate**2 * counts.sum_of_squares
        # Each pair of subjects is in two subjects' totals, and so is counted twice in their squares.
        variance = max(by_subject @ by_subject - by_pair, by_pair, 0)
        return cls(len(one), counts.total, subjects, float(np.sqrt(variance)) / len(one))

    @property
    def rate(self) -> float:
        return self.errors / self.pairs if self.pairs else np.nan

    @property
    def interval(self) -> Interval | None:
        if not self.pairs:
            return None
        if self.errors in (0, self.pairs) or self.subjects < 3:
            return counting_subjects(self.rate, self.subjects)
        return self.rate * float(np.exp(-Z * self.log_error)), min(self.rate * float(np.exp(Z * self.log_error)), 1)
