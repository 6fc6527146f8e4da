"""A table of numbers as an array: converted once to raw floats, and then memory-mapped."""

import json
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..errors import InputError
from ..names import names_subject, words
from . import hints
from .content import Content, Grid
from .headers import counts_columns, numbers_rows
from .sheet import Sheet
from .values import is_missing, is_number


def is_matrix(sheet: Sheet) -> bool:
    return len(sheet.columns) > 1 and all(map(sheet.holds_numbers, sheet.columns[1:20]))


def as_matrix(content: Content, has_header: bool | None = None) -> Grid:
    if isinstance(content, Grid):
        return content
    sheet, (first, *rest) = content, content.columns
    header = [sheet.header[column] for column in sheet.columns]
    if has_header is None and header[1] == "V1" and counts_columns(header[1:]) and numbers_rows(sheet, first):
        return replace(_grid(sheet, [first], rest), ids=(None, None))  # as R writes a matrix that has no names
    # Whole numbers along the top can be ids, unless a number stands in the corner too.
    is_numbers = is_number(header[0]) and all(is_number(cell) or is_missing(cell) for cell in header)
    is_numbers |= (
        sheet.holds_fractions(first) and is_missing(header[0]) and any(re.search(r"\d[.,]\d", cell) for cell in header)
    )
    only_counts = counts_columns(header) and any(map(sheet.holds_fractions, sheet.columns[:20]))
    if (is_numbers and not only_counts) if has_header is None else not has_header:
        sheet = sheet.without_header()
    has_column_ids = sheet is content and not only_counts and not is_numbers
    if not has_column_ids and is_number(header[1]) and not sheet.holds_numbers(first):
        return _grid(sheet, [first], rest)
    if not has_column_ids or (sheet.holds_fractions(first) and not _is_corner(header[0])):
        grid = _grid(sheet, [], sheet.columns)
        return replace(grid, ids=(None, np.array(header, dtype=object))) if has_column_ids else grid
    if "" in header[1:]:
        raise InputError(f"Column {rest[header[1:].index('')] + 1:,} of {sheet.name} has scores but no id.")
    grid = _grid(sheet, [first], rest)
    # R puts an X before a column's name that starts with a digit, and not before a row's.
    is_from_r = all(re.match(r"X\d", name) for name in header[1:]) and all(
        cell[0].isdigit() for cell in sheet.cells(first)
    )
    return replace(grid, ids=(grid.ids[0], np.array([name[is_from_r:] for name in header[1:]], dtype=object)))


def _is_corner(cell: str) -> bool:
    return set(words(cell)) <= hints.SAMPLE_WORDS | hints.PROBE_WORDS | hints.GALLERY_WORDS or names_subject(cell)


def _grid(sheet: Sheet, ids: list[int], numbers: list[int]) -> Grid:
    values, texts = converted(sheet, ids, numbers)
    if ids and "" in texts[0]:
        raise InputError(f"Row {texts[0].index('') + 1:,} of the scores in {sheet.name} has no id.")
    return Grid(sheet.file, sheet.format, values, (np.array(texts[0], dtype=object) if ids else None, None))


def converted(sheet: Sheet, texts: list[int], numbers: list[int]) -> tuple[np.ndarray, list[list[str]]]:
    def convert(folder: Path) -> None:
        cells: list[list[str]] = [[] for _ in texts]
        rows, dtype = 0, "<f8"
        with (folder / "values").open("wb") as raw:
            for found_texts, values in sheet.number_blocks(texts, numbers):
                dtype = values.dtype.str
                labels = [pc.utf8_trim_whitespace(found).to_numpy(zero_copy_only=False) for found in found_texts]
                is_blank = np.isnan(values[:, 0]) & np.all([found == "" for found in labels], axis=0)
                # Without ids, a row of NaN is a probe that failed, and only a blank line is nothing.
                is_blank[is_blank] = np.isnan(values[is_blank]).all(axis=1) & bool(texts)
                for column, found in zip(cells, labels, strict=True):
                    column += found[~is_blank].tolist()
                raw.write((values[~is_blank] if is_blank.any() else values).data)
                rows += len(values) - int(is_blank.sum())
        pa.default_memory_pool().release_unused()
        if not rows:
            raise InputError(f"{sheet.name} has a header but no rows.")
        (folder / "about").write_text(json.dumps({"dtype": dtype, "rows": rows, "texts": cells}))

    folder = sheet.file.derived((sheet.name, texts, numbers, sheet.header[:1]), convert)
    about = json.loads((folder / "about").read_bytes())
    values = np.memmap(folder / "values", about["dtype"], "r", shape=(about["rows"], len(numbers)))
    return np.asarray(values), about["texts"]
