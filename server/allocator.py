"""Keeping a server of many threads from holding memory that it has freed.

glibc and Arrow keep a pool for each thread, as large as that thread ever needed. No limit on the cache covers that.
"""

import ctypes
import sys

import pyarrow as pa

M_ARENA_MAX = -8  # of malloc.h

_library = ctypes.CDLL(None) if sys.platform == "linux" else None
_glibc = _library if hasattr(_library, "malloc_trim") else None


def share_one_pool() -> None:
    """Let all threads allocate from one pool. It must be called before they start."""
    if _glibc:
        _glibc.mallopt(M_ARENA_MAX, 1)
        pa.set_memory_pool(pa.system_memory_pool())


def return_memory() -> None:
    """Hand what is free back to the system."""
    pa.default_memory_pool().release_unused()
    if _glibc:
        _glibc.malloc_trim(0)
