"""Scores as a list of pairs. Cells that it does not list were not compared."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np
import pandas as pd

from ..arrays import Bools, Floats, Ints, ranges
from ..lazy import cached_property
from .scores import NO_SUBJECT, Candidates, CellCounts, Pairs, Rows, Scores, blocks


class Kind(IntEnum):
    NON_MATED = 0
    MATED = 1
    SELF = 2
    MIRROR = 3
    LEFT_OUT = 4


@dataclass(frozen=True, eq=False)
class PairList(Scores):
    rows: Ints  # per pair: its probe
    columns: Ints  # per pair: its gallery sample
    kinds: Ints
    covariates: pd.DataFrame
    unordered: bool  # all against all: both axes then hold the same samples in the same order

    @property
    def symmetric(self) -> bool:
        return self.unordered

    @cached_property
    def repeats(self) -> int:
        keys = np.sort(self.rows.astype(np.int64) * len(self.gallery) + self.columns)
        return int(np.count_nonzero(keys[1:] == keys[:-1]))

    @cached_property
    def cells(self) -> CellCounts:
        non_mated, mated, self_comparisons, mirrors, left_out = np.bincount(self.kinds, minlength=len(Kind)).tolist()
        unlisted = len(self.probes) * len(self.gallery) - len(self.values) + self.repeats
        unlisted_mirrors = min(mated + non_mated - mirrors, unlisted) if self.symmetric else 0
        return CellCounts(
            mated, non_mated, self_comparisons, mirrors + unlisted_mirrors, unlisted - unlisted_mirrors + left_out
        )

    @cached_property
    def mated(self) -> Pairs:
        lines = np.flatnonzero(self.kinds == Kind.MATED)
        return Pairs(self.rows[lines], self.columns[lines], self.similarities(self.values[lines]), lines)

    @property
    def mated_covariates(self) -> pd.DataFrame:
        return self.covariates.iloc[np.flatnonzero(self.kinds == Kind.MATED)].reset_index(drop=True)

    def non_mated_blocks(self) -> Iterator[Floats]:
        for lines in blocks(len(self.values), 1):
            yield np.where(self.kinds[lines] == Kind.NON_MATED, self.similarities(self.values[lines]), np.nan)

    def locate(self, positions: Ints) -> tuple[Ints, Ints]:
        return self.rows[positions], self.columns[positions]

    def non_mated_at(self, positions: Ints) -> Floats:
        return self.similarities(self.values[positions[self.kinds[positions] == Kind.NON_MATED]])

    @cached_property
    def has_mate(self) -> np.ndarray:
        """For each probe, whether the gallery holds its mate, even one that its list of best candidates missed."""
        if self.all_mated:
            return np.ones(len(self.probes), bool)
        samples = np.bincount(self.gallery.subjects, minlength=self.probes.subjects.max() + 1)[self.probes.subjects]
        twins = self.gallery.positions(self.probes.ids)
        is_own_sample = (twins >= 0) & (self.gallery.subjects[twins] == self.probes.subjects)
        equal_ids_are_mates = (twins[self.mated.probes] == self.mated.gallery).any()
        has_mate: np.ndarray = samples > (0 if equal_ids_are_mates else is_own_sample)
        has_mate[self.mated.probes] = True
        return has_mate

    @cached_property
    def candidates_per_probe(self) -> int:
        return int(np.median(np.diff(self._searches[0])))

    @property
    def is_search(self) -> bool:
        return self.ranked or super().is_search

    @cached_property
    def search_width(self) -> int:
        return int(np.diff(self._searches[0]).max())

    def cells_of(self, probes: Rows) -> Floats:
        starts, columns, scores = self.by_probe
        lengths = starts[1:][probes] - starts[:-1][probes]
        lines, cells = ranges(starts[:-1][probes], lengths), np.full((len(lengths), len(self.gallery)), np.nan)
        cells[np.repeat(np.arange(len(lengths)), lengths), columns[lines]] = scores[lines]
        return cells

    def search(self, probes: Rows) -> Candidates:
        starts, subjects, best = self._searches
        lengths = starts[1:][probes] - starts[:-1][probes]
        shape = (len(lengths), max(int(lengths.max()), 1))
        places = ranges(np.arange(len(lengths)) * shape[1], lengths)
        lines = ranges(starts[:-1][probes], lengths)
        candidates = Candidates(probes, np.full(shape, -np.inf), np.full(shape, NO_SUBJECT))
        candidates.scores.ravel()[places], candidates.subjects.ravel()[places] = best[lines], subjects[lines]
        return candidates

    def take(self, rows: Ints, columns: Ints, lines: Bools | None = None) -> "PairList | None":
        kept = np.isin(self.rows, rows) & np.isin(self.columns, columns)
        if lines is not None:
            kept &= lines
        if not kept.any():
            return None
        if lines is not None and not lines.all() and not self.symmetric:
            rows, columns = np.unique(self.rows[kept]), np.unique(self.columns[kept])
        return replace(
            self,
            probes=self.probes.take(rows),
            gallery=self.gallery.take(columns),
            values=self.values[kept],
            rows=np.searchsorted(rows, self.rows[kept]),
            columns=np.searchsorted(columns, self.columns[kept]),
            kinds=self.kinds[kept],
            covariates=self.covariates[kept].reset_index(drop=True),
        )

    @cached_property
    def _searches(self) -> tuple[Ints, Ints, Floats]:
        return self._best_by(self.gallery.subjects)

    @cached_property
    def by_probe(self) -> tuple[Ints, Ints, Floats]:
        """Where each probe's pairs start, their gallery samples and their scores. Of repeated pairs it has the best."""
        return self._best_by(np.arange(len(self.gallery)))

    def _best_by(self, groups: Ints) -> tuple[Ints, Ints, Floats]:
        """The best score of each probe and group of gallery samples: where each probe starts, groups, scores."""
        lines = self.kinds <= Kind.MATED
        rows, columns, scores = self.rows[lines], self.columns[lines], self.similarities(self.values[lines])
        if self.symmetric:
            rows, columns, scores = np.concatenate([rows, columns]), np.concatenate([columns, rows]), np.tile(scores, 2)
        count = int(groups.max()) + 1
        keys, places = np.unique(rows.astype(np.int64) * count + groups[columns], return_inverse=True)
        best = np.full(len(keys), -np.inf)
        np.maximum.at(best, places, scores)
        return np.searchsorted(keys // count, np.arange(len(self.probes) + 1)), keys % count, best
