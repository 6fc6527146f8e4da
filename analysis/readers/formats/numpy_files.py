"""NumPy's .npy and .npz. They are memory-mapped, and never unpickled."""

from collections.abc import Mapping
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np
from numpy.lib.format import open_memmap

from ...errors import InputError
from ..content import Bundle, Content
from ..file import File
from .variables import as_content, bundle_of


def open_npy(file: File) -> Content:
    return as_content(file, "NumPy array", mapped(file))


def open_npz(file: File, paths: Mapping[str, Path]) -> Content | Bundle:
    return bundle_of(file, "NumPy archive", {name: mapped(file.part(name).at(path)) for name, path in paths.items()})


def mapped(file: File) -> np.ndarray[Any, Any]:
    with file.reading("a NumPy array", ValueError, SyntaxError, TokenError, TypeError, OverflowError):
        try:
            return np.asarray(open_memmap(file.path, "r"))
        except ValueError as error:
            if "Python objects" not in str(error):
                raise
    raise InputError(
        f"{file.name} holds pickled Python objects, which could run code and so are not read. "
        "Save ids with .astype(str), and scores with .astype(float)."
    )
