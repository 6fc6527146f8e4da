"""One algorithm's thresholds: where they lie in the data."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..arrays import Floats
from ..study.narrowing import without_failures
from ..study.scores import Scores
from ..study.study import Study
from .ladder import Climb, climb
from .notes import count_notes, cuts_around, failure_notes, support_notes, tie_notes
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
        fixed, tied = first.cuts_for(targets.thresholds), cuts_around(first, targets.thresholds)
        if targets.set_on is not None:
            setting = study.select(first.algorithm, targets.set_on)[first.algorithm]
            elsewhere = cls.of(study, setting, replace(targets, set_on=None))
            counts = climb(measured, fixed=np.append(elsewhere.values, tied), tally=tally)
            notes += [
                f"The thresholds were set on the partition {targets.set_on}.",
                *support_notes(elsewhere.counts.total, targets),
                *tie_notes(first, targets.thresholds, counts.total),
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
        counts = climb(measured, targets.fmr, targets.fnmr, tied.ravel(), tally)
        rungs = [*map(counts.total.rung_for, targets.fmr), *map(counts.total.rung_for_fnmr, targets.fnmr)]
        values = np.concatenate([counts.total.thresholds[rungs], fixed])
        notes += [*support_notes(counts.total, targets), *count_notes(measured, counts.total)]
        notes += tie_notes(first, targets.thresholds, counts.total)
        return cls(measured, targets, values, counts, len(study.subjects), None, tuple(notes))

    @property
    def in_own_units(self) -> Floats:
        given = self.targets.thresholds
        return np.concatenate([self.partitions[0].thresholds_at(self.values[: len(self.values) - len(given)]), given])

    @cached_property
    def mated(self) -> Ranked:
        return Ranked.mated(self.partitions)


def equivalent_fmr(study: Study, partitions: Sequence[Scores], targets: Targets) -> float:
    """For an analysis that takes only a target FMR: the one that gives it the same false matches."""
    if targets == Targets(targets.fmr or (0,)):
        return targets.fmr[0]
    found, pairs = Thresholds.of(study, partitions, targets), sum(scores.cells.non_mated for scores in partitions)
    false_matches = found.counts.total.false_matches[np.searchsorted(found.counts.total.thresholds, found.values[0])]
    return float(f"{min(false_matches + 0.5, pairs - 0.5) / pairs:.7g}")
