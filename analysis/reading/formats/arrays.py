"""NumPy arrays and files of variables. They are memory-mapped, and never unpickled."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from tokenize import TokenError
from typing import Any

import numpy as np
import pandas as pd
from numpy.lib.format import open_memmap

from ...arrays import Floats
from ...errors import InputError
from ...lazy import cached_property
from .cells import Kind, kinds_of_numbers
from .file import File
from .frames import as_texts, frame_sheet
from .sheet import HEAD_ROWS, Bundle, Grid, Sheet

Array = np.ndarray[Any, Any]


@dataclass(frozen=True, eq=False)
class ArraySheet(Sheet):
    """A matrix of numbers, which is never copied."""

    values: Array

    @cached_property
    def kinds(self) -> dict[str, Kind]:
        return dict(zip(self.titles, kinds_of_numbers(self.values[:HEAD_ROWS].astype(float)), strict=True))

    @property
    def columns(self) -> list[str]:
        return self.titles

    @property
    def row_count(self) -> int:
        return len(self.values)

    def head(self, column: str) -> list[str]:
        return as_texts(self.values[:HEAD_ROWS, self.places[column]]).tolist()

    def texts(self, column: str) -> "pd.Series[str]":
        return as_texts(self.beside[column] if column in self.beside else self.numbers(column))

    def numbers(self, column: str) -> Floats:
        return self.values[:, self.places[column]]

    def grid(self, texts: Sequence[str], numbers: Sequence[str]) -> Grid:
        places = [self.places[column] for column in numbers]
        is_range = places == list(range(places[0], places[-1] + 1))
        values = self.values[:, places[0] : places[-1] + 1] if is_range else self.values[:, places]
        return values.view(np.uint8) if values.dtype == bool else values, list(map(self.texts, texts))


def array_sheet(file: File, kind: str, array: Array, **more: Any) -> Sheet:
    if array.dtype.names and array.ndim == 1:
        return frame_sheet(file, kind, {name: array[name] for name in array.dtype.names})
    array = array.squeeze() if array.ndim > 2 else array
    if array.ndim == 2 and array.size and array.dtype.kind in "biuf":
        return ArraySheet(file, kind, [""] * array.shape[1], array, has_header=False, **more)
    if array.ndim in (1, 2) and array.size and array.dtype.kind in "biufUSO":
        return frame_sheet(file, kind, dict(enumerate(array.reshape(len(array), -1).T)), is_named=False)
    raise InputError(
        f"{file.name} is neither a matrix nor a list: it has the shape {array.shape} and the type {array.dtype}."
    )


def variables(file: File, kind: str, arrays: Mapping[str, Array], unread: Mapping[str, str]) -> Bundle:
    """A single value is a setting or a title, and a row or a column is a vector."""
    arrays = {name: array.squeeze() if array.squeeze().ndim else array for name, array in arrays.items()}
    left_out = {name: "a single value" for name, array in arrays.items() if array.size <= 1}
    left_out |= {name: "over two dimensions" for name, array in arrays.items() if array.ndim > 2}
    usable = {name: array for name, array in arrays.items() if name not in left_out}

    def part(name: str) -> Sheet:
        beside = {other: array for other, array in usable.items() if other != name} | dict.fromkeys(unread)
        return array_sheet(file.part(name), kind, arrays[name], beside=beside)

    lengths = Counter(len(array) for array in usable.values()).most_common()
    table = None
    if lengths and lengths[0][1] > 1 and all(array.ndim == 1 and not array.dtype.names for array in usable.values()):
        table = frame_sheet(file, kind, {name: array for name, array in usable.items() if len(array) == lengths[0][0]})
    return Bundle(file, kind, {name: partial(part, name) for name in arrays}, {**left_out, **unread}, usable, table)


def open_npy(file: File) -> Sheet:
    return array_sheet(file, "NumPy array", mapped(file))


def mapped(file: File) -> Array:
    with file.reading("a NumPy array", ValueError, SyntaxError, TokenError, TypeError, OverflowError):
        try:
            # NumPy reads the header, and holds it against the file's size. No page of this map is touched.
            described = open_memmap(file.path, "r")
        except ValueError as error:
            if "Python objects" not in str(error):
                raise
            raise InputError(
                f"{file.name} holds pickled Python objects, which could run code and so are not read. "
                "Save ids with .astype(str), and scores with .astype(float)."
            ) from None
        if not described.itemsize:  # a few bytes could then stand for any number of rows
            raise ValueError("its values have no bytes")
        if np.isfortran(described):
            return file.array(described.dtype, described.shape[::-1], described.offset).T
        return file.array(described.dtype, described.shape, described.offset)
