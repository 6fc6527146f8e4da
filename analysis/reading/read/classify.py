"""Sorting each cell of a source into mated, non-mated, a self-comparison or a mirror."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ...arrays import Bools, Ints
from ...errors import InputError
from ...lazy import cached_property
from ...study.matrix import Matrix
from ...study.pair_list import Kind, PairList
from ...study.scores import Axis, Scores, blocks
from ...study.symmetry import Symmetry, find_symmetry, mirror_each_other
from ..spec import ScoreFile
from .sources import Lines, Source

# Probes against a separate gallery fill little over half of all pairs, and matchers often omit the pairs that failed.
NEARLY_ALL = 0.85


@dataclass(frozen=True, eq=False)
class Cells:
    """A source whose subjects are known, and how its two sides relate."""

    source: Source
    probes: Axis
    gallery: Axis
    has_subjects: bool  # False where each id stands for a subject of its own, for want of any other

    @cached_property
    def twins(self) -> Ints:
        """For each gallery sample the probe with its id, or -1.

        If one id has two subjects, or is non-mated with itself, each side has its own numbering and there are none.
        """
        twins, lines = self.probes.positions(self.gallery.ids), self.source.lines
        is_own_numbering = ((twins >= 0) & (self.probes.subjects[twins] != self.gallery.subjects)).any()
        if (twins >= 0).any() and lines and lines.mated is not None and self.source.truth is None:
            is_own_numbering |= (~lines.mated & (twins[lines.columns] == lines.rows)).any()
        return np.full(len(twins), -1) if is_own_numbering else twins

    @cached_property
    def symmetry(self) -> Symmetry:
        """Whether a matrix has each pair twice, or in one triangle."""
        return find_symmetry(self.source.values, self.twins)

    @cached_property
    def merged_columns(self) -> Ints:
        """Each line's gallery sample, in one numbering with the probes."""
        assert self.source.lines
        is_new = self.twins < 0
        return np.where(is_new, len(self.probes) + np.cumsum(is_new) - 1, self.twins)[self.source.lines.columns]

    @cached_property
    def mirrors(self) -> Ints | None:
        """The lines that are the second copy of a pair.

        None unless the list holds nearly every pair of its samples: once, or both ways with one score.
        """
        assert self.source.lines
        rows, columns, values = self.source.lines.rows, self.merged_columns, self.source.values
        samples, others = len(self.probes) + int((self.twins < 0).sum()), np.flatnonzero(rows != columns)
        wanted = NEARLY_ALL * samples * (samples - 1) / 2
        if samples < 3 or len(others) < wanted or (self.twins < 0).all():
            return None
        keys = (np.minimum(rows, columns).astype(np.int64) * samples + np.maximum(rows, columns))[others]
        distinct, first, pair = np.unique(keys, return_index=True, return_inverse=True)
        originals = others[first][pair]
        is_copy = rows[others] != rows[originals]
        is_mirrored = mirror_each_other(values[others[is_copy]], values[originals[is_copy]])
        return others[is_copy] if len(distinct) >= wanted and is_mirrored else None


def classify(cells: Cells, file: ScoreFile, accept_equal: bool) -> Scores:
    """The scores as a study holds them. Labels must agree with the subjects."""
    source, probes, gallery, twins = cells.source, cells.probes, cells.gallery, cells.twins
    if cells.has_subjects and (wrong := contradiction(source, probes.subjects, gallery.subjects, twins)):
        said = "mated, but its subjects differ" if wrong[2] else "non-mated, but it has one subject"
        raise InputError(
            f"The labels of {source.name} contradict the subjects: '{probes.ids[wrong[0]]}' with "
            f"'{gallery.ids[wrong[1]]}' is labelled {said}. Check both. If a column of labels holds the matcher's own "
            "decisions, leave it out (--label-column '(none)')."
        )
    shared: dict[str, Any] = {"algorithm": source.algorithm, "partition": source.partition, "values": source.values}
    shared |= {"probes": probes, "gallery": gallery, "distance": source.distance, "accept_equal": accept_equal}
    if source.lines:
        return _pair_list(cells, source.lines, shared, file)
    symmetry = cells.symmetry
    if file.diagonal != "self":
        twins = np.full(len(twins), -1)
        symmetry = Symmetry.NONE if symmetry is Symmetry.MIRRORED else symmetry
    return Matrix(**shared, symmetry=symmetry, self_rows=twins, compared=_unordered(source.compared, symmetry, twins))


def contradiction(source: Source, probes: Ints, gallery: Ints, twins: Ints) -> tuple[int, int, bool] | None:
    """The first pair whose label and subjects disagree, and its label. `twins` has each column's own row, or -1."""
    if (lines := source.lines) and lines.mated is not None:
        wrong = lines.mated != (probes[lines.rows] == gallery[lines.columns])
        # True pairs do not list a sample with itself.
        wrong &= (twins[lines.columns] != lines.rows) | (source.truth is None)
        wrong &= True if lines.left_out is None else ~lines.left_out
        first = int(wrong.argmax())
        return (int(lines.rows[first]), int(lines.columns[first]), bool(lines.mated[first])) if wrong[first] else None
    if source.truth is None:
        return None
    rows, columns = source.truth.rows, source.truth.columns
    if len(apart := np.flatnonzero(probes[rows] != gallery[columns])):
        return int(rows[apart[0]]), int(columns[apart[0]]), True
    shared = np.flatnonzero(twins >= 0)
    if len(shared) == len(twins) == len(probes):  # all against all, where a pair has no order
        rows, columns = np.concatenate([rows, twins[columns]]), np.concatenate([columns, np.argsort(twins)[rows]])
    rows, columns = np.concatenate([rows, twins[shared]]), np.concatenate([columns, shared])
    order = np.argsort(rows)
    rows, columns = rows[order], columns[order]
    for block in blocks(len(probes), len(gallery)):
        unexplained: Bools = probes[block, None] == gallery
        within = slice(*np.searchsorted(rows, [block.start, block.stop]))
        unexplained[rows[within] - block.start, columns[within]] = False
        unexplained &= True if source.compared is None else source.compared[block]
        if unexplained.any():
            row, column = np.argwhere(unexplained)[0]
            return block.start + int(row), int(column), False
    return None


def _unordered(compared: Bools | None, symmetry: Symmetry, twins: Ints) -> Bools | None:
    """The cells that a mask keeps, or None for all. A pair that has no order counts if either of its cells is kept."""
    if compared is None or symmetry is Symmetry.NONE:
        return compared
    own = twins if symmetry is Symmetry.MIRRORED else np.arange(len(twins))
    both = compared | compared[np.ix_(own, np.argsort(own))].T
    lacks_only_selves = np.count_nonzero(~both) == np.count_nonzero(~both[own, np.arange(len(own))])
    return None if lacks_only_selves and (twins >= 0).all() else both


def _pair_list(cells: Cells, lines: Lines, shared: dict[str, Any], file: ScoreFile) -> PairList:
    probes, gallery, rows, columns = cells.probes, cells.gallery, lines.rows, lines.columns
    kinds = (probes.subjects[rows] == gallery.subjects[columns] if lines.mated is None else lines.mated).astype(np.int8)
    is_unordered = file.diagonal == "self" and cells.mirrors is not None
    if file.diagonal == "self":
        kinds[rows == cells.merged_columns] = Kind.SELF
    if is_unordered:
        kinds[cells.mirrors], columns = Kind.MIRROR, cells.merged_columns
        shared["probes"] = shared["gallery"] = Axis.union([probes, gallery])
    if lines.left_out is not None:
        kinds[lines.left_out] = Kind.LEFT_OUT
    return PairList(
        **shared,
        rows=rows,
        columns=columns,
        kinds=kinds,
        covariates=lines.covariates,
        unordered=is_unordered,
        has_ids=cells.source.has_ids,
        ranked=lines.ranked,
        all_mated=bool(file.all_mated),
    )
