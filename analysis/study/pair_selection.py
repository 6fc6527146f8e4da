"""Some of an algorithm's pairs: those of a group, those that did not fail, or those that another algorithm has too."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np
import pandas as pd

from ..arrays import Bools, Ints, positions_in
from .matrix import Matrix
from .pair_list import Kind, PairList
from .scores import Pairs, Scores, blocks, pair_key


@dataclass(frozen=True, eq=False)
class PairSelection:
    """Some pairs of an algorithm, as masks of the probes, the gallery samples and a list's lines."""

    scores: Scores
    rows: Bools
    columns: Bools
    lines: Bools | None = None

    @classmethod
    def whole(cls, scores: Scores) -> "PairSelection":
        return cls(scores, np.ones(len(scores.probes), bool), np.ones(len(scores.gallery), bool))

    def holds(self, pairs: Pairs) -> Bools:
        kept: Bools = self.rows[pairs.probes] & self.columns[pairs.gallery]
        return kept if self.lines is None else kept & self.lines[pairs.lines]

    def taken(self) -> Scores | None:
        """Give these pairs as scores of their own, or None if there is none."""
        if not (self.rows.any() and self.columns.any()):
            return None
        return self.scores.take(np.flatnonzero(self.rows), np.flatnonzero(self.columns), self.lines)


def without_failures(scores: Scores) -> Scores:
    if isinstance(scores, PairList):
        return _leaving_out(scores, scores.similarities(scores.values) == -np.inf)
    assert isinstance(scores, Matrix)
    spans = list(blocks(*scores.values.shape))
    if not any(np.isneginf(scores.cells_of(rows)).any() for rows in spans):
        return scores
    return replace(scores, compared=np.concatenate([scores.cells_of(rows) > -np.inf for rows in spans]))


def in_common(inputs: Sequence[Scores]) -> list[Scores] | None:
    """The inputs, each with only the pairs that all have, or None if they share none."""
    unordered = any(scores.symmetric for scores in inputs)
    probes, gallery = (
        reduce(
            pd.Index.intersection, (pd.Index(getattr(scores, side).ids, dtype=object) for scores in inputs)
        ).to_numpy()
        for side in ("probes", "gallery")
    )
    if not len(probes) or not len(gallery):
        return None
    if all(isinstance(scores, Matrix) for scores in inputs):
        return _common_matrices([_on(scores, probes, gallery) for scores in inputs if isinstance(scores, Matrix)])
    samples = pd.unique(np.concatenate([axis.ids for scores in inputs for axis in (scores.probes, scores.gallery)]))

    def keys(scores: Scores, rows: Ints, columns: Ints) -> Ints:
        first = positions_in(samples, scores.probes.ids)[rows]
        second = positions_in(samples, scores.gallery.ids)[columns]
        first, second = pair_key(first, second, unordered)
        return first.astype(np.int64) * len(samples) + second

    def cells(matrix: Matrix, wanted: Ints) -> tuple[Ints, Ints, Ints]:
        """The wanted pairs that a matrix has, with their rows and columns."""
        ends = np.divmod(wanted, len(samples))
        first, second = (np.concatenate(ends), np.concatenate(ends[::-1])) if unordered else ends
        rows, columns = matrix.probes.positions(samples)[first], matrix.gallery.positions(samples)[second]
        has = (rows >= 0) & (columns >= 0)
        if matrix.compared is not None:
            has &= matrix.compared[rows, columns]
        return np.tile(wanted, 2 if unordered else 1)[has], rows[has], columns[has]

    listed = {scores: keys(scores, scores.rows, scores.columns) for scores in inputs if isinstance(scores, PairList)}
    shared = reduce(np.intersect1d, (np.unique(pairs[scores.kinds <= Kind.MATED]) for scores, pairs in listed.items()))
    for matrix in (scores for scores in inputs if isinstance(scores, Matrix)):
        shared = np.unique(cells(matrix, shared)[0])

    def restricted(scores: Scores) -> Scores:
        if isinstance(scores, PairList):
            return _leaving_out(scores, ~np.isin(listed[scores], shared))
        assert isinstance(scores, Matrix)
        compared = np.zeros(scores.values.shape, bool)
        compared[cells(scores, shared)[1:]] = True
        return replace(scores, compared=compared)

    return list(map(restricted, inputs)) if len(shared) else None


def _leaving_out(scores: PairList, lines: Bools) -> PairList:
    lines = lines & (scores.kinds <= Kind.MATED)
    return replace(scores, kinds=np.where(lines, np.int8(Kind.LEFT_OUT), scores.kinds)) if lines.any() else scores


def _on(matrix: Matrix, probes: np.ndarray, gallery: np.ndarray) -> Matrix:
    if matrix.values.shape == (len(probes), len(gallery)):
        return matrix
    return matrix.take(np.sort(matrix.probes.positions(probes)), np.sort(matrix.gallery.positions(gallery)))


def _common_matrices(matrices: list[Matrix]) -> list[Scores]:
    def shared_mask(matrix: Matrix) -> Bools | None:
        masks = [
            masked.compared[
                np.ix_(masked.probes.positions(matrix.probes.ids), masked.gallery.positions(matrix.gallery.ids))
            ]
            for masked in matrices
            if masked.compared is not None
        ]
        return reduce(np.logical_and, masks) if masks else None

    return [matrix if (mask := shared_mask(matrix)) is None else replace(matrix, compared=mask) for matrix in matrices]
