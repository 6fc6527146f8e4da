"""Tables whose columns have types: Parquet files, and vectors in memory."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ...errors import InputError
from .. import limits
from ..content import Content, Grid
from ..file import File
from ..sheet import HEAD_CELLS, HEAD_ROWS, NumberBlock, Sheet

BATCH_CELLS = 2**22
FAULTS = (pa.ArrowException, ValueError, KeyError, TypeError)


@dataclass(frozen=True, eq=False)
class TypedSheet(Sheet):
    tables: Callable[[], Iterator[Any]]
    fractions: frozenset[int]  # the columns of floats

    def holds_fractions(self, column: int) -> bool:
        return super().holds_fractions(column) or (column in self.fractions and len(self.columns) > 20)

    def batches(self, texts: Collection[int], numbers: Collection[int]) -> Iterator[Any]:
        with self.file.reading("a table of scores" if numbers else "a table", *FAULTS):
            for table in self.tables():
                columns = [*(_as_text(table[column]) for column in texts), *(_as_numbers(table[n]) for n in numbers)]
                yield pa.record_batch(columns, names=list(map(str, range(len(columns)))))

    def number_blocks(self, texts: list[int], numbers: list[int]) -> Iterator[NumberBlock]:
        for batch in self.batches(texts, numbers):
            block = batch.select(range(len(texts), batch.num_columns))
            yield batch.columns[: len(texts)], np.asarray(block.to_tensor(null_to_nan=True))


def open_parquet(file: File) -> Content:
    with file.reading("Parquet", *FAULTS):
        with pq.ParquetFile(file.path) as parquet:
            schema, about = parquet.schema_arrow, parquet.metadata
        limits.check_columns(file.name, len(schema), limits.MAX_COLUMNS)
        # Asking a damaged file's metadata for more than this can abort the process.
        values = sum(about.row_group(group).num_rows for group in range(about.num_row_groups))
        limits.check_bytes(
            f"Unpacked, {file.name}", values * len(schema), limits.unpacked_limit(file.path.stat().st_size)
        )
        # pandas writes its index last.
        index = [name for name in (schema.pandas_metadata or {}).get("index_columns", ()) if isinstance(name, str)]
        order = sorted(range(len(schema)), key=lambda column: schema.field(column).name not in index)
        names = [schema.field(column).name for column in order]
        vectors = [field.name for field in schema if pa.types.is_nested(field.type) and field.type.num_fields == 1]
        if len(vectors) == 1:
            return _embeddings(file, pq.read_table(file.path).select(order), vectors[0])

    def tables(rows: int = max(BATCH_CELLS // max(len(names), 1), 1)) -> Iterator[Any]:
        with pq.ParquetFile(file.path, page_checksum_verification=True) as parquet:
            yield from (batch.select(order) for batch in parquet.iter_batches(rows))

    header = ["" if name.startswith("__index_level_") else name.strip() for name in names]
    return _sheet(file, "Parquet", header, tables)


def sheet_of(file: File, kind: str, columns: Mapping[str, Any]) -> Sheet:
    with file.reading("a table", *FAULTS):
        batch = pa.record_batch({name: _native(column) for name, column in columns.items()})
    return _sheet(file, kind, list(columns), lambda: iter([batch]))


def _native(column: Any) -> Any:
    return column.astype(column.dtype.newbyteorder("="), copy=False) if isinstance(column, np.ndarray) else column


def _sheet(file: File, kind: str, header: list[str], tables: Callable[[], Iterator[Any]]) -> Sheet:
    with file.reading(kind, *FAULTS):
        first = next((table for table in tables() if len(table)), None)
        if first is None or not header:
            raise InputError(f"{file.name} has no rows.")
        start = first.slice(0, min(HEAD_ROWS, max(10, HEAD_CELLS // len(header))))
        head = list(map(list, zip(*(_as_text(column).to_pylist() for column in start.columns), strict=True)))
    fractions = frozenset(column for column, field in enumerate(first.schema) if pa.types.is_floating(field.type))
    return TypedSheet(file, kind, header, head, tables, fractions)


def _embeddings(file: File, table: Any, name: str) -> Grid:
    """A column of lists holds a vector for each row."""
    lengths = pc.list_value_length(table[name]).fill_null(0).to_numpy()
    if len(set(lengths.tolist()) - {0}) != 1:
        raise InputError(f"In {file.name}, the lists under '{name}' are not all of one length.")
    numbers = _as_numbers(pc.list_flatten(table[name])).to_numpy()
    values = np.full((len(table), lengths.max()), np.nan, numbers.dtype)
    values[lengths > 0] = numbers.reshape(-1, lengths.max())
    others = pa.table({other: _as_text(table[other]) for other in table.column_names if other != name})
    return Grid(
        file, "Parquet", values, is_embeddings=True, row_table=others.to_pandas() if others.num_columns else None
    )


def _as_text(column: Any) -> Any:
    """An id stored as 7.0 is 7, and NaN is missing."""
    if pa.types.is_floating(column.type):
        column = pc.if_else(pc.is_nan(column := _as_numbers(column)), None, column)
    texts = pc.cast(column, pa.string()).fill_null("")
    texts.validate(full=True)  # Parquet's strings come unchecked
    return texts


def _as_numbers(column: Any) -> Any:
    return column if column.type == pa.float32() else pc.cast(column, pa.float64(), safe=False)
