"""Delimited text: its layout, learned from the first lines, and its rows, cut up by Arrow a block at a time.

Arrow's own CSV reader pays for each column in each block, which is slow and large for thousands of columns. Here all
the cells of a block are one array.
"""

import codecs
import io
import re
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, Self, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from bs4.dammit import UnicodeDammit

from ...arrays import Floats, Ints
from ...errors import InputError
from ...lazy import cached_property
from ...progress import tracked
from ...wording import counted
from . import limits
from .cells import GROUPED, NotANumber, floats, sure_decimal_mark
from .file import File
from .sheet import HEAD_ROWS, Grid, Sheet
from .text_layout import COMMENT, ERROR_VALUE, SPACES, Layout, find_layout, parse

HEAD_BYTES, LONGEST_HEAD_BYTES, HEAD_LETTERS = 2**22, 2**26, 160_000
BATCH_LETTERS = 2**21
THREADS = 2
USUAL_ENCODING = "windows-1252"

Made = TypeVar("Made")


@dataclass(frozen=True, eq=False)
class TextSheet(Sheet):
    encoding: str
    layout: Layout

    def with_header(self, has_header: bool) -> Self:
        return replace(self, has_header=has_header, header=self.header if has_header else [""] * len(self.header))

    @cached_property
    def rows(self) -> list[list[str]]:
        """The first ones, whatever their widths."""
        return [self.layout.first[1], *self.layout.head] if self.has_header is False else self.layout.head

    def head(self, column: str) -> list[str]:
        place = self.places[column]
        return [row[place] for row in self.rows if place < len(row)]

    def decimal_mark(self, cells: Sequence[str]) -> str | None:
        """By these cells, else by the rest of the file. Failing both, semicolons go with decimal commas."""
        others = (cell for row in self.rows for cell in row) if self.format == "text" else ["0.0"]
        if mark := sure_decimal_mark(cells) or sure_decimal_mark(others):
            return mark
        doubtful = {mark for mark in ".," for cell in cells if GROUPED[mark].fullmatch(cell)}
        if self.layout.delimiter == ";":
            return "." if doubtful == {"."} else ","
        return None if "," in doubtful else "."

    def texts(self, column: str) -> "pd.Series[str]":
        return self._table[0][column]

    def numbers(self, column: str) -> Floats:
        return self._floats(pa.array(self.texts(column)), self._table[1], [column], self._mark([column]))[:, 0]

    def grid(self, texts: Sequence[str], numbers: Sequence[str]) -> Grid:
        is_number, mark = np.isin(self.titles, numbers), self._mark(numbers)
        in_file_order = sorted(set(numbers), key=self.places.__getitem__)
        order = slice(None) if in_file_order == list(numbers) else list(map(in_file_order.index, numbers))

        def convert(rows: Any, lines: Ints) -> Grid:
            cells = pc.list_flatten(rows).filter(np.tile(is_number, len(rows)))
            values = self._floats(cells, lines, in_file_order, mark)[:, order]
            return values, [self._column(rows, name) for name in texts]

        # Without ids, a row of empty cells is a probe that failed.
        return self._mapped(texts, numbers, self._map(convert, keeps_empty_rows=not texts))

    @cached_property
    def row_count(self) -> int:
        return sum(self._map(lambda rows, _: len(rows)))

    def all_rows(self) -> list[list[str]]:
        """From the very first line, whatever their widths."""
        lines = [line for _, block in self._batches(0) for line in block.decode().split("\n")]
        return [cells for _, cells in parse(lines, self.layout.delimiter)]

    @cached_property
    def _table(self) -> tuple[pd.DataFrame, Ints]:
        """Every column as text, and the line of each row."""
        parts = list(self._map(lambda rows, lines: ([self._column(rows, name) for name in self.columns], lines)))
        columns = (pd.concat(pieces, ignore_index=True) for pieces in zip(*(part for part, _ in parts), strict=True))
        return pd.DataFrame(dict(zip(self.columns, columns, strict=True))), np.concatenate([at for _, at in parts])

    @cached_property
    def _blank_columns(self) -> set[str]:
        return set(self.titles) - set(self.columns)

    def _column(self, rows: Any, name: str) -> "pd.Series[str]":
        return pd.Series(pc.utf8_trim_whitespace(pc.list_element(rows, self.places[name])), dtype="str")

    def _mark(self, columns: Sequence[str]) -> str:
        cells = [cell for column in columns[:HEAD_ROWS] for cell in self.cells(column)]
        if (mark := self.decimal_mark(cells)) is None:
            raise InputError(
                f"In {self.name}, '{next(filter(GROUPED[','].fullmatch, cells))}' may have a decimal comma or a "
                "thousands separator. Save the scores with a decimal point and no separators."
            )
        return mark

    def _floats(self, cells: Any, lines: Ints, columns: Sequence[str], mark: str) -> Floats:
        try:
            return floats(cells, mark, self.missing).reshape(-1, len(columns))
        except NotANumber as fault:
            row, column = divmod(fault.args[0], len(columns))
            raise InputError(
                f"Line {lines[row]:,} of {self.name} has '{cells[fault.args[0]].as_py().strip()[:40]}' under "
                f"'{columns[column]}', where a number such as 0{mark}5 belongs. If it marks a failed comparison, say "
                "so (--missing, or missing=)."
            ) from None

    def _map(self, make: Callable[[Any, Ints], Made], keeps_empty_rows: bool = False) -> Iterator[Made]:
        """What `make` gives for each block of rows and their lines."""
        if not self.rows:
            raise InputError(f"{self.name} has a header but no rows.")
        batches = self._batches(self.layout.first[0] - (self.has_header is False))
        batches = tracked(batches, f"Reading {self.name}", self.file.path.stat().st_size // BATCH_LETTERS + 1)
        with ThreadPoolExecutor(THREADS) as pool:
            while some := list(islice(batches, 2 * THREADS)):
                yield from pool.map(lambda batch: make(*self._split(batch[0], batch[1], keeps_empty_rows)), some)
        pa.default_memory_pool().release_unused()

    def _batches(self, start: int) -> Iterator[tuple[int, bytes]]:
        """Whole lines in UTF-8, with the number of the first. `start` lines are skipped."""
        with self.file.reading("text"), self.file.path.open(encoding=self.encoding) as stream:
            if stream.read(1) != "\ufeff":
                stream.seek(0)
            for _ in range(start):
                stream.readline()
            while text := stream.read(BATCH_LETTERS) + stream.readline():
                if '"' in text and text.count('"') % 2:  # a quoted cell goes on in the next lines
                    for line in islice(stream, HEAD_ROWS):
                        text += line
                        if line.count('"') % 2:
                            break
                block = text.encode()
                yield start + 1, block.rstrip(b"\0\x1a")
                start += int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))

    def _split(self, start: int, block: bytes, keeps_empty_rows: bool) -> tuple[Any, Ints]:
        """The rows of cells, and the line of each."""
        delimiter, width, mark = self.layout.delimiter, len(self.header), re.escape(self.layout.delimiter)
        ends = pa.py_buffer(np.array([0, len(block) - block.endswith(b"\n")], np.int64))
        lines = pc.split_pattern(pa.LargeStringArray.from_buffers(1, ends, pa.py_buffer(block)), "\n").flatten()
        is_comment = np.zeros(len(lines), bool)
        if self.layout.has_comments and (b"#" in block or b"%" in block):
            starts = [np.asarray(pc.match_substring_regex(lines, start)) for start in (COMMENT, ERROR_VALUE)]
            is_comment = starts[0] & ~starts[1]
        blanks = " " if keeps_empty_rows or width == 1 else f' \t"{delimiter}'
        is_row = ~is_comment & (np.asarray(pc.binary_length(pc.ascii_ltrim(lines, blanks))) > 0)
        numbers: Ints = start + np.flatnonzero(is_row)
        kept, is_plain = lines if is_row.all() else lines.filter(is_row), True
        if b'"' in block:  # around cells that do not need them, quotes can simply go
            is_plain = pc.all(pc.match_substring_regex(kept, f'^(("[^"{mark}]*"|[^"{mark}]*)({mark}|$))*$')).as_py()
            kept = pc.replace_substring(kept, '"', "")
        if delimiter == SPACES:
            rows = pc.ascii_split_whitespace(pc.ascii_trim_whitespace(kept))
        else:
            rows = pc.split_pattern(kept, delimiter)
        if not is_plain or (np.asarray(pc.list_value_length(rows)) != width).any():
            cleared = pc.if_else(is_comment, "", lines).to_pylist()
            rows, numbers = self._split_slowly(start, [f"{line}\n" for line in cleared])
        for place in np.flatnonzero(is_comment).tolist():
            self.skipped[start + place] = lines[place].as_py().lstrip()[0]
        for title in self._blank_columns:
            if (is_filled := (self._column(rows, title) != "").to_numpy()).any():
                raise InputError(f"Line {numbers[is_filled.argmax()]:,} of {self.name} has a cell under no header.")
        return rows, numbers

    def _split_slowly(self, start: int, lines: list[str]) -> tuple[Any, Ints]:
        width = len(self.header)
        rows = parse(lines, self.layout.delimiter, width)
        for line, cells in rows:
            if len(cells) != width:
                raise InputError(
                    f"Line {start + line - 1:,} of {self.name} (starting with '{cells[0][:40]}') has "
                    f"{counted(len(cells), 'cell')}, but should have {width:,}."
                )
        numbers = start - 1 + np.array([line for line, _ in rows], int)
        return pa.array([cells for _, cells in rows], pa.list_(pa.large_string())), numbers


def open_text(file: File, kind: str = "text", encoding: str | None = None, comments: bool | None = None) -> TextSheet:
    """A `kind` of file that was converted to text has commas between its cells, and decimal points."""
    text = UnicodeDammit(_start(file), user_encodings=["utf-8", encoding or USUAL_ENCODING])
    if not text.original_encoding or "\0" in (head := str(text.unicode_markup).rstrip("\0\x1a")):
        raise InputError(
            f"{file.name} is in no format that can be read. Give CSV or other text, Excel, Parquet, NumPy, MATLAB "
            "or BEE."
        )
    lines = list(islice(io.StringIO(head, newline=None), HEAD_ROWS))
    lines = lines[: max(10, HEAD_LETTERS * len(lines) // max(sum(map(len, lines)), 1))]
    layout = find_layout(lines, kind != "text", comments)
    if layout is None:
        raise InputError(f"{file.name} is empty.")
    limits.check_columns(file.name, len(layout.first[1]), limits.MAX_COLUMNS)
    return TextSheet(file, kind, layout.first[1], codecs.lookup(text.original_encoding).name, layout, has_header=None)


def _start(file: File) -> bytes:
    """Whole lines only, and in UTF-16 whole characters."""
    with file.reading("text"), file.path.open("rb") as stream:
        start = stream.read(HEAD_BYTES)
        if max(start.count(b"\n"), start.count(b"\r")) < 5:
            start += stream.read(LONGEST_HEAD_BYTES)
        if not stream.read(1):
            return start or b"\n"
    start = start[: max(start.rfind(b"\n"), start.rfind(b"\r")) + 1]
    if not start:
        longest = limits.size_text(LONGEST_HEAD_BYTES)
        raise InputError(f"{file.name} is no table: its first line is longer than {longest}.")
    return start + b"\0" if start.startswith(codecs.BOM_UTF16_LE) and len(start) % 2 else start
