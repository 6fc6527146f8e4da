"""Matrices in files that are mapped into memory, so that the process need not grow to their size.

The system ends a process that touches a mapped page with no room on disk, or beyond the end of its file. So a file is
written by ordinary writes, which can fail, and is mapped only once it is whole, and only for reading.
"""

import errno
import math
import mmap
import os
import shutil
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import IO, Any, Self

import numpy as np
from numpy.typing import DTypeLike

from ..arrays import Floats, Ints
from ..errors import InputError
from ..files import writing

KEPT_BYTES = 2**27
# Anything smaller is simply held in memory, since each map takes one of the few files that a process may have open.
SMALLEST_MAP = 2**23
# Scratch files leave this much of the temporary folder to others. Where they cannot, memory takes a moderate matrix.
SPARE_BYTES, MOST_IN_MEMORY = 2**27, 2**29
TEMPORARY_IS_FULL = "the temporary folder is full. Make room there, or name another in the variable TMPDIR"


class MappedFile(mmap.mmap):
    """A whole file, for reading. A scratch file has no `path`, and vanishes with the map."""

    path: Path | None
    _status: os.stat_result

    @classmethod
    def of(cls, stream: IO[bytes], path: Path | None = None) -> Self:
        file = cls(stream.fileno(), 0, access=mmap.ACCESS_READ)
        file.path, file._status = path, os.fstat(stream.fileno())
        return file

    def check_unchanged(self) -> None:
        """Refuse a file that was rewritten in place. One that was deleted or replaced lives on in the map."""
        try:
            now, then = self.path.stat() if self.path else self._status, self._status
        except OSError:
            return
        if os.path.samestat(now, then) and (now.st_size, now.st_mtime_ns) != (then.st_size, then.st_mtime_ns):
            raise InputError(f"{self.path} has changed since it was read. Load the study again.")


def owner_of(values: np.ndarray[Any, Any]) -> Any:
    """The array or the map that this array is a view of."""
    owner: Any = values
    while isinstance(owner, np.ndarray) and isinstance(owner.base, np.ndarray | mmap.mmap):
        owner = owner.base
    return owner


def scratch_array(what: str, shape: tuple[int, ...], dtype: DTypeLike, blocks: Iterable[Floats]) -> Floats:
    """The blocks of rows as one array. A large one is in a temporary file, so that it need not fit in memory."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    with writing(what, TEMPORARY_IS_FULL):
        if size < SMALLEST_MAP or size + SPARE_BYTES > temporary_room():
            if size > MOST_IN_MEMORY:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            values, start = np.empty(shape, dtype), 0
            for block in blocks:
                values[start : start + len(block)] = block
                start += len(block)
            return values
        with tempfile.TemporaryFile(prefix="scorelens-") as stream:
            for block in blocks:
                stream.write(np.ascontiguousarray(block, dtype).data)
            stream.flush()
            return np.ndarray(shape, dtype, MappedFile.of(stream))


def temporary_room() -> int:
    """The free bytes in the temporary folder."""
    try:
        return shutil.disk_usage(tempfile.gettempdir()).free
    except OSError:  # no folder takes even a byte
        return 0


def before_reading(values: Floats) -> None:
    """Check a mapped file, and unmap the pages read so far. The system caches them, so reading again costs little."""
    if isinstance(file := owner_of(values), MappedFile):
        file.check_unchanged()
    # Read by columns, every block would touch every page again.
    is_worth_it = values.nbytes > KEPT_BYTES and values.flags.c_contiguous and hasattr(mmap, "MADV_DONTNEED")
    if is_worth_it and isinstance(file, mmap.mmap) and memoryview(file).readonly:
        file.madvise(mmap.MADV_DONTNEED)


def cells_at(values: Floats, rows: Ints, columns: Ints) -> Floats:
    """`values[rows, columns]`, for rows in rising order."""
    parts = 4 * (values.nbytes // KEPT_BYTES) or 1
    cells = []
    for some_rows, some_columns in zip(np.array_split(rows, parts), np.array_split(columns, parts), strict=True):
        before_reading(values)
        cells.append(values[some_rows, some_columns])
    return np.concatenate(cells)
