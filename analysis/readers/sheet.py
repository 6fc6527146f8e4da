"""A table in any format: its header, its first rows as text, and all its rows in Arrow batches."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..arrays import Floats
from ..errors import InputError
from .file import File
from .values import Locale, is_missing, is_number

HEAD_ROWS = 100
HEAD_CELLS = 20_000

NumberBlock = tuple[list[Any], Floats]  # an Arrow array for each text column, and the rows of numbers


@dataclass(frozen=True, eq=False)
class Sheet(ABC):
    file: File
    format: str
    header: list[str]
    head: list[list[str]]  # the first rows of data

    @property
    def name(self) -> str:
        return self.file.name

    @property
    def locale(self) -> Locale:
        return Locale(",", ".")

    @property
    def header_may_be_data(self) -> bool:
        return False

    def without_header(self) -> Self:
        """With the header as the first row of data, in a format where it can be one."""
        return self

    @abstractmethod
    def batches(self, texts: Collection[int], numbers: Collection[int]) -> Iterator[Any]:
        """Arrow batches of the text columns followed by the number columns."""

    @abstractmethod
    def number_blocks(self, texts: list[int], numbers: list[int]) -> Iterator[NumberBlock]:
        """The same for a matrix, whose number columns are given in rising order."""

    def cells(self, column: int) -> list[str]:
        """The first values of a column that are not missing."""
        return [row[column] for row in self.head if column < len(row) and not is_missing(row[column])]

    def holds_numbers(self, column: int) -> bool:
        """Mostly, that is: one bad cell is an error to report, and does not change what the column is."""
        cells = self.cells(column)
        return 2 * sum(map(is_number, cells)) >= len(cells)

    def holds_fractions(self, column: int) -> bool:
        """Such a column holds no ids."""
        return self.holds_numbers(column) and not all(cell.lstrip("-").isdecimal() for cell in self.cells(column))

    @cached_property
    def columns(self) -> list[int]:
        """All but the empty ones that spreadsheets leave around a table."""
        return [column for column, name in enumerate(self.header) if name or self.cells(column)]

    @cached_property
    def row_count(self) -> int:
        return sum(len(batch) for batch in self.batches(self.columns[:1], []))

    def title(self, column: int) -> str:
        return self.header[column] or f"column {column + 1}"

    def read(self, texts: Collection[int], numbers: Collection[int] = ()) -> pd.DataFrame:
        """Whole columns under their headers, with text trimmed and empty rows left out."""
        names = list(map(self.title, (*texts, *numbers)))
        repeated = [name for name, count in Counter(names).items() if count > 1]
        if repeated:
            raise InputError(f"In {self.name}, more than one column is named '{repeated[0]}'. Rename one of them.")
        columns = pa.Table.from_batches(list(self.batches(texts, numbers))).columns
        columns[: len(texts)] = map(pc.utf8_trim_whitespace, columns[: len(texts)])
        frame: pd.DataFrame = pa.table(columns, names=names).to_pandas()
        if len(names) == len(numbers) == 1:  # a failed comparison is all that its row holds
            return frame
        filled = (frame.iloc[:, : len(texts)] != "").any(axis=1) | frame.iloc[:, len(texts) :].notna().any(axis=1)
        return frame if filled.all() else frame[filled].reset_index(drop=True)
