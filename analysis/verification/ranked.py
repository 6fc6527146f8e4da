"""Pairs in the order of their scores, with their subjects."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints
from ..errors import InputError
from ..intervals import PairedDifference, RateEstimate
from ..study.scores import Pairs, Scores, mated_scores, mated_subjects
from .error_counts import ErrorCounts

MAX_KEPT_PAIRS = 50_000_000


def non_mated_above(partitions: Sequence[Scores], counts: ErrorCounts, cut: float, equal: int = 0) -> list[Pairs]:
    """Give each partition's non-mated pairs above a cut, which is one of the counts' thresholds.

    Of those that are `equal` to it there are at most about so many, spread over the scores.
    """
    if (kept := counts.false_matches[np.searchsorted(counts.thresholds, cut)]) > MAX_KEPT_PAIRS:
        raise InputError(
            f"This threshold gives {kept:,} false matches, and the limit for intervals and groups is "
            f"{MAX_KEPT_PAIRS:,}. Choose a stricter one."
        )
    share = equal / sum(scores.values.size for scores in partitions)
    return [scores.non_mated_above(cut, share) for scores in partitions]


@dataclass(frozen=True, eq=False)
class Ranked:
    """Pairs by rising score, with their subjects."""

    scores: Floats
    subjects: Ints
    other_subjects: Ints

    @classmethod
    def of(cls, scores: Floats, subjects: Ints, other_subjects: Ints | None = None) -> "Ranked":
        order = np.argsort(scores)
        return cls(scores[order], subjects[order], (subjects if other_subjects is None else other_subjects)[order])

    @classmethod
    def mated(cls, partitions: Sequence[Scores]) -> "Ranked":
        return cls.of(mated_scores(partitions), mated_subjects(partitions))

    @classmethod
    def of_pairs(cls, partitions: Sequence[Scores], chosen: Sequence[Pairs]) -> "Ranked":
        """From some pairs of each partition."""
        columns = [
            (pairs.scores, scores.probes.subjects[pairs.probes], scores.gallery.subjects[pairs.gallery])
            for scores, pairs in zip(partitions, chosen, strict=True)
        ]
        return cls.of(*map(np.concatenate, zip(*columns, strict=True)))

    def by_subject(self, threshold: float, subjects: int = 0) -> tuple[Ints, Ints]:
        """Count each subject's pairs that are rejected at a threshold, and all its pairs."""
        pairs = np.bincount(self.subjects, minlength=subjects)
        rejected = self.subjects[: np.searchsorted(self.scores, np.float64(threshold), "right")]
        return np.bincount(rejected, minlength=len(pairs)), pairs

    def rejected(self, threshold: float) -> RateEstimate:
        """Give the share that is rejected at a fixed threshold."""
        return RateEstimate.of_subjects(*self.by_subject(threshold))

    def rejected_less(self, other: "Ranked", thresholds: Sequence[float], subjects: int) -> PairedDifference:
        """Give that share less another algorithm's, which may have each pair in both directions and so more of them."""
        errors, pairs = self.by_subject(thresholds[0], subjects)
        other_errors, other_pairs = other.by_subject(thresholds[1], subjects)
        return PairedDifference.of_subjects(errors, other_errors * (pairs.sum() / max(other_pairs.sum(), 1)), pairs)

    def rejected_in_resamples(self, thresholds: Floats, draws: Floats) -> Floats:
        """Give the share that is rejected, for thresholds × resamples. NaN where a resample has no pairs."""
        from scipy.sparse import csr_array

        ends = np.searchsorted(self.scores, thresholds, "right")
        cuts, places = np.unique(np.append(ends, len(self.scores)), return_inverse=True)
        # Single precision saves a copy of the draws, and counts exactly up to 2²⁴.
        ones = np.ones(len(self.scores), np.float32 if len(self.scores) < 2**21 else float)
        runs = csr_array((ones, self.subjects, np.append(0, cuts)), shape=(len(cuts), len(draws)))
        running = np.cumsum(runs @ draws, axis=0, dtype=float)
        rejected = np.take_along_axis(running, places[:-1].reshape(ends.shape), axis=0)
        return np.where(np.isnan(thresholds) | (running[-1] == 0), np.nan, rejected / np.maximum(running[-1], 1))
