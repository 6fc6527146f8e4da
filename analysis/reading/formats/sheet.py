"""What a file can hold: a table, or several named parts."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ...arrays import Floats
from ...errors import InputError
from ...lazy import cached_property
from .cells import Kind, is_missing, kind_of
from .file import File

HEAD_ROWS = 100

Grid = tuple[Floats, list["pd.Series[str]"]]  # rows of numbers, and the columns of text beside them


@dataclass(frozen=True, eq=False)
class Sheet(ABC):
    """A table or an array in any format. Its columns go by their titles."""

    file: File
    format: str
    header: list[str]  # with "" for a column that has no name
    _: KW_ONLY
    has_header: bool | None = True  # None for text, whose first row `header` then holds though it may be data
    beside: Mapping[str, np.ndarray[Any, Any] | None] = field(default_factory=dict)  # variables; None if unreadable
    levels: Mapping[str, list[str]] = field(default_factory=dict)  # of the columns that are declared as categories
    index_columns: int = 0  # that stand in front for a DataFrame's index, and that its user does not count
    missing: tuple[str, ...] = ()  # the user's own spellings of a failed comparison, in lower case
    distance: bool | None = None
    described_in: tuple[str, ...] = ()  # the files of the probes and of the gallery, where a matrix names them
    skipped: dict[int, str] = field(default_factory=dict, init=False, repr=False)  # each comment's line and its mark

    @abstractmethod
    def head(self, column: str) -> list[str]:
        """The first cells of a column."""

    @abstractmethod
    def texts(self, column: str) -> "pd.Series[str]":
        """A whole column, trimmed, with "" for an empty cell."""

    @abstractmethod
    def numbers(self, column: str) -> Floats:
        """A whole column, with NaN for a missing value."""

    @abstractmethod
    def grid(self, texts: Sequence[str], numbers: Sequence[str]) -> Grid:
        """Many columns of numbers as one array, in the order given, and some of text."""

    def decimal_mark(self, cells: Sequence[str]) -> str | None:
        """None where a comma in these cells may as well separate thousands."""
        return "."

    @property
    def name(self) -> str:
        return self.file.name

    @cached_property
    def titles(self) -> list[str]:
        return [name or f"column {place + 1}" for place, name in enumerate(self.header)]

    @cached_property
    def places(self) -> dict[str, int]:
        return {title: place for place, title in enumerate(self.titles)}

    @cached_property
    def kinds(self) -> dict[str, Kind]:
        return {title: kind_of(self.cells(title)) for title in self.titles}

    @cached_property
    def columns(self) -> list[str]:
        """All but the empty ones that spreadsheets leave around a table."""
        return [title for title in self.titles if self.is_named(title) or any(self.head(title))]

    @property
    def vectors(self) -> dict[str, np.ndarray[Any, Any]]:
        """The variables beside an array that could describe its rows or its columns."""
        return {name: array for name, array in self.beside.items() if array is not None and array.ndim == 1}

    @property
    def row_count(self) -> int:
        return len(self.texts(self.columns[0]))

    def is_named(self, column: str) -> bool:
        return bool(self.header[self.places[column]])

    def cells(self, column: str) -> list[str]:
        """The first values of a column that are not missing."""
        return [cell for cell in self.head(column) if not is_missing(cell) and cell.lower() not in self.missing]

    def of_kind(self, *kinds: Kind) -> list[str]:
        return [column for column in self.columns if self.kinds[column] in kinds]

    def _mapped(self, texts: Sequence[str], numbers: Sequence[str], blocks: Iterator[Grid]) -> Grid:
        """A grid that comes some rows at a time. It is converted once to raw floats, and then memory-mapped."""

        def convert(folder: Path) -> None:
            about: dict[str, Any] = {"texts": [[] for _ in texts]}
            with (folder / "values").open("wb") as raw:
                for values, columns in blocks:
                    raw.write(np.ascontiguousarray(values, about.setdefault("dtype", values.dtype.str)).data)
                    if about.setdefault("width", values.shape[1]) != values.shape[1]:
                        raise InputError(f"In {self.name}, the vectors are not all of one length.")
                    for cells, column in zip(about["texts"], columns, strict=True):
                        cells += column.tolist()
            (folder / "about").write_text(json.dumps(about | {"skipped": list(self.skipped.items())}))

        folder = self.file.derived((repr(self), texts, numbers), convert)
        about = json.loads((folder / "about").read_bytes())
        self.skipped.update(about["skipped"])
        values = self.file.at(folder / "values").array(about["dtype"], (-1, about["width"]))
        return values, [pd.Series(cells, dtype="str") for cells in about["texts"]]


@dataclass(frozen=True, eq=False)
class Bundle:
    """An archive, a workbook, or a file of variables."""

    file: File
    format: str
    parts: Mapping[str, Callable[[], "Sheet | Bundle"]]
    left_out: Mapping[str, str]  # the parts that are not taken unless they are asked for, or cannot be, and why
    variables: Mapping[str, np.ndarray[Any, Any]] | None = None
    table: Sheet | None = None  # of variables that are all vectors, those of the most common length
    hidden: Collection[str] = ()  # the parts that are left out, but are tables like any other

    @property
    def main(self) -> list[str]:
        return [name for name in self.parts if name not in self.left_out]
