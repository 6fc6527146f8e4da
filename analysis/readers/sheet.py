"""A delimited text file: its layout, learned from the first lines, and its rows, streamed by Arrow."""

import csv
import gzip
import io
import zlib
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import IO, Any, cast

import charset_normalizer
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from ..errors import InputError, counted
from .values import MISSING, Ambiguous, Locale, is_missing, is_number, sure_decimal_mark

HEAD_BYTES = 2**22
HEAD_ROWS = 100
HEAD_CELLS = 20_000
BATCH_BYTES = 2**24
# The first wins a tie, since commas in a file with semicolons are decimal marks.
DELIMITERS = "\t;,|"
MISSING_SPELLINGS = sorted({form for text in MISSING for case in (text, text.lower()) for form in (case, f" {case}")})

Row = tuple[int, list[str]]  # the number of its last line, and its cells


@dataclass(frozen=True, eq=False)
class Sheet:
    path: Path
    encoding: str
    delimiter: str
    header: list[str]
    header_line: int
    skipped_lines: int  # before the first row of data
    head: list[list[str]]  # the first rows of data

    @classmethod
    def open(cls, path: Path) -> "Sheet":
        with _reading(path) as stream:
            start = stream.read(HEAD_BYTES)
            if stream.read(1):
                # Whole lines only, and in UTF-16 whole characters.
                start = start[: max(start.rfind(b"\n"), start.rfind(b"\r")) + 1]
                start += b"\0" * (len(start) % 2)
        text = charset_normalizer.from_bytes(
            start, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=10, preemptive_behaviour=False
        ).best()
        if text is None or "\0" in str(text)[:-1]:
            raise InputError(f"{path.name} is not a text table. Save it as CSV or TSV; it may be gzipped, named .gz.")
        lines = list(islice(io.StringIO(str(text).rstrip("\0"), newline=None), HEAD_ROWS))
        lines = lines[: max(10, HEAD_CELLS * 8 * len(lines) // max(sum(map(len, lines)), 1))]
        delimiter, rows = max(
            ((mark, _parse(lines, mark)) for mark in DELIMITERS), key=lambda found: _regularity(found[1])
        )
        if not _regularity(rows):
            problem = "has no columns separated by commas, semicolons or tabs" if rows else "is empty"
            raise InputError(f"{path.name} {problem}.")
        (line, header), *data = rows[_header_index(rows) :]
        head = [cells for _, cells in data]
        return cls(path, text.encoding, delimiter, _fitted(header, head), line, line, head)

    @property
    def name(self) -> str:
        return self.path.name

    @property
    def locale(self) -> Locale:
        return Locale(self.delimiter, sure_decimal_mark(cell for row in self.head for cell in row))

    def without_header(self) -> "Sheet":
        names = [f"column {number + 1}" if cell else "" for number, cell in enumerate(self.header)]
        return replace(self, header=names, skipped_lines=self.header_line - 1, head=[self.header, *self.head])

    def cells(self, column: int) -> list[str]:
        """The first values of a column that are not missing."""
        return [row[column] for row in self.head if column < len(row) and not is_missing(row[column])]

    def holds_numbers(self, column: int) -> bool:
        """Mostly, that is: one bad cell is an error to report, and does not change what the column is."""
        cells = self.cells(column)
        return 2 * sum(map(is_number, cells)) >= len(cells)

    @property
    def columns(self) -> list[int]:
        """All but the empty ones that spreadsheets leave around a table."""
        return [column for column, name in enumerate(self.header) if name or self.cells(column)]

    def batches(self, texts: Collection[int], numbers: Collection[int]) -> Iterator[Any]:
        """Arrow batches of the text columns followed by the number columns."""
        try:
            mark = self.locale.decimal_mark([cell for column in numbers for cell in self.cells(column)])
        except Ambiguous as doubt:
            raise InputError(
                f"In {self.name}, {doubt}. Save the scores with a decimal point and no separators."
            ) from None
        types = {**{str(column): pa.string() for column in texts}, **{str(column): pa.float64() for column in numbers}}
        options = (
            pyarrow.csv.ReadOptions(
                column_names=list(map(str, range(len(self.header)))),
                skip_rows=self.skipped_lines,
                block_size=BATCH_BYTES,
                encoding=self.encoding.replace("utf_8", "utf8"),
                use_threads=False,
            ),
            pyarrow.csv.ParseOptions(
                delimiter=self.delimiter, newlines_in_values=not numbers, invalid_row_handler=self._skip_blank
            ),
            pyarrow.csv.ConvertOptions(
                column_types=types, include_columns=list(types), null_values=MISSING_SPELLINGS, decimal_point=mark
            ),
        )
        if not self.head:
            raise InputError(f"{self.name} has a header but no rows.")
        with _reading(self.path):
            try:
                with pyarrow.csv.open_csv(pa.input_stream(self.path), *options) as reader:
                    yield from reader
            except pa.ArrowInvalid as error:
                raise InputError(self._find_fault(numbers, mark) or f"{self.name} cannot be read: {error}") from None

    def read(self, texts: Collection[int], numbers: Collection[int] = ()) -> pd.DataFrame:
        """Whole columns under their headers, with text trimmed and empty rows left out."""
        names = [self.header[column] or f"column {column + 1}" for column in (*texts, *numbers)]
        repeated = [name for name, count in Counter(names).items() if count > 1]
        if repeated:
            raise InputError(f"In {self.name}, more than one column is named '{repeated[0]}'. Rename one of them.")
        columns = pa.Table.from_batches(list(self.batches(texts, numbers))).columns
        columns[: len(texts)] = map(pc.utf8_trim_whitespace, columns[: len(texts)])
        frame: pd.DataFrame = pa.table(columns, names=names).to_pandas()
        filled = (frame.iloc[:, : len(texts)] != "").any(axis=1) | frame.iloc[:, len(texts) :].notna().any(axis=1)
        return frame if filled.all() else frame[filled].reset_index(drop=True)

    def _skip_blank(self, row: Any) -> str:
        return "error" if row.text.replace(self.delimiter, "").strip(" \t\r\n\x1a") else "skip"

    def _find_fault(self, numbers: Collection[int], mark: str) -> str | None:
        """Arrow does not say on which line it stopped."""
        with _reading(self.path) as stream:
            reader = csv.reader(io.TextIOWrapper(stream, self.encoding, newline=""), delimiter=self.delimiter)
            for cells in reader:
                if reader.line_num <= self.skipped_lines or not "".join(cells).strip():
                    continue
                where = f"Line {reader.line_num:,} of {self.name}"
                if len(cells) != len(self.header):
                    return (
                        f"{where} (starting with '{cells[0][:40]}') has {counted(len(cells), 'cell')}, but should have "
                        f"{len(self.header):,}."
                    )
                for column in numbers:
                    cell = cells[column].strip()
                    if cells[column] not in MISSING_SPELLINGS and (
                        not is_number(cell) or {".": ",", ",": "."}[mark] in cell
                    ):
                        return (
                            f"{where} has '{cell[:40]}' under '{self.header[column]}', where a number such as "
                            f"0{mark}5 belongs."
                        )
        return None


@contextmanager
def _reading(path: Path) -> Iterator[IO[bytes]]:
    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as stream:
            yield cast(IO[bytes], stream)
    except FileNotFoundError:
        raise InputError(f"There is no file {path}.") from None
    except UnicodeDecodeError:
        raise InputError(f"{path.name} holds characters that cannot be read. Save it as UTF-8.") from None
    except (OSError, EOFError, zlib.error, csv.Error) as error:
        raise InputError(f"{path.name} cannot be read: {getattr(error, 'strerror', None) or error}.") from None


def _parse(lines: list[str], delimiter: str) -> list[Row]:
    reader = csv.reader(lines, delimiter=delimiter)
    try:
        rows = [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
    except csv.Error:  # a whole line in one field: this is not the delimiter
        return []
    return [(line, cells) for line, cells in rows if any(cells)]


def _usual_width(rows: list[Row]) -> tuple[int, int]:
    """The most common number of cells above one, and how many rows have it."""
    widths = Counter(len(cells) for _, cells in rows if len(cells) > 1)
    return max(widths.items(), key=lambda item: item[::-1], default=(0, 0))


def _regularity(rows: list[Row]) -> int:
    return sum(len(cells) > 1 for _, cells in rows) + _usual_width(rows)[1]


def _header_index(rows: list[Row]) -> int:
    """The first row that is not a title or a comment."""
    width = _usual_width(rows)[0]
    filled = [sum(map(bool, cells)) for _, cells in rows]
    for index, (_, cells) in enumerate(rows[:-1]):
        following = rows[index + 1][1]
        precedes_header = len(cells) != width == len(following) and not any(map(is_number, following))
        if filled[index] > max(filled) / 2 and not precedes_header:
            return index
    return len(rows) - 1 if filled[-1] > filled[0] else 0


def _fitted(header: list[str], head: list[list[str]]) -> list[str]:
    """The header at the width that all rows share, where it differs only by empty cells or by R's missing corner."""
    widths = {len(row) for row in head}
    if len(widths) != 1:
        return header
    width = widths.pop()
    if not any(header[width:]) and not any(cell for row in head for cell in row[len(header) :]):
        return (header + [""] * width)[:width]
    starts_with_label = header[0].casefold() in ("", "id", "query", "probe")
    return ["", *header] if width == len(header) + 1 and not starts_with_label else header
