"""A score matrix in delimited text, converted once to raw floats and then memory-mapped."""

import json
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import numpy as np
import pyarrow.compute as pc

from ..arrays import Floats
from ..errors import InputError
from ..files import replacing
from ..study.from_array import source_from_array
from ..study.sources import Orientation, Source
from .sheet import Sheet
from .values import is_missing, is_number


@dataclass(frozen=True)
class _Labels:
    shape: tuple[int, int]
    rows: list[str] | None
    columns: list[str] | None


def is_matrix(sheet: Sheet) -> bool:
    return len(sheet.columns) > 1 and all(map(sheet.holds_numbers, sheet.columns[1:20]))


def read_matrix(sheet: Sheet, probes: Orientation, cache: Path | None) -> Source:
    """With a `cache` folder the converted matrix is kept there, for as long as the file stays the same."""
    values, labels = _cached(sheet, cache) if cache else _temporary(sheet)
    ids = (labels.rows, labels.columns)
    if probes == "columns":
        values, ids = values.T, ids[::-1]
    return source_from_array(sheet.name, values, (None, None), ids)


def _temporary(sheet: Sheet) -> tuple[Floats, _Labels]:
    with tempfile.TemporaryFile() as raw:
        labels = _convert(sheet, raw)
        return np.memmap(raw, "<f8", "r", shape=labels.shape), labels


def _cached(sheet: Sheet, cache: Path) -> tuple[Floats, _Labels]:
    status = sheet.path.stat()
    stamp = [status.st_size, status.st_mtime_ns]
    raw_path, labels_path = cache / f"{sheet.name}.f8", cache / f"{sheet.name}.json"
    stored = json.loads(labels_path.read_bytes()) if labels_path.exists() and raw_path.exists() else {}
    if stored.get("stamp") != stamp:
        with replacing(labels_path) as out, replacing(raw_path) as raw:
            stored = {"stamp": stamp, "labels": vars(_convert(sheet, raw))}
            out.write(json.dumps(stored).encode())
    labels = _Labels(**stored["labels"])
    return np.memmap(raw_path, "<f8", "r", shape=tuple(labels.shape)), labels


def _convert(sheet: Sheet, raw: IO[bytes]) -> _Labels:
    first, *numbers = sheet.columns
    column_ids = [sheet.header[column] for column in numbers]
    labelled = not _has_no_labels(sheet)
    if not labelled:
        sheet, numbers = sheet.without_header(), sheet.columns
    elif "" in column_ids:
        raise InputError(f"Column {numbers[column_ids.index('')] + 1:,} of {sheet.name} has scores but no id.")
    row_ids: list[str] = []
    rows = 0
    for batch in sheet.batches([first] if labelled else [], numbers):
        values = np.asarray((batch.remove_column(0) if labelled else batch).to_tensor(null_to_nan=True), "<f8")
        if labelled:
            ids = pc.utf8_trim_whitespace(batch.column(0)).to_numpy(zero_copy_only=False)
            if not np.isnan(values[ids == ""]).all():
                raise InputError(
                    f"Row {rows + int(np.argmax(ids == '')) + 1:,} of the scores in {sheet.name} has no id."
                )
            values = values if ids.all() else values[ids != ""]
            row_ids += ids[ids != ""].tolist()
        raw.write(values.data)
        rows += len(values)
    raw.flush()
    return _Labels((rows, len(numbers)), row_ids if labelled else None, column_ids if labelled else None)


def _has_no_labels(sheet: Sheet) -> bool:
    """Whole numbers along the top can be ids, unless a number stands in the corner too."""
    header = [sheet.header[column] for column in sheet.columns]
    return is_number(header[0]) and all(is_number(cell) or is_missing(cell) for cell in header)
