"""Exact error counts at a ladder of thresholds, from two passes over the scores and without holding them.

The first pass counts at about a thousand rungs spread over the scores. The second adds a rung at every score between
the two rungs that enclose a wanted threshold or the equal error rate.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints
from ..errors import InputError
from ..study.inspection import no_mated_pairs
from ..study.scores import Scores
from .decisions import allowed_false_matches, check_fmr, equal_error_rate

SAMPLE = 50_000
_TAIL = np.geomspace(1e-5, 0.1, 120)
QUANTILES = np.concatenate([_TAIL, np.linspace(0.1, 0.9, 200), 1 - _TAIL])


@dataclass(frozen=True, eq=False)
class Ladder:
    thresholds: Floats  # rising, from −∞, which rejects only failures, to +∞
    false_matches: Ints
    false_non_matches: Ints
    mated: int
    non_mated: int

    @property
    def fmr(self) -> Floats:
        return self.false_matches / self.non_mated if self.non_mated else np.full(len(self.thresholds), np.nan)

    @property
    def fnmr(self) -> Floats:
        return self.false_non_matches / self.mated if self.mated else np.full(len(self.thresholds), np.nan)

    @property
    def eer(self) -> float:
        return equal_error_rate(self.fmr, self.fnmr)

    def rung_for(self, target_fmr: float) -> int:
        """The lowest threshold that keeps to the target: the (k+1)-th largest non-mated score."""
        return int(np.argmax(self.false_matches <= allowed_false_matches(target_fmr, self.non_mated)))


def climb(partitions: Sequence[Scores], targets: Iterable[float]) -> tuple[Ladder, list[Ladder]]:
    """The ladder over all partitions, exact at the targets, and each partition's on the same thresholds."""
    for target in targets:
        check_fmr(target)
    if not any(scores.cells.mated for scores in partitions):
        raise InputError(no_mated_pairs(partitions[0]))
    if not any(scores.cells.non_mated for scores in partitions):
        raise InputError(
            f"{partitions[0].algorithm} has no non-mated pairs, so no threshold can be set. "
            f"Are all its samples of one subject?"
        )
    mated = [np.sort(scores.mated.scores) for scores in partitions]
    spread = [*mated, *(np.sort(scores.non_mated_sample(SAMPLE)) for scores in partitions)]
    rungs = [found[(QUANTILES * len(found)).astype(int)] for found in spread if len(found)]
    coarse = np.unique(np.concatenate([*rungs, np.array([-np.inf, np.inf], np.float32)]))
    at_or_below = [count_at_or_below(scores, coarse) for scores in partitions]
    total, parts = _ladders(partitions, mated, coarse, at_or_below)

    crossings = [int(np.argmax(ladder.fmr <= ladder.fnmr)) for ladder in (total, *parts)]
    tops = sorted({*crossings, *map(total.rung_for, targets)} - {0})
    gaps = [(coarse[top - 1], coarse[top]) for top in tops]
    between = [_between(scores.non_mated_blocks(), gaps) for scores in partitions]
    fine = np.unique(np.concatenate([coarse, *between, _between(mated, gaps)]))
    below = np.searchsorted(coarse, fine, side="right") - 1
    at_or_below = [
        counts[below] + np.searchsorted(found, fine, side="right") - np.searchsorted(found, coarse[below], side="right")
        for counts, found in zip(at_or_below, between, strict=True)
    ]
    return _ladders(partitions, mated, fine, at_or_below)


def count_at_or_below(scores: Scores, thresholds: Floats) -> Ints:
    counts = np.zeros(len(thresholds), np.int64)
    for block in scores.non_mated_blocks():
        block.sort()  # which puts NaN last
        counts += np.searchsorted(block, thresholds, side="right")
    return counts


def _between(blocks: Iterable[Floats], gaps: Sequence[tuple[float, float]]) -> Floats:
    found = [block[(block > low) & (block < high)] for block in blocks for low, high in gaps]
    return np.sort(np.concatenate(found)) if found else np.empty(0)


def _ladders(
    partitions: Sequence[Scores], mated: list[Floats], thresholds: Floats, at_or_below: list[Ints]
) -> tuple[Ladder, list[Ladder]]:
    parts = [
        Ladder(
            thresholds,
            scores.cells.non_mated - counts,
            np.searchsorted(found, thresholds, side="right"),
            len(found),
            scores.cells.non_mated,
        )
        for scores, found, counts in zip(partitions, mated, at_or_below, strict=True)
    ]
    total = Ladder(
        thresholds,
        np.sum([part.false_matches for part in parts], axis=0),
        np.sum([part.false_non_matches for part in parts], axis=0),
        sum(part.mated for part in parts),
        sum(part.non_mated for part in parts),
    )
    return total, parts
