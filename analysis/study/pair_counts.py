"""How many non-mated pairs there are between each two subjects, without a table of all subjects against all."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..arrays import Floats, Ints
from ..lazy import cached_property
from .matrix import Matrix
from .pair_list import Kind, PairList
from .pair_selection import PairSelection
from .scores import Scores

SUBJECTS_AT_ONCE = 1_024


@dataclass(frozen=True, eq=False)
class PairCounts:
    """The number of non-mated pairs between each two subjects.

    For subjects s ≠ t it is (U'V + listed)[s, t], a symmetric matrix. Whole matrices give rows of U and V.
    """

    left: Floats
    right: Floats
    listed: Any  # sparse

    @classmethod
    def of(cls, parts: Sequence[PairSelection], subjects: int) -> "PairCounts":
        left, right, listed = [], [], symmetric_counts(np.empty(0, int), np.empty(0, int), subjects)
        for part in parts:
            scores = part.scores
            sides = [
                np.where(kept, axis.subjects, -1)
                for axis, kept in ((scores.probes, part.rows), (scores.gallery, part.columns))
            ]
            if is_whole(scores):
                probes, gallery = (np.bincount(side[side >= 0], minlength=subjects) for side in sides)
                share = 0.5 if scores.symmetric else 1
                left += [share * probes, share * gallery]
                right += [gallery, probes]
            else:
                counts = listed_counts(scores, sides[0], sides[1], subjects, part.lines)
                listed = listed + counts + counts.T
        return cls(
            np.array(left, float).reshape(-1, subjects), np.array(right, float).reshape(-1, subjects), listed.tocsr()
        )

    @cached_property
    def _diagonal(self) -> Floats:
        return np.asarray(np.einsum("ks,ks->s", self.left, self.right))

    def times(self, weights: Floats) -> Floats:
        """For each subject, its pairs, each weighing as its other subject does. `weights` may have several columns."""
        return np.asarray(self.left.T @ (self.right @ weights) - (self._diagonal * weights.T).T + self.listed @ weights)

    @cached_property
    def per_subject(self) -> Floats:
        return self.times(np.ones(self.listed.shape[0]))

    @property
    def total(self) -> int:
        return round(float(self.per_subject.sum()) / 2)

    def in_resamples(self, draws: Floats) -> Ints:
        """The number of pairs for each column of draws, a pair weighing the product of its subjects' draws."""
        left, right = np.zeros((2, len(self.left), draws.shape[1]))
        for start in range(0, len(draws), SUBJECTS_AT_ONCE):  # in double precision, without a copy of all draws
            some = slice(start, start + SUBJECTS_AT_ONCE)
            exact = draws[some].astype(float)
            left += self.left[:, some] @ exact
            right += self.right[:, some] @ exact
        on_both_sides = np.flatnonzero(self._diagonal)
        twice = (left * right).sum(axis=0) - self._diagonal[on_both_sides] @ draws[on_both_sides].astype(float) ** 2
        if self.listed.nnz:
            twice += np.einsum("ij,ij->j", self.listed @ draws, draws)
        return np.asarray(np.rint(twice / 2), np.int64)

    def between(self, first: Ints, second: Ints) -> Ints:
        """The number of pairs of each subject in `first` with that in `second`."""
        whole = (self.left[:, first] * self.right[:, second]).sum(axis=0)
        return np.asarray(np.rint(whole + self.listed[first, second]), np.int64)

    def dot(self, other: Any) -> float:
        """The sum, over pairs of subjects, of this count times that of a sparse symmetric matrix."""
        return (self._whole_dot(other) + float(self.listed.multiply(other).sum())) / 2

    @property
    def sum_of_squares(self) -> float:
        whole = ((self.left @ self.left.T) * (self.right @ self.right.T)).sum() - self._diagonal @ self._diagonal
        return float(whole + self._whole_dot(self.listed)) / 2 + self.dot(self.listed)

    def _whole_dot(self, other: Any) -> float:
        return float((self.left.T * (other @ self.right.T)).sum())


def symmetric_counts(first: Ints, second: Ints, subjects: int) -> Any:
    counts = count_by(first, second, subjects)
    return counts + counts.T


def non_mated_between(scores: Scores, probes: Ints, gallery: Ints, groups: int) -> Floats:
    """The pairs from each probe's group to each gallery sample's. A negative group is none."""
    if not is_whole(scores):
        return np.asarray(listed_counts(scores, probes, gallery, groups, None).toarray())
    subjects = max(scores.probes.subjects.max(), scores.gallery.subjects.max()) + 1
    of_probes, of_gallery = (
        count_by(axis.subjects, codes, subjects, groups)
        for axis, codes in ((scores.probes, probes), (scores.gallery, gallery))
    )
    counts = np.outer(of_probes.sum(axis=0), of_gallery.sum(axis=0)) - (of_probes.T @ of_gallery).toarray()
    return np.asarray(counts / 2 if scores.symmetric else counts)


def is_whole(scores: Scores) -> bool:
    """Whether every probe was compared with every gallery sample."""
    return isinstance(scores, Matrix) and scores.compared is None


def count_by(rows: Ints, columns: Ints, height: int, width: int | None = None) -> Any:
    """How often each row occurs with each column, as a sparse matrix. A negative one is none."""
    from scipy.sparse import csr_array

    kept = (rows >= 0) & (columns >= 0)
    return csr_array((np.ones(np.count_nonzero(kept)), (rows[kept], columns[kept])), shape=(height, width or height))


def listed_counts(scores: Scores, probes: Ints, gallery: Ints, size: int, lines: np.ndarray | None) -> Any:
    """The non-mated pairs from each probe's group to each gallery sample's, for a list or a masked matrix."""
    from scipy.sparse import csr_array, vstack

    if isinstance(scores, PairList):
        kept = scores.kinds == Kind.NON_MATED
        if lines is not None:
            kept &= lines
        return count_by(probes[scores.rows[kept]], gallery[scores.columns[kept]], size)
    of_probes, of_gallery = (count_by(np.arange(len(side)), side, len(side), size) for side in (probes, gallery))
    blocks = (~np.isnan(block.reshape(-1, len(gallery))) for block in scores.non_mated_blocks())
    return of_probes.T @ vstack([csr_array(block @ of_gallery) for block in blocks])
