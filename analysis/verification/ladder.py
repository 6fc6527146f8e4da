"""Exact error counts at a ladder of thresholds, from two passes over the scores and without holding them.

The first pass counts at about a thousand rungs spread over the scores. The second adds a rung at every score between
the two rungs that enclose a wanted threshold or the equal error rate. For a good matcher those all lie among the best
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
class Ladder:
    thresholds: Floats  # rising, from −∞, which rejects only failures, to +∞
    false_matches: Ints
    false_non_matches: Ints
    mated: int
    non_mated: int

    @classmethod
    def of(cls, mated: Floats, non_mated: Floats, more: Floats) -> "Ladder":
        """From sorted scores that fit in memory, with a rung at each and at some `more`."""
        rungs = np.unique(np.concatenate([mated, non_mated, more, [-np.inf, np.inf]]))
        passed, rejected = (
            len(non_mated) - np.searchsorted(non_mated, rungs, "right"),
            np.searchsorted(mated, rungs, "right"),
        )
        return cls(rungs, passed, rejected, len(mated), len(non_mated))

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
        """The first rung at which the FNMR has reached the FMR."""
        return int(np.argmax(self.fmr <= self.fnmr))

    def rung_for(self, target_fmr: float) -> int:
        """The lowest threshold that keeps to the target: the (k+1)-th largest non-mated score."""
        return int(np.argmax(self.false_matches <= allowed_errors(target_fmr, self.non_mated)))

    def rung_for_fnmr(self, target: float) -> int:
        """The highest that keeps to the target, or the lowest of all where failures alone exceed it."""
        rung = max(int(np.argmax(self.false_non_matches > allowed_errors(target, self.mated))) - 1, 0)
        # A rung at a fixed threshold may stand above the score that gives the same errors.
        is_same = (self.false_matches == self.false_matches[rung]) & (
            self.false_non_matches == self.false_non_matches[rung]
        )
        return int(np.argmax(is_same))


@dataclass(frozen=True, eq=False)
class Climb:
    total: Ladder  # over all partitions
    parts: list[Ladder]  # each has the total's rungs too
    coarse: Floats  # the rungs of the first pass
    tallies: list[Tally]


def climb(
    partitions: Sequence[Scores],
    fmr: Iterable[float] = (),
    fnmr: Iterable[float] = (),
    fixed: Floats | None = None,
    tally: bool = False,
) -> Climb:
    """Exact at the target rates, and with a rung at each `fixed` threshold."""
    if not any(scores.cells.mated for scores in partitions):
        raise InputError(no_mated_pairs(partitions[0]))
    if not any(scores.cells.non_mated for scores in partitions):
        raise InputError(
            f"{partitions[0].algorithm} has no non-mated pairs, so no threshold can be set. "
            "Are all its samples of one subject?"
        )
    mated = [np.sort(scores.mated.scores) for scores in partitions]
    sample = np.concatenate([scores.non_mated_sample(SAMPLE // len(partitions) + 1) for scores in partitions])
    rungs = [
        np.sort(found)[(QUANTILES * len(found)).astype(int)] for found in (np.concatenate(mated), sample) if len(found)
    ]
    given = [] if fixed is None or not len(fixed) else [fixed]
    coarse = np.unique(np.concatenate([*rungs, *given, np.array([-np.inf, np.inf], np.float32)]))
    tallies = [Tally(np.concatenate(mated)) for _ in partitions if tally]
    share = min(KEPT_SHARE, MAX_KEPT / sum(scores.values.size for scores in partitions))
    counts = [
        _Counts.of(scores, found, coarse, tallies[place] if tally else None, share)
        for place, (scores, found) in enumerate(zip(partitions, mated, strict=True))
    ]
    rough = _sum([found.ladder(coarse) for found in counts])

    shared = {rough.crossing, *map(rough.rung_for, fmr), *(gap for target in fnmr for gap in _gaps_near(rough, target))}
    for found in counts:
        found.collect(shared | {found.ladder(coarse).crossing})
    fine = np.unique(np.concatenate([coarse, _between((found.own_rungs for found in counts), coarse, shared)]))
    parts = [found.ladder(np.union1d(fine, found.own_rungs)) for found in counts]
    return Climb(_sum([found.ladder(fine) for found in counts]), parts, coarse, tallies)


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
class _Counts:
    """One partition's counts at the coarse rungs, and its scores in some of the gaps between them."""

    scores: Scores
    mated: Floats
    coarse: Floats
    at_or_below: Ints
    best: _Best
    between: Floats = field(default_factory=lambda: np.empty(0))
    own_rungs: Floats = field(default_factory=lambda: np.empty(0))

    @classmethod
    def of(cls, scores: Scores, mated: Floats, coarse: Floats, tally: Tally | None, kept_share: float) -> "_Counts":
        best = _Best(kept_share)
        return cls(scores, mated, coarse, count_at_or_below(scores, coarse, best, *filter(None, [tally])), best)

    def collect(self, gaps: set[int]) -> None:
        is_kept = all(float(self.coarse[gap - 1]) >= self.best.floor for gap in gaps if gap)
        self.between = _between(self.best.blocks if is_kept else self.scores.non_mated_blocks(), self.coarse, gaps)
        self.own_rungs = np.concatenate([self.between, _between([self.mated], self.coarse, gaps)])

    def ladder(self, thresholds: Floats) -> Ladder:
        """Each threshold must be a coarse rung, or lie in a gap that was collected."""
        below = np.searchsorted(self.coarse, thresholds, side="right") - 1
        in_gap = np.searchsorted(self.between, thresholds, "right") - np.searchsorted(
            self.between, self.coarse[below], "right"
        )
        non_mated = self.scores.cells.non_mated
        rejected = np.searchsorted(self.mated, thresholds, side="right")
        return Ladder(thresholds, non_mated - self.at_or_below[below] - in_gap, rejected, len(self.mated), non_mated)


def count_at_or_below(scores: Scores, thresholds: Floats, *onlookers: Tally | _Best) -> Ints:
    counts = np.zeros(len(thresholds), np.int64)
    for block in scores.non_mated_blocks():
        block.sort()  # which puts NaN last
        counts += np.searchsorted(block, thresholds, side="right")
        for onlooker in onlookers:
            onlooker.add(block)
    return counts


def _gaps_near(ladder: Ladder, fnmr: float) -> range:
    """From the rung that keeps to the target up to the first that does not."""
    return range(
        ladder.rung_for_fnmr(fnmr), int(np.argmax(ladder.false_non_matches > allowed_errors(fnmr, ladder.mated))) + 1
    )


def _between(blocks: Iterable[Floats], rungs: Floats, gaps: set[int]) -> Floats:
    """The scores that lie strictly between each gap's rung and the one below it."""
    found = [block[(block > rungs[gap - 1]) & (block < rungs[gap])] for block in blocks for gap in gaps if gap]
    return np.sort(np.concatenate(found)) if found else np.empty(0)


def _sum(parts: list[Ladder]) -> Ladder:
    return Ladder(
        parts[0].thresholds,
        np.sum([part.false_matches for part in parts], axis=0),
        np.sum([part.false_non_matches for part in parts], axis=0),
        sum(part.mated for part in parts),
        sum(part.non_mated for part in parts),
    )
