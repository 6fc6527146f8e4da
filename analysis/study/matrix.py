"""Scores as a dense matrix with a row for each probe. It may be a memory map, and is only ever read in blocks."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Bools, Floats, Ints, ranges
from ..lazy import cached_property
from .mapped import before_reading, cells_at, scratch_array
from .scores import Candidates, CellCounts, Pairs, Rows, Scores, blocks
from .symmetry import Symmetry


@dataclass(frozen=True, eq=False)
class Matrix(Scores):
    symmetry: Symmetry
    self_rows: Ints  # per column: the row of the same sample, or -1
    compared: Bools | None = None  # where a mask leaves cells out

    @property
    def symmetric(self) -> bool:
        return self.symmetry is not Symmetry.NONE

    @cached_property
    def cells(self) -> CellCounts:
        self_comparisons = int(np.count_nonzero(self.self_rows >= 0))
        mirrors = len(self.probes) * (len(self.probes) - 1) // 2 if self.symmetric else 0
        mated = len(self.mated.scores)
        rest = self.values.size - mated - self_comparisons - mirrors
        non_mated = (
            rest if self.compared is None else sum(int((~np.isnan(block)).sum()) for block in self.non_mated_blocks())
        )
        return CellCounts(mated, non_mated, self_comparisons, mirrors, rest - non_mated)

    @cached_property
    def mated(self) -> Pairs:
        rows, columns = self._same_subject
        counts = self._counts(rows, columns)
        return Pairs(rows[counts], columns[counts], self._at(rows[counts], columns[counts]))

    def non_mated_blocks(self) -> Iterator[Floats]:
        rows, columns = self._same_subject
        for probes in blocks(*self.values.shape):
            block = self._rows(probes)
            within = slice(*np.searchsorted(rows, [probes.start, probes.stop]))
            block[rows[within] - probes.start, columns[within]] = np.nan
            if self.symmetric:
                block[self._twin_rows < np.arange(probes.start, probes.stop)[:, None]] = np.nan
            if self.compared is not None:
                block[~self.compared[probes]] = np.nan
            yield block.ravel()

    def locate(self, positions: Ints) -> tuple[Ints, Ints]:
        return np.divmod(positions, len(self.gallery))

    def non_mated_at(self, positions: Ints) -> Floats:
        rows, columns = self.locate(positions)
        keep = (self.probes.subjects[rows] != self.gallery.subjects[columns]) & self._counts(rows, columns)
        return self._at(rows[keep], columns[keep])

    @property
    def candidates_per_probe(self) -> int:
        return len(self.gallery_subjects)

    def take(self, rows: Ints, columns: Ints, lines: Bools | None = None) -> "Matrix":
        probes, gallery = self.probes.take(rows), self.gallery.take(columns)
        kept = (
            self.in_own_units(self._rows(rows[block]).take(columns, axis=1))
            for block in blocks(len(rows), len(self.gallery))
        )
        dtype = np.result_type(self.values.dtype, np.float32)
        values = scratch_array(f"A part of {self.label}", (len(rows), len(columns)), dtype, kept)
        new_rows = np.full(len(self.probes) + 1, -1)
        new_rows[rows] = np.arange(len(rows))
        self_rows = new_rows[self.self_rows[columns]]
        symmetry = self.symmetry if set(probes.ids) == set(gallery.ids) else Symmetry.NONE
        compared = None if self.compared is None else self.compared[np.ix_(rows, columns)]
        return replace(
            self,
            probes=probes,
            gallery=gallery,
            values=values,
            symmetry=symmetry,
            self_rows=self_rows,
            compared=compared,
        )

    def cells_of(self, probes: Rows) -> Floats:
        return self._without_selves(probes, np.nan)

    def search(self, probes: Rows) -> Candidates:
        block = self._without_selves(probes, -np.inf)
        for left, right in self._knockout_rounds:
            block = np.maximum(block.take(left, axis=1), block.take(right, axis=1))
        subjects = self.gallery_subjects if self._knockout_rounds else self.gallery.subjects
        return Candidates(probes, block, np.broadcast_to(subjects, block.shape))

    @cached_property
    def _knockout_rounds(self) -> list[tuple[Ints, Ints]]:
        """Rounds of paired columns whose maxima leave each subject's best, several times faster than `reduceat`."""
        columns, subjects, rounds = self._by_subject, self.gallery.subjects[self._by_subject], []
        while len(subjects) > len(self.gallery_subjects):
            left = np.flatnonzero((np.arange(len(subjects)) - np.searchsorted(subjects, subjects)) % 2 == 0)
            right = np.minimum(left + 1, np.searchsorted(subjects, subjects[left], "right") - 1)
            rounds.append((columns[left], columns[right]))
            columns, subjects = np.arange(len(left)), subjects[left]
        return rounds

    @cached_property
    def _by_subject(self) -> Ints:
        return np.argsort(self.gallery.subjects, kind="stable")

    @cached_property
    def _same_subject(self) -> tuple[Ints, Ints]:
        """The cells of one subject, by row, found by a join and not by a mask over the matrix."""
        subjects = self.gallery.subjects[self._by_subject]
        starts = np.searchsorted(subjects, self.probes.subjects)
        lengths = np.searchsorted(subjects, self.probes.subjects, side="right") - starts
        return np.repeat(np.arange(len(starts)), lengths), self._by_subject[ranges(starts, lengths)]

    @cached_property
    def _twin_rows(self) -> Ints:
        """Per column of a symmetric matrix: the row that mirrors it."""
        return self.self_rows if self.symmetry is Symmetry.MIRRORED else np.arange(len(self.gallery))

    def _counts(self, rows: Ints, columns: Ints) -> Bools:
        """Whether each cell counts: it is neither a self-comparison, nor a mirror, nor left out."""
        counts: Bools = self.self_rows[columns] != rows
        if self.compared is not None:
            counts &= self.compared[rows, columns]
        return counts & (self._twin_rows[columns] >= rows) if self.symmetric else counts

    def _at(self, rows: Ints, columns: Ints) -> Floats:
        values = self.values.T if self.symmetry is Symmetry.LOWER else self.values
        return self.similarities(cells_at(values, rows, columns))

    def _without_selves(self, probes: Rows, blank: float) -> Floats:
        block, columns = self._rows(probes), self._self_columns[probes]
        block[columns >= 0, columns[columns >= 0]] = blank
        if self.compared is not None:
            block[~self.compared[probes]] = blank
        return block

    @cached_property
    def _self_columns(self) -> Ints:
        columns = np.full(len(self.probes), -1)
        columns[self.self_rows[self.self_rows >= 0]] = np.flatnonzero(self.self_rows >= 0)
        return columns

    def _rows(self, probes: Rows) -> Floats:
        before_reading(self.values)
        if self.symmetry not in (Symmetry.UPPER, Symmetry.LOWER):
            return self.similarities(self.values[probes])
        upper = self.values.T if self.symmetry is Symmetry.LOWER else self.values
        filled = np.arange(len(self.gallery)) >= np.arange(len(self.probes))[probes, None]
        return self.similarities(np.where(filled, upper[probes], upper.T[probes]))
