"""Recognising an all-against-all matrix, in which each pair stands twice or one triangle is empty."""

from enum import Enum, auto

import numpy as np

from ..arrays import Floats, Ints
from .mapped import cells_at
from .scores import blocks

# Rounding, and a matrix product in low precision, leave a symmetric matrix this far from exact: a share of its spread.
ROUNDING = 0.005
MIN_AGREEMENT = 0.95
SAMPLE_SIDE = 300


class Symmetry(Enum):
    NONE = auto()
    MIRRORED = auto()
    UPPER = auto()  # the triangle that holds the scores
    LOWER = auto()


def find_symmetry(values: Floats, twin_rows: Ints) -> Symmetry:
    """The matrix's kind of symmetry. `twin_rows` gives, for each column, the row with the same id, or -1."""
    size = len(twin_rows)
    if values.shape != (size, size) or size < 2 or (twin_rows < 0).any():
        return Symmetry.NONE
    columns = np.argsort(twin_rows)
    rows = np.sort(np.random.default_rng(0).choice(size, min(size, SAMPLE_SIDE), replace=False))
    sample = cells_at(values, rows.repeat(len(rows)), np.tile(columns[rows], len(rows))).reshape(len(rows), -1)
    above = np.triu_indices(len(rows), 1)
    if mirror_each_other(sample[above], sample.T[above]):
        return Symmetry.MIRRORED
    has_score = (sample != 0) & ~np.isnan(sample)
    fills_both_triangles = has_score[above].any() and has_score.T[above].any()
    if size > 2 and np.array_equal(columns, np.arange(size)) and not fills_both_triangles:
        if _only_upper_is_filled(values):
            return Symmetry.UPPER
        if _only_upper_is_filled(values.T):
            return Symmetry.LOWER
    return Symmetry.NONE


def mirror_each_other(forward: Floats, backward: Floats) -> bool:
    """Whether nearly all pairs have one score in both directions. Some failed comparisons do not change that."""
    scored = np.isfinite(forward) & np.isfinite(backward)
    if np.count_nonzero(np.isfinite(forward) != np.isfinite(backward)) > scored.sum():
        return False
    forward, backward = forward[scored].astype(float), backward[scored].astype(float)
    # Matchers that give most pairs a zero agree on those by chance, so only the other pairs count.
    usual = np.median(forward) if len(forward) else 0
    telling = (forward != usual) | (backward != usual)
    if not telling.any():
        return True
    low, high = np.quantile(forward[telling], [0.05, 0.95])
    return bool(np.mean(np.abs(forward - backward)[telling] <= ROUNDING * (high - low)) >= MIN_AGREEMENT)


def _only_upper_is_filled(values: Floats) -> bool:
    """Whether the lower triangle is blank or zero, and most of the upper one holds scores."""
    size, filled = len(values), 0
    for rows in blocks(size, size):
        block = values[rows]
        has_score = (block != 0) & ~np.isnan(block)
        if np.tril(has_score, rows.start - 1).any():
            return False
        filled += int(np.count_nonzero(np.triu(has_score, rows.start + 1)))
    return filled > size * (size - 1) / 4
