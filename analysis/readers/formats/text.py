"""Delimited text: its layout, learned from the first lines, and its rows, streamed by Arrow."""

import csv
import io
from collections.abc import Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import islice, product
from pathlib import Path
from typing import Any, Self

import charset_normalizer
import pyarrow as pa
import pyarrow.csv

from ...errors import InputError
from ...wording import counted
from .. import limits
from ..file import File
from ..sheet import HEAD_CELLS, HEAD_ROWS, NumberBlock, Sheet
from ..values import NO_SCORE, Ambiguous, Locale, is_number, sure_decimal_mark
from .text_layout import SPACES, find_layout
from .text_numbers import Irregular, number_block

HEAD_BYTES = 2**22
LONGEST_HEAD_BYTES = 2**26
BATCH_BYTES = 2**20
THREADS = 2
# Arrow compares cells letter for letter.
NO_SCORE_SPELLINGS = sorted(
    space + "".join(letters)
    for text in NO_SCORE
    for letters in product(*({letter, letter.upper()} for letter in text))
    for space in ("", " ")
)


@dataclass(frozen=True, eq=False, kw_only=True)
class TextSheet(Sheet):
    encoding: str
    delimiter: str
    header_line: int
    skipped_lines: int  # before the first row of data
    line_bytes: int
    sure_mark: str | None

    @property
    def locale(self) -> Locale:
        return Locale(self.delimiter, self.sure_mark)

    @property
    def header_may_be_data(self) -> bool:
        return self.skipped_lines == self.header_line

    def without_header(self) -> Self:
        if not self.header_may_be_data:
            return self
        used = set(self.columns)
        names = [f"column {column + 1}" if column in used else "" for column in range(len(self.header))]
        return replace(self, header=names, skipped_lines=self.header_line - 1, head=[self.header, *self.head])

    def batches(self, texts: Collection[int], numbers: Collection[int]) -> Iterator[Any]:
        types = {**{str(column): pa.string() for column in texts}, **{str(column): pa.float64() for column in numbers}}
        mark = self._decimal_mark(numbers)
        cutting = pyarrow.csv.ParseOptions(
            delimiter=self.delimiter, newlines_in_values=True, invalid_row_handler=self._skip_blank
        )
        typing = pyarrow.csv.ConvertOptions(
            column_types=types, include_columns=list(types), null_values=NO_SCORE_SPELLINGS, decimal_point=mark
        )
        with self._reader(len(self.header), cutting, typing, numbers) as reader:
            yield from reader

    def number_blocks(self, texts: list[int], numbers: list[int]) -> Iterator[NumberBlock]:
        whole_lines = pyarrow.csv.ParseOptions(delimiter="\x01", quote_char=False)
        as_text = pyarrow.csv.ConvertOptions(column_types={"0": pa.string()})
        about = (self.delimiter, self._decimal_mark(numbers), len(self.header), texts, numbers)
        with self._reader(1, whole_lines, as_text, numbers) as reader, ThreadPoolExecutor(THREADS) as pool:
            while some := list(islice(reader, 2 * THREADS)):
                yield from pool.map(lambda batch: number_block(batch[0], *about), some)

    def _decimal_mark(self, numbers: Collection[int]) -> str:
        try:
            return self.locale.decimal_mark(
                [cell for column in islice(numbers, HEAD_ROWS) for cell in self.cells(column)]
            )
        except Ambiguous as doubt:
            raise InputError(
                f"In {self.name}, {doubt}. Save the scores with a decimal point and no separators."
            ) from None

    @contextmanager
    def _reader(self, width: int, cutting: Any, typing: Any, numbers: Collection[int]) -> Iterator[Any]:
        if not self.head:
            raise InputError(f"{self.name} has a header but no rows.")
        reading = pyarrow.csv.ReadOptions(
            column_names=list(map(str, range(width))),
            skip_rows=self.skipped_lines,
            block_size=max(BATCH_BYTES, 8 * self.line_bytes),
            encoding=self.encoding.replace("utf_8", "utf8"),
            use_threads=False,
        )
        with self.file.reading("text", csv.Error):
            path = self._tidy_copy() if self.delimiter == SPACES else self.file.path
            try:
                with pyarrow.csv.open_csv(pa.input_stream(path, compression=None), reading, cutting, typing) as reader:
                    yield reader
            except (pa.ArrowInvalid, Irregular) as error:
                fault = self._find_fault(path, numbers, self._decimal_mark(numbers))
                raise InputError(fault or f"{self.name} cannot be read as a table. {str(error)[:200]}") from None

    def _tidy_copy(self) -> Path:
        """With one space between cells, since Arrow takes each space for a column."""

        def write(folder: Path) -> None:
            with (
                self.file.path.open(encoding=self.encoding) as text,
                (folder / "text").open("w", encoding=self.encoding) as out,
            ):
                while block := (text.read(BATCH_BYTES) + text.readline()).replace("\t", " ").lstrip("\ufeff "):
                    while "  " in block:
                        block = block.replace("  ", " ")
                    out.write(block.replace(" \n", "\n").replace("\n ", "\n").rstrip(" "))

        return self.file.derived("single spaces", write) / "text"

    def _skip_blank(self, row: Any) -> str:
        return "error" if row.text.replace(self.delimiter, "").strip(" \t\r\n\x1a") else "skip"

    def _find_fault(self, path: Path, numbers: Collection[int], mark: str) -> str | None:
        """Arrow does not say on which line it stopped."""
        with path.open(encoding=self.encoding, newline="") as stream:
            reader = csv.reader(stream, delimiter=self.delimiter)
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
                    if cell.lower() not in NO_SCORE and (not is_number(cell) or {".": ",", ",": "."}[mark] in cell):
                        return (
                            f"{where} has '{cell[:40]}' under '{self.header[column]}', where a number such as "
                            f"0{mark}5 belongs."
                        )
        return None


def open_text(file: File, converted_from: str | None = None) -> TextSheet:
    """What was `converted_from` another format has commas between its cells, and decimal points."""
    text = charset_normalizer.from_bytes(
        _start(file), cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=10, preemptive_behaviour=False
    ).best()
    if text is None or "\0" in str(text)[:-1]:
        raise InputError(
            f"{file.name} is in no format that can be read. Give CSV or other text, Excel, Parquet, NumPy, MATLAB "
            "or BEE."
        )
    lines = list(islice(io.StringIO(str(text).rstrip("\0"), newline=None), HEAD_ROWS))
    lines = lines[: max(10, HEAD_CELLS * 8 * len(lines) // max(sum(map(len, lines)), 1))]
    layout = find_layout(lines, "," if converted_from else None)
    if layout is None:
        raise InputError(f"{file.name} is empty.")
    limits.check_columns(file.name, len(layout.header), limits.MAX_COLUMNS)
    mark = "." if converted_from else sure_decimal_mark(cell for row in layout.head for cell in row)
    return TextSheet(
        file,
        converted_from or "text",
        layout.header,
        layout.head,
        encoding=text.encoding,
        delimiter=layout.delimiter,
        header_line=layout.header_line,
        skipped_lines=layout.header_line,
        line_bytes=max(map(len, lines)),
        sure_mark=mark,
    )


def _start(file: File) -> bytes:
    """Whole lines only, and in UTF-16 whole characters."""
    with file.reading("text"), file.path.open("rb") as stream:
        start = stream.read(HEAD_BYTES)
        if max(start.count(b"\n"), start.count(b"\r")) < 5:
            start += stream.read(LONGEST_HEAD_BYTES)
        if not stream.read(1):
            return start
    start = start[: max(start.rfind(b"\n"), start.rfind(b"\r")) + 1]
    if not start:
        raise InputError(
            f"{file.name} is no table: its first line is longer than {limits.size_text(LONGEST_HEAD_BYTES)}."
        )
    return start + b"\0" * (len(start) % 2)
