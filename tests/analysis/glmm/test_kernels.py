"""The compiled loops work wherever their compiled code cannot be kept."""

import errno
import importlib.util
import os
import runpy
import tempfile
from pathlib import Path

import numba
import pytest
from scorelens.analysis.glmm import kernels

LOOP = """
from scorelens.analysis.glmm.kernels import compiled

@compiled
def doubled(number):
    return 2 * number
"""


@pytest.fixture
def doubled(write, monkeypatch):
    """Compiles a loop in a new file, as a new process would."""
    path = write(LOOP, "loop.py")
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    monkeypatch.syspath_prepend(path.parent)
    return lambda: runpy.run_module("loop")["doubled"]


def test_with_nothing_writable_the_solver_is_imported_and_compiles(doubled, monkeypatch):
    def read_only(*_, **__):
        raise OSError(errno.EROFS, os.strerror(errno.EROFS))

    monkeypatch.setattr(tempfile, "TemporaryFile", read_only)  # by which numba tries each folder
    with pytest.raises(RuntimeError, match="no locator"):
        numba.njit(cache=True)(doubled().py_func)
    solver = importlib.util.spec_from_file_location(kernels.__name__, kernels.__file__)
    solver.loader.exec_module(importlib.util.module_from_spec(solver))
    assert doubled()(21) == 42


def test_compiled_code_is_kept_and_a_torn_copy_costs_only_time(doubled, tmp_path):
    first, second = doubled(), doubled()
    assert (first(21), second(21), sum(second.stats.cache_hits.values())) == (42, 42, 1)
    (index,) = Path(first.stats.cache_path).glob("*.nbi")
    index.write_bytes(index.read_bytes()[:20])
    assert doubled()(21) == 42


def test_a_full_disk_costs_only_time(doubled, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "replace", full)
    assert doubled()(21) == 42
