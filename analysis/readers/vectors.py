"""Files of embeddings: knowing them from a matrix of scores, and telling a vector's numbers from the columns beside
it.
"""

import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd

from ..errors import InputError
from ..names import words
from . import hints
from .content import Content, Grid
from .grids import converted
from .headers import counts_columns, numbers_rows, with_header_settled
from .sheet import Sheet

# Kaldi writes a vector between these.
BRACKETS = {"[", "]"}
DIMENSION_WORDS = hints.EMBEDDING_WORDS | {"d", "e", "f", "v", "x", "var", "column"}
USUAL_MULTIPLE = 32


def looks_like_embeddings(content: Content) -> bool:
    """Never where the headers could be the ids of a gallery."""
    if isinstance(content, Grid):
        return content.is_embeddings
    sheet = _settled(content, None)
    family, first = _dimensions(sheet), sheet.columns[0]
    headers = [sheet.header[column] for column in family]
    if len(family) < 4 or (not counts_columns([re.sub(r"\D", "", name) for name in headers]) and sheet is content):
        return False
    prefix, has_text_ids = set(words(re.sub(r"\d+", " ", headers[0]))), not sheet.holds_numbers(first)
    if not prefix <= DIMENSION_WORDS or (has_text_ids and set(headers) & set(sheet.cells(first))):
        return False
    if hints.names_embeddings(sheet.name) or prefix & hints.EMBEDDING_WORDS:
        return True
    if sheet is not content:
        return has_text_ids and len(family) >= 8
    is_oblong = numbers_rows(sheet, first) and not prefix and sheet.row_count != len(family)
    return len(family) % USUAL_MULTIPLE == 0 and (has_text_ids or is_oblong)


def as_embeddings(content: Content, has_header: bool | None = None) -> Grid:
    """Columns that are not among the vector's describe the samples."""
    if isinstance(content, Grid):
        return _without_labels(content)
    sheet = _settled(content, has_header)
    numbers = _dimensions(sheet)
    if len(numbers) < 2:
        raise InputError(f"{sheet.name} holds no embeddings: those need several columns of numbers.")
    others = [
        column
        for column in sorted(set(sheet.columns) - set(numbers))
        if not set(sheet.cells(column)) <= BRACKETS and not numbers_rows(sheet, column)
    ]
    values, texts = converted(sheet, others, numbers)
    names = [sheet.header[column] or "id" for column in others]
    table = pd.DataFrame(dict(zip(names, texts, strict=True)), dtype="str") if others else None
    return _without_labels(Grid(sheet.file, sheet.format, values, is_embeddings=True, row_table=table))


def _settled(sheet: Sheet, has_header: bool | None) -> Sheet:
    is_counted = counts_columns([name for name in sheet.header if name[:1].isdigit()]) and len(sheet.columns) > 3
    return with_header_settled(sheet, is_counted or None if has_header is None else has_header)


def _dimensions(sheet: Sheet) -> list[int]:
    """The largest family of columns of numbers whose headers differ only in their digits."""
    stems = {
        column: re.sub(r"\d+", "#", sheet.header[column]) for column in sheet.columns if sheet.holds_numbers(column)
    }
    common = max(Counter(stems.values()).items(), key=lambda item: item[1], default=("", 0))[0]
    return [column for column, stem in stems.items() if stem == common]


def _without_labels(grid: Grid) -> Grid:
    """A first or last column of whole numbers beside fractions holds ids or subjects."""
    sample = grid.values[:: max(len(grid.values) // 200, 1)]
    is_whole = (np.round(sample) == sample).all(axis=0) & (sample != sample[0]).any(axis=0)
    if is_whole[1:-1].any() or len(is_whole) < 4 or not is_whole.any():
        return grid
    table = pd.DataFrame(index=range(len(grid.values))) if grid.row_table is None else grid.row_table.copy()
    for end in (0, -1):
        if is_whole[end]:
            column = pd.Series(grid.values[:, end]).map("{:.0f}".format).astype("str")
            table["id" if column.is_unique and "id" not in table else "label"] = column
    return replace(grid, values=grid.values[:, int(is_whole[0]) : len(is_whole) - int(is_whole[-1])], row_table=table)
