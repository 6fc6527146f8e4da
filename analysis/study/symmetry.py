"""Recognising an all-against-all matrix, in which each pair stands twice or one triangle is empty."""

from enum import Enum, auto

import numpy as np

from ..arrays import Floats, Ints
from .scores import blocks

# A matrix product in single precision is symmetric only to about this share of its values' range.
ROUNDING = 1e-5


class Symmetry(Enum):
    NONE = auto()
    MIRRORED = auto()
    UPPER = auto()  # the triangle that holds the scores
    LOWER = auto()


def find_symmetry(values: Floats, twin_rows: Ints) -> Symmetry:
    """`twin_rows` gives, for each column, the row with the same id, or -1."""
    size = len(twin_rows)
    if values.shape != (size, size) or size < 2 or (twin_rows < 0).any():
        return Symmetry.NONE
    columns = np.argsort(twin_rows)
    mirrored = (
        mirror_each_other(values[rows].take(columns, axis=1), values.take(columns[rows], axis=1).T)
        if (columns != np.arange(size)).any()
        else mirror_each_other(values[rows, rows.start :], values[rows.start :, rows].T)
        for rows in blocks(size, size)
    )
    if all(mirrored):
        return Symmetry.MIRRORED
    if size > 2 and np.array_equal(columns, np.arange(size)):
        if _only_upper_is_filled(values):
            return Symmetry.UPPER
        if _only_upper_is_filled(values.T):
            return Symmetry.LOWER
    return Symmetry.NONE


def mirror_each_other(one: Floats, other: Floats) -> bool:
    finite = one[np.isfinite(one)]
    spread = float(finite.max()) - float(finite.min()) if len(finite) else 0.0
    return np.allclose(one, other, rtol=0, atol=ROUNDING * spread, equal_nan=True)


def _only_upper_is_filled(values: Floats) -> bool:
    """Tools leave the other triangle blank or zero."""
    size, filled = len(values), 0
    for rows in blocks(size, size):
        block = values[rows]
        has_score = (block != 0) & ~np.isnan(block)
        if np.tril(has_score, rows.start - 1).any():
            return False
        filled += int(np.count_nonzero(np.triu(has_score, rows.start + 1)))
    return filled > size * (size - 1) / 4
