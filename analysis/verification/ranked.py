"""The pairs near a threshold, in the order of their scores."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints
from ..errors import InputError
from ..study.scores import Scores, mated_scores, mated_subjects
from .error_counts import ErrorCounts

MAX_KEPT_PAIRS = 50_000_000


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
    def non_mated_from(cls, partitions: Sequence[Scores], ladder: ErrorCounts, rung: int) -> "Ranked":
        """Those that score at least the rung's threshold."""
        if (kept := ladder.false_matches[rung]) > MAX_KEPT_PAIRS:
            raise InputError(
                f"Intervals at this threshold would hold {kept:,} non-mated pairs, and the limit is "
                f"{MAX_KEPT_PAIRS:,}. Choose a stricter one."
            )
        found = [(scores, scores.non_mated_above(ladder.thresholds[rung])) for scores in partitions]
        columns = [
            (pairs.scores, owner.probes.subjects[pairs.probes], owner.gallery.subjects[pairs.gallery])
            for owner, pairs in found
        ]
        return cls.of(*map(np.concatenate, zip(*columns, strict=True)))
