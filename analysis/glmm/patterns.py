"""How the block of the other effects is stored and inverted, once the leading effects are eliminated.

Effects that are crossed with the subjects make it dense. Those nested in a subject, such as its pictures' own, meet
only one another and some crossed ones. Each subject then has a small square of its own, a *front*, and only the crossed
effects share a dense block, the *root*. Either way the entries are *packed* into one flat array, row by row.
"""

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Bools, Floats, Ints, ranges
from ..lazy import cached_property
from ..progress import checkpoint
from . import kernels
from .algebra import invert
from .kernels import Index

CROSSED = -1  # in place of the subject that an effect is nested in


@dataclass(frozen=True, eq=False)
class Dense:
    """All effects meet."""

    effects: int

    @property
    def size(self) -> int:
        return self.effects**2

    @cached_property
    def members(self) -> Ints:
        """The effect of each row."""
        return np.arange(self.effects)

    @cached_property
    def diagonal(self) -> Ints:
        """The place of each row's own entry."""
        return self.members * (self.effects + 1)

    def places(self, subjects: Ints, effects: Ints) -> tuple[Ints, Ints]:
        """Where the row of each effect starts, and the effect's column, among the entries that its subject has."""
        return effects * self.effects, effects

    def among(self, is_drawn: Bools) -> "Dense":
        return self

    def symmetrised(self, packed: Floats) -> Floats:
        square = packed.reshape(self.effects, self.effects, *packed.shape[1:])
        return (square + square.swapaxes(0, 1)).reshape(packed.shape) / 2

    def outer(self, values: Floats) -> Floats:
        return np.outer(values, values).ravel()

    def times(self, packed: Floats, values: Floats) -> Floats:
        return packed.reshape(self.effects, self.effects) @ values

    def inverted(self, packed: Floats, copies: Floats) -> "DenseInverse":
        """The inverse of the identity plus this matrix, which is overwritten."""
        packed[self.diagonal] += 1
        return DenseInverse(*invert(packed.reshape(self.effects, self.effects)))


@dataclass(frozen=True, eq=False)
class DenseInverse:
    matrix: Floats
    log_det: float  # of what was inverted

    @property
    def packed(self) -> Floats:
        return self.matrix.ravel()

    def solve(self, right: Floats) -> Floats:
        return self.matrix @ right

    def trace_form(self, squares: Floats) -> Floats:
        """tr(QSₐQSᵦ) for this inverse Q, and each two columns S of packed symmetric matrices."""
        size, width = len(self.matrix), squares.shape[-1]
        products = (self.matrix @ squares.reshape(size, size * width)).reshape(size, size, width)
        return products.reshape(-1, width).T @ products.swapaxes(0, 1).reshape(-1, width)


@dataclass(frozen=True, eq=False)
class Fronts:
    """Each subject's nested effects, and after them the crossed effects that they meet."""

    effects: int
    keys: Ints  # of each row, rising: see `_keys`
    members: Ints  # the effect of each row
    fronts: Ints  # for each subject with any: its first entry, its first row, its nested effects and all its rows
    subjects: Ints  # of each front
    root: Ints  # per effect: its place among the crossed ones, or -1 if it is nested
    rows: Ints  # the effect of each entry's row
    columns: Ints
    transposed: Ints  # the place of each entry's mirror image
    starts: Ints  # of each row
    local: Ints  # each row's number in its front
    forward: Ints  # the entries in the columns of nested effects
    backward: Ints  # those in the row of a nested effect and the column of a crossed one

    @classmethod
    def of(cls, subjects: Ints, effects: Ints, owners: Ints) -> "Fronts":
        """From the subjects and the effects that meet, and the subject that each effect is nested in."""
        count, is_crossed = len(owners), owners == CROSSED
        keys = np.unique(_keys(subjects, effects, is_crossed))
        members = keys % count
        present, first_rows, sizes = np.unique(keys // (2 * count), return_index=True, return_counts=True)
        nested = np.add.reduceat(~is_crossed[members], first_rows, dtype=np.intp)
        widths, firsts = np.repeat(sizes, sizes), np.repeat(first_rows, sizes)
        starts, local = np.cumsum(widths) - widths, np.arange(len(keys)) - firsts
        row_numbers, column_numbers = np.repeat(np.arange(len(keys)), widths), ranges(firsts, widths)
        rows, columns = members[row_numbers].astype(Index), members[column_numbers].astype(Index)
        return cls(
            effects=count,
            keys=keys,
            members=members,
            fronts=np.column_stack([starts[first_rows], first_rows, nested, sizes]),
            subjects=present,
            root=np.where(is_crossed, np.cumsum(is_crossed) - 1, -1),
            rows=rows,
            columns=columns,
            transposed=starts[column_numbers] + local[row_numbers],
            starts=starts,
            local=local,
            forward=np.flatnonzero(~is_crossed[columns]),
            backward=np.flatnonzero(~is_crossed[rows] & is_crossed[columns]),
        )

    @property
    def size(self) -> int:
        return len(self.rows)

    @cached_property
    def diagonal(self) -> Ints:
        return self.starts + self.local

    def places(self, subjects: Ints, effects: Ints) -> tuple[Ints, Ints]:
        rows = np.searchsorted(self.keys, _keys(subjects, effects, self.root >= 0))
        return self.starts[rows], self.local[rows]

    def among(self, is_drawn: Bools) -> "Fronts":
        """Only the fronts of these subjects are worked on. The others' entries stay zero."""
        kept = is_drawn[self.subjects]
        return replace(self, fronts=self.fronts[kept], subjects=self.subjects[kept])

    def symmetrised(self, packed: Floats) -> Floats:
        return (packed + packed.take(self.transposed, axis=0)) / 2

    def outer(self, values: Floats) -> Floats:
        return values.take(self.rows) * values.take(self.columns)

    def times(self, packed: Floats, values: Floats) -> Floats:
        products = np.zeros(values.shape)
        kernels.sparse_product(products, self.rows, self.columns, packed, values)
        return products

    def inverted(self, packed: Floats, copies: Floats) -> "FrontsInverse":
        """The same as for a dense block, where an effect with k copies has k in the identity's place."""
        crossed, places = int(self.root.max()) + 1, self.root[self.members]
        schur, of_fronts = np.eye(crossed), copies[self.members[self.fronts[:, 1]]]
        log_det = kernels.sweep_fronts(packed, self.fronts, of_fronts, places, schur)
        root, inverse = DenseInverse(*invert(schur)), np.zeros_like(packed)
        kernels.invert_fronts(inverse, packed, self.fronts, of_fronts, places, root.matrix)
        return FrontsInverse(self, packed, root, inverse, log_det + root.log_det)


def _keys(subjects: Ints, effects: Ints, is_crossed: Bools) -> Ints:
    """Numbers that sort by subject, and within one have its nested effects first."""
    return np.asarray((2 * subjects.astype(np.int64) + is_crossed[effects]) * len(is_crossed) + effects)


@dataclass(frozen=True, eq=False)
class FrontsInverse:
    """With D the inverse among a front's nested effects, and G how all its effects follow the crossed ones, the whole
    inverse is D + GRG' for the root's inverse R. Only its entries within the fronts are ever formed."""

    pattern: Fronts
    swept: Floats  # in each front: D, and beside and below it how the nested effects follow the crossed ones
    root: DenseInverse
    packed: Floats  # where a subject has k copies, with kD for D: that is what the log-determinant's slopes take
    log_det: float

    def solve(self, right: Floats) -> Floats:
        is_crossed, solved = self.pattern.root >= 0, np.zeros(right.shape)
        kernels.sparse_product(solved, *self._forward, right)
        if len(self.root.matrix):
            solved[is_crossed] = self.root.solve(right[is_crossed] + solved[is_crossed])
            kernels.sparse_product(solved, *self._backward, -solved)
        return solved

    @cached_property
    def _forward(self) -> tuple[Ints, Ints, Floats]:
        return self._entries(self.pattern.forward)

    @cached_property
    def _backward(self) -> tuple[Ints, Ints, Floats]:
        return self._entries(self.pattern.backward)

    def _entries(self, places: Ints) -> tuple[Ints, Ints, Floats]:
        return self.pattern.rows.take(places), self.pattern.columns.take(places), self.swept.take(places)

    def trace_form(self, squares: Floats) -> Floats:
        """tr(QSₐQSᵦ): each front's tr(DSₐ(2Q − D)Sᵦ), and the same form at the root for the sums of G'SG."""
        pattern, width, crossed = self.pattern, squares.shape[1], len(self.root.matrix)
        form, at_root = np.zeros((width, width)), np.zeros((crossed, crossed, width))
        for start, first_row, nested, size in pattern.fronts.tolist():
            checkpoint()
            own = slice(start, start + size * size)
            swept, square = self.swept[own].reshape(size, size), squares[own].reshape(size, size, width)
            inner, doubled = swept[:nested, :nested], 2 * self.packed[own].reshape(size, size)
            doubled[:nested, :nested] -= inner
            left = inner @ square[:nested].reshape(nested, size * width)
            form += left.reshape(-1, width).T @ (doubled @ square[:nested]).reshape(-1, width)
            if size > nested:
                follows = np.hstack([swept[nested:, :nested], np.eye(size - nested)])
                places = pattern.root[pattern.members[first_row + nested : first_row + size]]
                halves = (follows @ square.reshape(size, size * width)).reshape(-1, size, width)
                at_root[np.ix_(places, places)] += follows @ halves
        return form + self.root.trace_form(at_root)


Pattern = Dense | Fronts
