"""One algorithm's thresholds: where they lie in the data."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints
from ..errors import blaming, unknown
from ..lazy import cached_property
from ..shared_settings import Targets
from ..study.pair_selection import without_failures
from ..study.scores import Scores, all_similarities
from ..study.study import Study
from .error_counts import PartitionCounts, count_errors
from .notes import count_notes, cuts_around, failure_notes, support_notes, tie_notes
from .ranked import Ranked


def judged(partitions: Sequence[Scores], targets: Targets) -> list[Scores]:
    """Give the partitions that are measured: not the one that sets the thresholds, unless it is the only one."""
    return [scores for scores in partitions if scores.partition != targets.set_on] or list(partitions)


@dataclass(frozen=True, eq=False)
class Thresholds:
    """An algorithm's thresholds, and its error counts on the partitions that are judged at them."""

    partitions: list[Scores]
    targets: Targets
    values: Floats  # as similarities, one for each target
    counts: PartitionCounts
    subjects: int
    elsewhere: "Thresholds | None"  # where they were set, if on another partition
    notes: tuple[str, ...]

    @classmethod
    def of(cls, study: Study, partitions: Sequence[Scores], targets: Targets, tally: bool = False) -> "Thresholds":
        measured, notes = judged(partitions, targets), []
        if targets.failures == "drop":
            notes += failure_notes(measured)
            measured = list(map(without_failures, measured))
        first = measured[0]
        fixed, tied = first.cuts_for(targets.threshold), cuts_around(first, targets.threshold)
        elsewhere = None
        if targets.set_on in (None, first.partition):
            counts = count_errors(measured, targets.fmr, targets.fnmr, tied.ravel(), tally)
            indices = [*map(counts.total.index_for_fmr, targets.fmr), *map(counts.total.index_for_fnmr, targets.fnmr)]
            values = np.concatenate([counts.total.thresholds[indices], fixed])
            if targets.set_on:
                notes.append(f"The thresholds were set on the partition {targets.set_on}, the same that is measured.")
        else:
            with blaming("set_on"):
                if targets.set_on not in study.partitions:
                    raise unknown("partition", str(targets.set_on), study.partitions)
                setting = study.select(first.algorithm, targets.set_on)[first.algorithm]
            elsewhere = cls.of(study, setting, targets.changed(set_on=None), tally)
            values = elsewhere.values
            counts = count_errors(measured, fixed=np.append(values, tied), tally=tally)
            notes.append(f"The thresholds were set on the partition {targets.set_on}, which no pooled figure includes.")
        notes += support_notes((elsewhere.counts if elsewhere else counts).total, targets)
        notes += [*count_notes(measured, counts.total), *tie_notes(first, targets.threshold, counts.total)]
        return cls(measured, targets, values, counts, len(study.subjects), elsewhere, tuple(notes))

    @property
    def held(self) -> list[str]:
        """What each operating point holds fixed on the judged pairs: the "fmr", the "fnmr" or the "threshold"."""
        return ["threshold" if self.elsewhere else kind for kind, _ in self.targets.requested]

    @cached_property
    def in_own_units(self) -> Floats:
        given, cuts = self.targets.threshold, self.values[: len(self.values) - len(self.targets.threshold)]
        among = all_similarities(self.partitions + (self.elsewhere.partitions if self.elsewhere else []))
        return np.concatenate([self.partitions[0].thresholds_at(cuts, among), given])

    @property
    def indices(self) -> Ints:
        """Where each lies among the counts over all partitions."""
        return np.searchsorted(self.counts.total.thresholds, self.values)

    @cached_property
    def mated(self) -> Ranked:
        return Ranked.mated(self.partitions)
