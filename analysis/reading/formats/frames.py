"""Tables whose columns have types: DataFrames and Parquet files."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from ...arrays import Floats
from ...errors import InputError
from ...lazy import cached_property
from ...names import as_text
from . import limits
from .cells import Kind, NotANumber, floats, kind_of, kinds_of_numbers
from .converting import convert
from .file import File
from .sheet import HEAD_ROWS, Grid, Sheet

BATCH_CELLS = 2**22
LISTS = (list, tuple, np.ndarray)
FAULTS = (pa.ArrowException, ValueError, KeyError, TypeError)


@dataclass(frozen=True, eq=False)
class FrameSheet(Sheet):
    first: pd.DataFrame = field(repr=False)  # all rows, unless there are `batches`
    batches: Callable[[], Iterator[pd.DataFrame]] | None = field(repr=False)
    _texts: dict[str, "pd.Series[str]"] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def kinds(self) -> dict[str, Kind]:
        is_numeric = [dtype.kind in "biuf" for dtype in self.first.dtypes]
        numeric = iter(kinds_of_numbers(self.first.iloc[:HEAD_ROWS, is_numeric].to_numpy(float, na_value=np.nan)))
        return {title: next(numeric) if is_numeric[at] else self._kind(title) for at, title in enumerate(self.titles)}

    def _kind(self, column: str) -> Kind:
        values = self.first.iloc[:HEAD_ROWS, self.places[column]]
        return "vectors" if any(isinstance(value, LISTS) for value in values) else kind_of(self.cells(column))

    @cached_property
    def _whole(self) -> pd.DataFrame:
        return pd.concat(self.batches(), ignore_index=True) if self.batches else self.first

    def head(self, column: str) -> list[str]:
        return as_texts(self.first.iloc[:HEAD_ROWS, self.places[column]]).tolist()

    def texts(self, column: str) -> "pd.Series[str]":
        if column not in self._texts:
            self._texts[column] = as_texts(self._whole.iloc[:, self.places[column]])
        return self._texts[column]

    def numbers(self, column: str) -> Floats:
        return self._floats(self._whole, [column])[:, 0]

    def grid(self, texts: Sequence[str], numbers: Sequence[str]) -> Grid:
        def convert(rows: pd.DataFrame) -> Grid:
            return self._floats(rows, numbers), [as_texts(rows.iloc[:, self.places[column]]) for column in texts]

        return self._mapped(texts, numbers, map(convert, self.batches())) if self.batches else convert(self.first)

    def _floats(self, rows: pd.DataFrame, columns: Sequence[str]) -> Floats:
        chosen = rows.iloc[:, [self.places[column] for column in columns]]
        if self.kinds[columns[0]] == "vectors":
            vectors = chosen.iloc[:, 0].tolist()
            with self.file.reading("vectors of one length", *FAULTS):
                shapes = {np.shape(vector) for vector in vectors} - {(), (0,)}
                failed = np.full(min(shapes), np.nan, np.float32)
                values = np.stack([vector if np.shape(vector) in shapes else failed for vector in vectors])
                return values if values.dtype.kind == "f" else values.astype(float)
        if all(dtype.kind in "biuf" for dtype in set(chosen.dtypes)):
            return chosen.to_numpy(np.float32 if set(chosen.dtypes) == {np.dtype("f4")} else float)
        cells = as_texts(chosen.to_numpy(object).ravel())
        try:
            return floats(pa.array(cells), ".", self.missing).reshape(chosen.shape)
        except NotANumber as fault:
            cell, column = cells[fault.args[0]], columns[fault.args[0] % len(columns)]
            raise InputError(f"{self.name} has '{cell[:40]}' under '{column}', where a number belongs.") from None


def as_texts(values: Any) -> "pd.Series[str]":
    """A column of any type as text. An id stored as 7.0 is 7, and a missing value is empty."""
    column = pd.Series(_native(values)).reset_index(drop=True)
    if column.dtype != "str":
        if column.dtype == object:
            column = column.map(lambda value: repr(value) if isinstance(value, (dict, set, *LISTS)) else value)
        codes, distinct = column.factorize()
        # Arrow writes a float32 with the digits that it has, and a million numbers quickly.
        is_fractions = distinct.dtype.kind == "f" and not (distinct == np.round(distinct)).all()
        texts = pa.array(distinct).cast(pa.string()) if is_fractions else list(map(as_text, distinct.tolist()))
        column = pd.Series(pd.array(texts, dtype="str").take(codes, allow_fill=True))
    return column.fillna("").str.strip()


def _native(values: Any) -> Any:
    if not isinstance(values, np.ndarray):
        return values
    if values.dtype.kind == "S":
        return np.strings.decode(values, errors="replace")
    return values.astype(np.float32 if values.dtype == np.float16 else values.dtype.newbyteorder("="), copy=False)


def frame_sheet(file: File, kind: str, table: Any, is_named: bool = True, batches: Any = None) -> Sheet:
    """`table` is a DataFrame, or columns by their names."""
    frame = table if isinstance(table, pd.DataFrame) else pd.DataFrame({key: _native(table[key]) for key in table})
    if frame.empty:
        raise InputError(f"{file.name} has no rows.")
    header = [as_text(name).strip() if is_named else "" for name in frame.columns]
    levels = {
        name: as_texts(dtype.categories).tolist()
        for name, dtype in zip(header, frame.dtypes, strict=True)
        if isinstance(dtype, pd.CategoricalDtype) and not batches
    }
    return FrameSheet(file, kind, header, frame, batches, has_header=is_named, levels=levels)


def index_columns(index: "pd.Index[Any]", columns: Sequence[Any]) -> pd.DataFrame:
    """An index as a table's first columns. Plain row numbers count only beside columns that have numbers for ids."""
    names = list(map(as_text, columns))
    has_numbered_ids = all(map(str.isdecimal, names)) and names != list(map(str, range(len(names))))
    if index.names == [None] and index.equals(pd.RangeIndex(len(index))) and not has_numbered_ids:
        return pd.DataFrame()
    titles = ["" if name is None or name in names else name for name in index.names]
    return index.to_frame(index=False).set_axis(titles, axis=1)


def open_frame(file: File, frame: pd.DataFrame) -> Sheet:
    index = index_columns(frame.index, frame.columns.tolist())
    sheet = frame_sheet(file, "DataFrame", pd.concat([index, frame.reset_index(drop=True)], axis=1))
    return replace(sheet, index_columns=len(index.columns))


def _check_decoded_size(file: File, schema: Any, about: Any) -> None:
    """Refuse a Parquet file that decodes to far more than its size, before any of it is decoded here.

    Asking a damaged file's metadata about a column can abort the process. So where the row groups' sizes leave a doubt,
    the converter measures.
    """
    limit = limits.unpacked_limit(file.packed_bytes)
    groups = [about.row_group(group) for group in range(about.num_row_groups)]
    size = sum(max(group.total_byte_size, 8 * group.num_rows * len(schema)) for group in groups)
    has_texts = not all(map(pa.types.is_primitive, schema.types))
    # The texts of one row are at most as long as their group, while a list can have any length.
    most = size + sum(group.num_rows * group.total_byte_size for group in groups)
    if size <= limit and has_texts and (most > limit or any(map(pa.types.is_nested, schema.types))):
        size = convert(file, "parquet")[1]["bytes"]
    if size > limit:
        raise InputError(
            f"{file.name} decodes to more than {limits.size_text(limit)}, the limit for a file of "
            f"{limits.size_text(file.packed_bytes)}. If it is genuine, save it as CSV or .npy."
        )


def open_parquet(file: File) -> Sheet:
    with file.reading("Parquet", *FAULTS):
        with pq.ParquetFile(file.path) as parquet:
            schema, about = parquet.schema_arrow, parquet.metadata
        limits.check_columns(file.name, len(schema), limits.MAX_COLUMNS)
        rows = sum(about.row_group(group).num_rows for group in range(about.num_row_groups))
        _check_decoded_size(file, schema, about)
        # pandas stores an index of evenly spaced numbers as metadata alone, and any other as the last columns.
        index = (schema.pandas_metadata or {}).get("index_columns", [])
        stored, front = [name for name in index if isinstance(name, str)], pd.DataFrame()
        if index and not stored:
            numbers = pd.RangeIndex(index[0]["start"], index[0]["stop"], index[0]["step"], name=index[0]["name"])
            front = index_columns(numbers[:rows], schema.names)

    def batches() -> Iterator[pd.DataFrame]:
        with file.reading("Parquet", *FAULTS), pq.ParquetFile(file.path, page_checksum_verification=True) as parquet:
            start = 0
            for batch in filter(len, parquet.iter_batches(max(BATCH_CELLS // max(len(schema), 1), HEAD_ROWS))):
                batch.validate(full=True)  # Parquet's strings come unchecked
                frame = batch.to_pandas(ignore_metadata=True, integer_object_nulls=True)
                frame = frame[[*stored, *frame.columns.drop(stored)]]
                frame.columns = frame.columns.str.replace(r"^__index_level_\d+__$", "", regex=True)
                yield pd.concat([front[start : start + len(frame)].reset_index(drop=True), frame], axis=1)
                start += len(frame)

    return frame_sheet(file, "Parquet", next(batches(), pd.DataFrame()), batches=batches)
