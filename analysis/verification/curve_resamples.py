"""Whole error curves in resamples of the subjects, for bands and for the EER's interval.

The best non-mated pairs all take part. Further down, a random share stands for the rest, each four times thinner than
the last, so the work grows only with the logarithm of the number of scores. That adds 1 to 2% of noise to a resample's
FMR.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from ..arrays import Floats, Ints
from ..study.pair_counts import PairCounts
from ..study.pair_selection import PairSelection
from ..study.scores import Scores
from .decisions import equal_error_rate
from .error_counts import ErrorCounts
from .ranked import Ranked
from .thresholds import Thresholds

EXACT_DEPTH, THINNING = 16_000, 4
PAIRS_AT_ONCE = 4_096
BAND_POINTS = 60


@dataclass(frozen=True, eq=False)
class CurveResampler:
    """One partition's counts at some cuts, in resamples of the subjects."""

    cuts: Floats
    mated: Ranked
    pair_counts: PairCounts
    chunks: list[tuple[Ints, Ints, Any]]  # the two subjects of some kept pairs, and a matrix that sums them by cut
    unseen: Floats  # per cut: the share of all pairs that lie just above it, where none of them was kept

    @classmethod
    def of(cls, scores: Scores, counts: ErrorCounts, cuts: Floats, subjects: int) -> "CurveResampler":
        from scipy.sparse import csr_array

        above = counts.false_matches[np.searchsorted(counts.thresholds, cuts)]
        between = -np.diff(above, append=0)
        positions, values = _thinned(scores, cuts, above)
        rows, columns = scores.locate(positions)
        places = np.searchsorted(cuts, values) - 1
        kept = np.bincount(places, minlength=len(cuts))
        chunks = []
        for start in range(0, len(places), PAIRS_AT_ONCE):
            some = slice(start, start + PAIRS_AT_ONCE)
            weights = (between[places[some]] / kept[places[some]]).astype(np.float32)
            sums = csr_array((weights, (places[some], np.arange(len(weights)))), shape=(len(cuts), len(weights)))
            chunks.append((scores.probes.subjects[rows[some]], scores.gallery.subjects[columns[some]], sums))
        pairs = PairCounts.of([PairSelection.whole(scores)], subjects)
        return cls(cuts, Ranked.mated([scores]), pairs, chunks, between * (kept == 0) / max(counts.non_mated, 1))

    def counts(self, draws: Floats) -> Floats:
        """False matches and false non-matches at each cut, each followed by a row with the number of pairs."""
        non_mated = self.pair_counts.in_resamples(draws)
        between = self.unseen[:, None] * non_mated
        for one, other, sums in self.chunks:
            between += sums @ (draws[one] * draws[other])
        pairs = np.bincount(self.mated.subjects)
        mated = pairs[pairs > 0] @ draws[np.flatnonzero(pairs)]
        shares = self.mated.rejected_in_resamples(np.repeat(self.cuts[:, None], draws.shape[1], axis=1), draws)
        accepted = np.minimum(np.cumsum(between[::-1], axis=0)[::-1], non_mated)
        return np.array([np.vstack([accepted, non_mated]), np.vstack([np.nan_to_num(shares) * mated, mated])])


def _thinned(scores: Scores, cuts: Floats, above: Ints) -> tuple[Ints, Floats]:
    """The positions and scores of the pairs that are kept."""
    depths = EXACT_DEPTH * THINNING ** np.arange(16, dtype=np.int64)
    limits = [np.inf, *(cuts[np.argmax(above <= depth)] for depth in depths[: np.searchsorted(depths, above[0]) + 1])]
    random, start, positions, values = np.random.default_rng(0), 0, [], []
    for block in scores.non_mated_blocks():
        for level, (high, low) in enumerate(pairwise(limits)):
            if level:
                places = random.integers(len(block), size=random.binomial(len(block), THINNING**-level))
                places = places[(block[places] > low) & (block[places] <= high)]
            else:
                places = np.flatnonzero(block > low)
            positions.append(start + places)
            values.append(block[places])
        start += len(block)
    return np.concatenate(positions), np.concatenate(values)


def resamplers(thresholds: Thresholds) -> list[CurveResampler]:
    """One for each partition, all at the same cuts."""
    counts = thresholds.counts
    return [
        CurveResampler.of(scores, part, counts.coarse, thresholds.subjects)
        for scores, part in zip(thresholds.partitions, counts.parts, strict=True)
    ]


def pooled_rates(parts: Sequence[Floats]) -> Floats:
    """FMR and FNMR × cuts × resamples, from some partitions' counts. NaN where a resample has no such pairs."""
    counts = np.sum(parts, axis=0)
    return np.asarray(counts[:, :-1] / np.where(counts[:, -1:] > 0, counts[:, -1:], np.nan))


def equal_error_rates(fmr: Floats, fnmr: Floats) -> Floats:
    return np.array([equal_error_rate(*curve) for curve in zip(fmr.T, fnmr.T, strict=True)])


def band_grid(counts: ErrorCounts) -> Floats:
    """False match rates, from the lowest that three errors support."""
    lowest = min(3 / max(counts.non_mated, 1), 0.1)
    return np.concatenate([np.geomspace(lowest, 0.2, BAND_POINTS), np.linspace(0.25, 0.95, 15)])


def along(grid: Floats, x: Floats, y: Floats) -> Floats:
    """For each resample's curve, whose x rises, y at the points of the grid."""
    return np.array([np.interp(grid, *curve) for curve in zip(x.T, y.T, strict=True)]).T
