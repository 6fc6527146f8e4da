"""The variance of a count of false matches, in which both its subjects link a pair to other pairs."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..arrays import Floats
from ..intervals import LASTING_UNIT, PairedDifference, RateEstimate, small_sample_factor
from ..lazy import cached_property
from ..study.pair_counts import PairCounts, symmetric_counts
from .error_counts import ErrorCounts
from .ranked import Ranked

# How false matches cluster is read from this many, at a looser threshold if the given one has fewer.
CLUSTERING_SHOWN_BY = 300
# All pairs of two subjects may match together. Beyond this many, the scores must show that they do.
LARGEST_ASSUMED_CLUSTER = 20


def looser_cut(counts: ErrorCounts, threshold: float, depth: int = CLUSTERING_SHOWN_BY) -> float:
    """Give a cut, at or below the threshold, above which lie at least `depth` non-mated pairs unless scores tie."""
    most = max(10 * depth, counts.known_within)
    return min(threshold, float(counts.thresholds[np.argmax(counts.false_matches <= most)]))


def with_unseen_subject(fmr: RateEstimate) -> RateEstimate:
    """Enlarge the unit where subjects differ, since an unseen one then brings more false matches than a cluster has."""
    unit = max(fmr.unit, LASTING_UNIT * max(fmr.variance - fmr.errors, 0) ** 0.5)
    return replace(fmr, unit=min(unit, fmr.trials))


@dataclass(frozen=True, eq=False)
class FalseMatches:
    """Some non-mated pairs: how many each two subjects have, and those that score above a `looser_cut`."""

    pairs: PairCounts
    best: Ranked

    @property
    def subjects(self) -> int:
        return int(np.count_nonzero(self.pairs.per_subject > 0.5))

    def estimate(self, threshold: float, moved: float = 0) -> RateEstimate:
        """Give the FMR at a threshold. `moved` is the variance that the count has from the threshold's own."""
        if not (total := self.pairs.total):
            return RateEstimate(0, 0, 0, 1)
        errors, variance = self._counted(threshold)
        shown, shown_variance = self._at_looser if self._looser < threshold else (errors, variance)
        cluster = max(min(self._squares / total, LARGEST_ASSUMED_CLUSTER), shown_variance / max(shown, 1))
        variance = (variance + moved) * self._factor
        return with_unseen_subject(RateEstimate(errors, total, variance, cluster * self._factor))

    def less(self, other: "FalseMatches", thresholds: tuple[float, float]) -> PairedDifference:
        """Give this FMR less another algorithm's on the same pairs, each at its own fixed threshold."""
        first, second = self.estimate(thresholds[0]), other.estimate(thresholds[1])
        gaps = self._by_subjects(thresholds[0]) - other._by_subjects(thresholds[1]) * (first.trials / second.trials)
        variance, unit = self._variance(gaps) * self._factor, max(first.unit, second.unit)
        return PairedDifference(gaps.sum() / 2, abs(gaps).sum() / 2, first.trials, variance, unit)

    def covariance(self, other: "FalseMatches", threshold: float) -> float:
        """Give that of its false matches with those among other pairs of the same algorithm."""
        own, others = self._by_subjects(threshold), other._by_subjects(threshold)
        return float(self._residuals(own) @ other._residuals(others) - own.multiply(others).sum() / 2)

    def subjects_share(self, threshold: float) -> float:
        """Give the share of the variance that is due to subjects who match many others, and not to their pairs."""
        errors = self._by_subjects(threshold)
        return 1 - self._by_pair(errors) / variance if (variance := self._variance(errors)) else 0

    def _by_subjects(self, threshold: float) -> Any:
        """The false matches of each two subjects, as a sparse symmetric matrix."""
        start = np.searchsorted(self.best.scores, np.float64(threshold), "right")
        return symmetric_counts(
            self.best.subjects[start:], self.best.other_subjects[start:], len(self.pairs.per_subject)
        )

    def _counted(self, threshold: float) -> tuple[int, float]:
        """The false matches and their variance, which is never below that of independent pairs."""
        by_subjects = self._by_subjects(threshold)
        errors = round(by_subjects.sum() / 2)
        return errors, max(self._variance(by_subjects), errors * (1 - errors / self.pairs.total))

    def _variance(self, errors: Any) -> float:
        by_subject, by_pair = self._residuals(errors), self._by_pair(errors)
        # Each pair of subjects is in two subjects' totals, and so is counted twice in their squares.
        return max(float(by_subject @ by_subject) - by_pair, by_pair, 0)

    def _residuals(self, errors: Any) -> Floats:
        return np.asarray(errors.sum(axis=1) - errors.sum() / 2 / self.pairs.total * self.pairs.per_subject)

    def _by_pair(self, errors: Any) -> float:
        rate = errors.sum() / 2 / self.pairs.total
        return float(errors.multiply(errors).sum() / 2 - 2 * rate * self.pairs.dot(errors) + rate**2 * self._squares)

    @cached_property
    def _looser(self) -> float:
        depth = min(CLUSTERING_SHOWN_BY, self.pairs.total // 10)
        return float(self.best.scores[-depth - 1]) if len(self.best.scores) > depth else -np.inf

    @cached_property
    def _at_looser(self) -> tuple[int, float]:
        return self._counted(self._looser)

    @cached_property
    def _squares(self) -> float:
        return self.pairs.sum_of_squares

    @cached_property
    def _factor(self) -> float:
        """For few subjects, who give only half as many pairs without a subject in common."""
        per_subject = self.pairs.per_subject
        return small_sample_factor(float(per_subject.sum() ** 2 / (per_subject @ per_subject)) / 2)
