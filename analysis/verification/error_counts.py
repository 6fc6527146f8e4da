"""Exact error counts at many thresholds, from two passes over the scores and without holding them.

The first pass counts at about a thousand cuts spread over the scores. The second adds a cut at every score between
the two that enclose a wanted threshold or the equal error rate. For a good matcher those all lie among the best
scores, which the first pass has kept, and the second reads only these.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from ..arrays import Floats, Ints
from ..errors import InputError
from ..study.scores import Scores, no_mated_pairs
from .decisions import allowed_errors, equal_error_rate
from .separation import Tally

SAMPLE = 50_000
KEPT_SHARE, MAX_KEPT = 0.05, 4_000_000
_TAIL = np.geomspace(1e-5, 0.1, 120)
QUANTILES = np.concatenate([_TAIL, np.linspace(0.1, 0.9, 200), 1 - _TAIL])


@dataclass(frozen=True, eq=False)
class ErrorCounts:
    """The false matches and the false non-matches at each of some thresholds."""

    thresholds: Floats  # rising, from −∞, which rejects only failures, to +∞
    false_matches: Ints
    false_non_matches: Ints
    mated: int
    non_mated: int

    @classmethod
    def of(cls, mated: Floats, non_mated: Floats, more: Floats) -> "ErrorCounts":
        """From sorted scores that fit in memory, with a cut at each and at some `more`."""
        cuts = np.unique(np.concatenate([mated, non_mated, more, [-np.inf, np.inf]]))
        passed, rejected = (
            len(non_mated) - np.searchsorted(non_mated, cuts, "right"),
            np.searchsorted(mated, cuts, "right"),
        )
        return cls(cuts, passed, rejected, len(mated), len(non_mated))

    @property
    def fmr(self) -> Floats:
        return self.false_matches / self.non_mated if self.non_mated else np.full(len(self.thresholds), np.nan)

    @property
    def fnmr(self) -> Floats:
        return self.false_non_matches / self.mated if self.mated else np.full(len(self.thresholds), np.nan)

    @property
    def eer(self) -> float:
        return equal_error_rate(self.fmr, self.fnmr)

    @property
    def crossing(self) -> int:
        """The first cut at which the FNMR has reached the FMR."""
        return int(np.argmax(self.fmr <= self.fnmr))

    @property
    def known_within(self) -> int:
        """About the most false matches that lie between two of the highest cuts, unless scores tie."""
        return self.non_mated // 2_000

    def false_matches_at(self, cuts: Floats) -> Floats:
        """Give the false matches at any cuts, on the line between the thresholds around each."""
        is_finite = np.isfinite(self.thresholds) | (len(self.thresholds) < 3)
        return np.asarray(np.interp(cuts, self.thresholds[is_finite], self.false_matches[is_finite]))

    def index_for_fmr(self, target_fmr: float) -> int:
        """The lowest threshold that keeps to the target: the (k+1)-th largest non-mated score."""
        return int(np.argmax(self.false_matches <= allowed_errors(target_fmr, self.non_mated)))

    def index_for_fnmr(self, target: float) -> int:
        """The highest that keeps to the target, or the lowest of all where failures alone exceed it."""
        index = max(int(np.argmax(self.false_non_matches > allowed_errors(target, self.mated))) - 1, 0)
        # A cut at a fixed threshold may stand above the score that gives the same errors.
        is_same = (self.false_matches == self.false_matches[index]) & (
            self.false_non_matches == self.false_non_matches[index]
        )
        return int(np.argmax(is_same))


@dataclass(frozen=True, eq=False)
class PartitionCounts:
    """An algorithm's error counts over its partitions, and within each."""

    total: ErrorCounts  # over all partitions
    parts: list[ErrorCounts]  # each has the total's cuts too
    coarse: Floats  # the cuts of the first pass
    tallies: list[Tally]


def count_errors(
    partitions: Sequence[Scores],
    fmr: Iterable[float] = (),
    fnmr: Iterable[float] = (),
    fixed: Floats | None = None,
    tally: bool = False,
) -> PartitionCounts:
    """Count the errors at the thresholds of the target rates, at each `fixed` one, and at many between."""
    if not any(scores.cells.mated for scores in partitions):
        raise InputError(no_mated_pairs(partitions[0]))
    if not any(scores.cells.non_mated for scores in partitions):
        raise InputError(
            f"{partitions[0].algorithm} has no non-mated pairs, so no threshold can be set. "
            "Are all its samples of one subject?"
        )
    mated = [np.sort(scores.mated.scores) for scores in partitions]
    sample = np.concatenate([scores.non_mated_sample(SAMPLE // len(partitions) + 1) for scores in partitions])
    cuts = [np.array([-np.inf, np.inf], np.float32)]
    for values in (np.concatenate(mated), sample):
        if len(values):
            cuts.append(np.sort(values)[(QUANTILES * len(values)).astype(int)])
    if fixed is not None and len(fixed):
        cuts.append(fixed)
    coarse = np.unique(np.concatenate(cuts))
    tallies = [Tally(np.concatenate(mated)) for _ in partitions] if tally else []
    share = min(KEPT_SHARE, MAX_KEPT / sum(scores.values.size for scores in partitions))
    counters = [
        _Counter.of(scores, mated[place], coarse, tallies[place : place + 1], share)
        for place, scores in enumerate(partitions)
    ]
    rough = _sum([counter.at(coarse) for counter in counters])

    gaps = {rough.crossing, *map(rough.index_for_fmr, fmr)}
    for target in fnmr:
        gaps.update(_gaps_near(rough, target))
    for counter in counters:
        counter.collect(gaps | {counter.at(coarse).crossing})
    fine = np.union1d(coarse, _between((counter.own_cuts for counter in counters), coarse, gaps))
    parts = [counter.at(np.union1d(fine, counter.own_cuts)) for counter in counters]
    return PartitionCounts(_sum([counter.at(fine) for counter in counters]), parts, coarse, tallies)


@dataclass(eq=False)
class _Best:
    """A share of each sorted block, which together hold every score above the floor."""

    share: float
    blocks: list[Floats] = field(default_factory=list)
    floor: float = -np.inf

    def add(self, block: Floats) -> None:
        if size := int(np.searchsorted(block, block.dtype.type(np.inf), "right")):
            self.blocks.append(block[size - 1 - int(self.share * size) : size].copy())
            self.floor = max(self.floor, float(self.blocks[-1][0]))


@dataclass(eq=False)
class _Counter:
    """One partition's counts at the coarse cuts, and its scores in some of the gaps between them."""

    scores: Scores
    mated: Floats
    coarse: Floats
    at_or_below: Ints
    best: _Best
    between: Floats = field(default_factory=lambda: np.empty(0))
    own_cuts: Floats = field(default_factory=lambda: np.empty(0))

    @classmethod
    def of(cls, scores: Scores, mated: Floats, coarse: Floats, tallies: list[Tally], kept_share: float) -> "_Counter":
        best = _Best(kept_share)
        return cls(scores, mated, coarse, count_at_or_below(scores, coarse, best, *tallies), best)

    def collect(self, gaps: set[int]) -> None:
        is_kept = all(float(self.coarse[gap - 1]) >= self.best.floor for gap in gaps if gap)
        self.between = _between(self.best.blocks if is_kept else self.scores.non_mated_blocks(), self.coarse, gaps)
        self.own_cuts = np.concatenate([self.between, _between([self.mated], self.coarse, gaps)])

    def at(self, thresholds: Floats) -> ErrorCounts:
        """Each threshold must be a coarse cut, or lie in a gap that was collected."""
        below = np.searchsorted(self.coarse, thresholds, side="right") - 1
        in_gap = np.searchsorted(self.between, thresholds, "right") - np.searchsorted(
            self.between, self.coarse[below], "right"
        )
        non_mated = self.scores.cells.non_mated
        rejected = np.searchsorted(self.mated, thresholds, side="right")
        return ErrorCounts(
            thresholds, non_mated - self.at_or_below[below] - in_gap, rejected, len(self.mated), non_mated
        )


def count_at_or_below(scores: Scores, thresholds: Floats, *collectors: Tally | _Best) -> Ints:
    """Count the non-mated scores at or below each threshold, and hand each sorted block to the collectors."""
    counts = np.zeros(len(thresholds), np.int64)
    for block in scores.non_mated_blocks():
        block.sort()  # which puts NaN last
        counts += np.searchsorted(block, thresholds, side="right")
        for collector in collectors:
            collector.add(block)
    return counts


def _gaps_near(counts: ErrorCounts, fnmr: float) -> range:
    """From the cut that keeps to the target up to the first that does not."""
    return range(
        counts.index_for_fnmr(fnmr), int(np.argmax(counts.false_non_matches > allowed_errors(fnmr, counts.mated))) + 1
    )


def _between(blocks: Iterable[Floats], cuts: Floats, gaps: set[int]) -> Floats:
    """The scores that lie strictly between each gap's cut and the one below it."""
    inside = [block[(block > cuts[gap - 1]) & (block < cuts[gap])] for block in blocks for gap in gaps if gap]
    return np.sort(np.concatenate(inside)) if inside else np.empty(0)


def _sum(parts: list[ErrorCounts]) -> ErrorCounts:
    return ErrorCounts(
        parts[0].thresholds,
        np.sum([part.false_matches for part in parts], axis=0),
        np.sum([part.false_non_matches for part in parts], axis=0),
        sum(part.mated for part in parts),
        sum(part.non_mated for part in parts),
    )
