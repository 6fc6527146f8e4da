"""Which random effects each row touches.

The grouping with most levels *leads*. No row touches two of its levels, so its block of Z'WZ is diagonal and can be
eliminated. The *other* groupings' effects form a block with one of the `patterns`. The block between the two is
sparse, with one *slot* for each leading level and other effect that meet in some row.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from ..arrays import Floats, Ints, ranges, renumber
from . import kernels
from .kernels import Index
from .patterns import CROSSED, Dense, Fronts, Pattern

NO_COMPONENT = -1


@dataclass(frozen=True, eq=False)
class Layout:
    leading: int
    others: int
    component: Ints  # per effect, leading ones first: the variance that it has
    # Per effect: the subject that it is nested in, or CROSSED. None unless the leading effects are nested.
    owners: Ints | None
    pattern: Pattern
    effects: Ints  # per row and grouping: the effect
    entries: Ints  # per row: its places in Z'WZ, packed as (leading diagonal, slots, the others' pattern)
    slot_level: Ints
    slot_other: Ints
    slot_row: Ints  # where the other effect's row starts in the pattern
    slot_column: Ints
    slot_diagonal: Ints
    level_slots: Ints  # per leading level: its first slot and the one after its last
    spans: Ints  # the rows of level_slots that have data
    copies: Floats  # per effect: how many identical, independent effects it stands for

    @classmethod
    def build(
        cls, codes: Sequence[Ints], sizes: Sequence[int], components: Sequence[int], owners: Ints | None = None
    ) -> "Layout":
        """The layout from each grouping's level codes, number of levels and variance, the leading grouping first."""
        leading, others = sizes[0], sum(sizes[1:])
        effects = np.stack(codes, axis=1) + np.cumsum([0, *sizes[:-1]])
        level, other_effect = effects[:, :1], effects[:, 1:] - leading
        meetings, slots = renumber((level * others + other_effect).ravel(), leading * others)
        slots = slots.reshape(other_effect.shape)
        slot_level, slot_other = np.divmod(meetings, max(others, 1))
        pattern: Pattern = Dense(others)
        subjects = slot_level if owners is None else owners[slot_level]
        if owners is not None and (owners[leading:] != CROSSED).any():
            pattern = Fronts.of(subjects, slot_other, owners[leading:])
        slot_row, slot_column = pattern.places(subjects, slot_other)
        crossings = [
            leading + len(meetings) + slot_row[slots[:, [first]]] + slot_column[slots[:, [second]]]
            for first, second in combinations(range(other_effect.shape[1]), 2)
        ]
        bounds = np.searchsorted(slot_level, np.arange(leading + 1)).astype(Index)
        level_slots = np.column_stack([bounds[:-1], bounds[1:]])
        return cls(
            leading=leading,
            others=others,
            component=np.repeat(components, sizes),
            owners=owners,
            pattern=pattern,
            effects=effects.astype(Index, order="C"),
            entries=np.hstack([level, leading + slots, *crossings]).astype(Index, order="C"),
            slot_level=slot_level.astype(Index),
            slot_other=slot_other.astype(Index),
            slot_row=slot_row.astype(Index),
            slot_column=slot_column.astype(Index),
            slot_diagonal=(slot_row + slot_column).astype(Index),
            level_slots=level_slots,
            spans=level_slots,
            copies=np.ones(leading + others),
        )

    def draws_of_effects(self, draws: Ints) -> Ints:
        """How often each effect is there, if the subjects were drawn so often."""
        assert self.owners is not None
        return np.where(self.owners == CROSSED, 1, draws.take(self.owners))

    def repeated(self, rows: Ints, draws: Ints) -> "Layout":
        """The layout of `rows`, with each subject's own effects standing for as many copies as it was drawn."""
        copies = self.draws_of_effects(draws)
        return replace(
            self,
            pattern=self.pattern.among(draws > 0),
            effects=self.effects.take(rows, axis=0),
            entries=self.entries.take(rows, axis=0),
            spans=self.level_slots[copies[: self.leading] > 0],
            copies=np.maximum(copies, 1.0),
        )

    def per_row(self, effects: Floats, added_to: Floats | None = None) -> Floats:
        """Z @ effects"""
        out = np.zeros((len(self.effects), *effects.shape[1:])) if added_to is None else added_to.copy()
        kernels.gather(out, self.effects, effects)
        return out

    def per_effect(self, values: Floats, weights: Floats | None = None) -> Floats:
        """Z' @ diag(weights) @ values"""
        return _sum_into(self.leading + self.others, self.effects, values, weights)

    def blocks(self, values: Floats, weights: Floats | None = None) -> tuple[Floats, Floats, Floats]:
        """Z' @ diag(weights * values) @ Z, as the leading diagonal, the slots, and the others' packed block.

        That block holds each off-diagonal entry once, doubled: whoever needs the symmetric matrix averages it with its
        transpose. A matrix of values gives a trailing axis with one entry per column.
        """
        dense_start = self.leading + len(self.slot_level)
        packed = _sum_into(dense_start + self.pattern.size, self.entries, values, weights)
        slots, dense = packed[self.leading : dense_start], packed[dense_start:]
        dense *= 2
        kernels.scatter(dense, self.slot_diagonal[:, None], None, slots)
        return packed[: self.leading], slots, dense


def rows_of_draws(codes: Ints, draws: Ints) -> tuple[Ints, Ints]:
    """A resample written out in full: its rows, and for each the number of the draw that brought it."""
    counts = np.bincount(codes, minlength=len(draws))
    drawn = np.repeat(np.arange(len(draws)), draws)
    rows = np.argsort(codes, kind="stable")[ranges((np.cumsum(counts) - counts)[drawn], counts[drawn])]
    return rows, np.repeat(np.arange(len(drawn)), counts[drawn])


def _sum_into(size: int, index: Ints, values: Floats, weights: Floats | None) -> Floats:
    out = np.zeros((size, *values.shape[1:]))
    kernels.scatter(out, index, weights, values)
    return out
