"""One algorithm's thresholds: where they lie in the data, and where in each resample of the subjects."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..arrays import Floats, Ints
from ..study.narrowing import Part, without_failures
from ..study.pair_counts import PairCounts
from ..study.scores import Scores
from ..study.study import Study
from .decisions import allowed_errors
from .ladder import Climb, climb
from .notes import count_notes, failure_notes, support_notes
from .ranked import Ranked
from .targets import Targets


@dataclass(frozen=True, eq=False)
class Thresholds:
    partitions: list[Scores]  # that are measured
    targets: Targets
    values: Floats  # as similarities, one for each wish
    counts: Climb
    subjects: int
    elsewhere: "Thresholds | None"  # where they were set, if on another partition
    notes: tuple[str, ...]

    @classmethod
    def of(cls, study: Study, partitions: Sequence[Scores], targets: Targets, tally: bool = False) -> "Thresholds":
        notes = failure_notes(partitions) if targets.failures == "drop" else []
        measured = list(map(without_failures, partitions) if targets.failures == "drop" else partitions)
        first = measured[0]
        fixed = np.array(targets.thresholds, float) * (-1 if first.distance else 1)
        if targets.set_on is not None:
            setting = study.select(first.algorithm, targets.set_on)[first.algorithm]
            elsewhere = cls.of(study, setting, replace(targets, set_on=None))
            counts = climb(measured, fixed=elsewhere.values, tally=tally)
            notes += [
                f"The thresholds were set on the partition {targets.set_on}.",
                *support_notes(elsewhere.counts.total, targets),
            ]
            return cls(
                measured,
                targets,
                elsewhere.values,
                counts,
                len(study.subjects),
                elsewhere,
                (*notes, *count_notes(measured, counts.total)),
            )
        counts = climb(measured, targets.fmr, targets.fnmr, fixed, tally)
        rungs = [*map(counts.total.rung_for, targets.fmr), *map(counts.total.rung_for_fnmr, targets.fnmr)]
        values = np.concatenate([counts.total.thresholds[rungs], fixed])
        notes += [*support_notes(counts.total, targets), *count_notes(measured, counts.total)]
        return cls(measured, targets, values, counts, len(study.subjects), None, tuple(notes))

    @property
    def in_own_units(self) -> Floats:
        return self.partitions[0].in_own_units(self.values)

    @cached_property
    def mated(self) -> Ranked:
        return Ranked.mated(self.partitions)

    def in_resamples(self, draws: Floats) -> Floats:
        """Wishes × resamples. A target rate is met anew in each; NaN where one has no pairs to meet it on."""
        if self.elsewhere:
            return self.elsewhere.in_resamples(draws)
        found = np.repeat(self.values[:, None].astype(float), draws.shape[1], axis=1)
        fmr, fnmr = self.targets.fmr, self.targets.fnmr
        totals = self._pair_counts.in_resamples(draws) if fmr else np.zeros(draws.shape[1], int)
        for replicate, own in enumerate(np.ascontiguousarray(draws.T, np.int64)):
            if fmr:
                found[: len(fmr), replicate] = self._for_fmr(own, int(totals[replicate]))
            if fnmr:
                rejected = np.cumsum(own.take(self.mated.subjects))
                first_kept = np.searchsorted(
                    rejected, [allowed_errors(target, int(rejected[-1])) for target in fnmr], "right"
                )
                below = np.nextafter(self.mated.scores.take(first_kept, mode="clip").astype(float), -np.inf)
                found[len(fmr) : len(fmr) + len(fnmr), replicate] = below if rejected[-1] else np.nan
        return found

    def _for_fmr(self, draws: Ints, total: int) -> Floats | float:
        if not total:
            return np.nan
        allowed = [allowed_errors(target, total) for target in self.targets.fmr]
        while True:
            top = self._tops[-1]
            running = np.cumsum((draws.take(top.subjects) * draws.take(top.other_subjects))[::-1])
            if running[-1] > max(allowed):
                return top.scores[::-1][np.searchsorted(running, allowed, side="right")]
            self._tops[-1] = self._top(2 * len(top.scores))

    @cached_property
    def _tops(self) -> list[Ranked]:
        """The best non-mated pairs. A resample that needs more of them replaces this with a longer list."""
        return [self._top(2 * allowed_errors(max(self.targets.fmr), self.counts.total.non_mated) + 100)]

    def _top(self, depth: int) -> Ranked:
        ladder = self.counts.total
        return Ranked.non_mated_from(self.partitions, ladder, max(int(np.argmax(ladder.false_matches < depth)) - 1, 0))

    @cached_property
    def _pair_counts(self) -> PairCounts:
        return PairCounts.of(list(map(Part.whole, self.partitions)), self.subjects)


def equivalent_fmr(study: Study, partitions: Sequence[Scores], targets: Targets) -> float:
    """For an analysis that takes only a target FMR: the one that gives it the same false matches."""
    if targets == Targets(targets.fmr or (0,)):
        return targets.fmr[0]
    found, pairs = Thresholds.of(study, partitions, targets), sum(scores.cells.non_mated for scores in partitions)
    false_matches = found.counts.total.false_matches[np.searchsorted(found.counts.total.thresholds, found.values[0])]
    return float(f"{min(false_matches + 0.5, pairs - 0.5) / pairs:.7g}")
