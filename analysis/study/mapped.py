"""Reading a memory-mapped matrix without the process growing to its size."""

import mmap
from typing import Any

import numpy as np

from ..arrays import Floats, Ints

KEPT_BYTES = 2**27


def let_go(values: Floats) -> None:
    """Unmap the pages read so far. They stay in the system's file cache, so reading them again costs little."""
    # Read by columns, every block would touch every page again.
    if values.nbytes <= KEPT_BYTES or not values.flags.c_contiguous or not hasattr(mmap, "MADV_DONTNEED"):
        return
    owner: Any = values
    while isinstance(owner.base, np.ndarray):
        owner = owner.base
    if isinstance(owner, np.memmap) and owner.mode == "r" and isinstance(owner.base, mmap.mmap):
        owner.base.madvise(mmap.MADV_DONTNEED)


def cells_at(values: Floats, rows: Ints, columns: Ints) -> Floats:
    """`values[rows, columns]`, for rows in rising order."""
    parts = 4 * (values.nbytes // KEPT_BYTES) or 1
    cells = []
    for some_rows, some_columns in zip(np.array_split(rows, parts), np.array_split(columns, parts), strict=True):
        cells.append(values[some_rows, some_columns])
        let_go(values)
    return np.concatenate(cells)
