"""The pairs of one group, from which its error rates at any strict threshold follow."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Floats
from ..intervals import RateEstimate
from ..lazy import cached_property
from ..study.pair_counts import PairCounts
from ..study.pair_selection import PairSelection
from ..study.scores import Pairs, Scores
from ..verification.false_matches import CLUSTERING_SHOWN_BY, FalseMatches, looser_cut
from ..verification.ranked import Ranked, non_mated_above
from ..verification.thresholds import Thresholds

DEEPEST = 20_000  # of the best non-mated pairs, to show how a small group's false matches cluster


@dataclass(frozen=True, eq=False)
class GroupPairs:
    """A group's pairs of both kinds. A `measure` is "fnmr" or "fmr"."""

    mated: Ranked
    false_matches: FalseMatches

    def estimate(self, measure: str, threshold: float) -> RateEstimate:
        return self.mated.rejected(threshold) if measure == "fnmr" else self.false_matches.estimate(threshold)

    def subjects(self, measure: str) -> int:
        """Count the subjects that have pairs for this rate."""
        return (
            int(np.count_nonzero(np.bincount(self.mated.subjects)))
            if measure == "fnmr"
            else self.false_matches.subjects
        )

    def residuals(self, threshold: float) -> Floats:
        """Give each subject's false non-matches, less those that it would have at the group's rate."""
        errors, pairs = self.mated.by_subject(threshold, len(self.false_matches.pairs.per_subject))
        return np.asarray(errors - errors.sum() / max(pairs.sum(), 1) * pairs)

    def covariance(self, other: "GroupPairs", measure: str, threshold: float) -> float:
        """Give that of its errors with those among other pairs, through the subjects that have pairs in both."""
        if measure == "fnmr":
            return float(self.residuals(threshold) @ other.residuals(threshold))
        return self.false_matches.covariance(other.false_matches, threshold)


@dataclass(frozen=True, eq=False)
class PairPool:
    """An algorithm's mated pairs and its best non-mated ones, which the groups share out."""

    partitions: Sequence[Scores]
    best: list[Pairs]  # of each partition
    subjects: int

    @classmethod
    def of(cls, thresholds: Thresholds, most_lenient: float, groups: int) -> "PairPool":
        """`most_lenient` is the lowest threshold that will be asked about."""
        partitions, counts = thresholds.partitions, thresholds.counts.total
        cut = looser_cut(counts, most_lenient, min(CLUSTERING_SHOWN_BY * groups**2, DEEPEST))
        return cls(partitions, non_mated_above(partitions, counts, cut), thresholds.subjects)

    @cached_property
    def whole(self) -> GroupPairs:
        return self.within(list(map(PairSelection.whole, self.partitions)))

    def within(self, parts: Sequence[PairSelection]) -> GroupPairs:
        """Give the pairs that a selection of each partition holds."""
        return self._chosen(parts, PairCounts.of(parts, self.subjects), are_held=True)

    def outside(self, parts: Sequence[PairSelection]) -> GroupPairs:
        """Give all other pairs."""
        counts = summed([self.whole.false_matches.pairs, PairCounts.of(parts, self.subjects)], [1, -1])
        return self._chosen(parts, counts, are_held=False)

    def _chosen(self, parts: Sequence[PairSelection], counts: PairCounts, are_held: bool) -> GroupPairs:
        mated, best = (
            self.ranked(pairs, [part.holds(own) == are_held for part, own in zip(parts, pairs, strict=True)])
            for pairs in ([scores.mated for scores in self.partitions], self.best)
        )
        return GroupPairs(mated, FalseMatches(counts, best))

    def ranked(self, pairs: Sequence[Pairs], masks: Sequence[Bools]) -> Ranked:
        """Give those of each partition's pairs that its mask marks."""
        kept = [
            Pairs(own.probes[mask], own.gallery[mask], own.scores[mask]) for own, mask in zip(pairs, masks, strict=True)
        ]
        return Ranked.of_pairs(self.partitions, kept)


def summed(counts: list[PairCounts], signs: list[int]) -> PairCounts:
    """Add some counts of pairs, or take them off."""
    signed = list(zip(signs, counts, strict=True))
    left, right = np.vstack([sign * own.left for sign, own in signed]), np.vstack([own.right for own in counts])
    return PairCounts(left, right, sum(sign * own.listed for sign, own in signed))
