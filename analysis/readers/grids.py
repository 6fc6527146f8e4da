"""A table of numbers as an array: converted once to raw floats, and then memory-mapped."""

import json
import re
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..errors import InputError
from ..names import names_subject, words
from . import hints
from .content import Content, Grid
from .headers import with_header_settled
from .sheet import Sheet
from .values import is_missing, is_number

# Kaldi writes a vector between these.
BRACKETS = ("[", "]")


def is_matrix(sheet: Sheet) -> bool:
    return len(sheet.columns) > 1 and all(map(sheet.holds_numbers, sheet.columns[1:20]))


def as_matrix(content: Content, has_header: bool | None = None) -> Grid:
    if isinstance(content, Grid):
        return content
    sheet, (first, *rest) = content, content.columns
    header = [sheet.header[column] for column in sheet.columns]
    # Whole numbers along the top can be ids, unless a number stands in the corner too.
    is_numbers = is_number(header[0]) and all(is_number(cell) or is_missing(cell) for cell in header)
    is_numbers |= (
        sheet.holds_fractions(first) and is_missing(header[0]) and any(re.search(r"\d[.,]\d", cell) for cell in header)
    )
    only_counts = _count_from_start(header) and any(map(sheet.holds_fractions, sheet.columns[:20]))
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
    return replace(grid, ids=(grid.ids[0], np.array(header[1:], dtype=object)))


def _is_corner(cell: str) -> bool:
    return set(words(cell)) <= hints.SAMPLE_WORDS | hints.PROBE_WORDS | hints.GALLERY_WORDS or names_subject(cell)


def _count_from_start(header: list[str]) -> bool:
    """Headers such as 0, 1, 2 or V1, V2, V3, which programs write for columns that have no names."""
    numbers = [re.sub(r"^(V|X|Var|column )", "", cell) for cell in header]
    return any(numbers == [str(start + place) for place in range(len(header))] for start in (0, 1))


def looks_like_embeddings(content: Content) -> bool:
    if isinstance(content, Grid):
        return content.is_embeddings
    sheet = with_header_settled(content, None)
    family = _dimensions(sheet)
    if len(family) < 4:
        return False
    prefix = set(words(re.sub(r"\d+", " ", sheet.header[family[0]])))
    rows_alone_have_ids = sheet is not content and not sheet.holds_numbers(sheet.columns[0]) and len(family) >= 8
    is_counted = len(family) % 32 == 0 and prefix <= set("defvx") and not sheet.holds_numbers(sheet.columns[0])
    is_counted &= _count_from_start([re.sub(r"\D", "", sheet.header[column]) for column in family])
    is_counted &= not {sheet.header[column] for column in family} & set(sheet.cells(sheet.columns[0]))
    return (
        hints.names_embeddings(sheet.name) or bool(prefix & hints.EMBEDDING_WORDS) or rows_alone_have_ids or is_counted
    )


def as_embeddings(content: Content, has_header: bool | None = None) -> Grid:
    """Columns that are not among the vector's describe the samples."""
    if isinstance(content, Grid):
        return content
    counted = _count_from_start([content.header[column] for column in content.columns])
    sheet = with_header_settled(content, counted or None if has_header is None else has_header)
    numbers = _dimensions(sheet)
    if len(numbers) < 2:
        raise InputError(f"{sheet.name} holds no embeddings: those need several columns of numbers.")
    others = [
        column for column in sorted(set(sheet.columns) - set(numbers)) if not set(sheet.cells(column)) <= set(BRACKETS)
    ]
    values, texts = _converted(sheet, others, numbers)
    table = pd.DataFrame(dict(zip(map(sheet.title, others), texts, strict=True)), dtype="str") if others else None
    return Grid(sheet.file, sheet.format, values, is_embeddings=True, row_table=table)


def _dimensions(sheet: Sheet) -> list[int]:
    """The largest family of columns of numbers whose headers differ only in their digits."""
    numbers = [column for column in sheet.columns if sheet.holds_numbers(column)]
    stems = {column: re.sub(r"\d+", "#", sheet.header[column]) for column in numbers}
    common = max(Counter(stems.values()).items(), key=lambda item: item[1], default=("", 0))[0]
    family = [column for column in numbers if stems[column] == common]
    # With no header to tell, whole numbers in front of fractions are the ids.
    leads = common == "column #" and family[0] == sheet.columns[0] and not sheet.holds_fractions(family[0])
    return family[1:] if leads and all(map(sheet.holds_fractions, family[1:5])) else family


def _grid(sheet: Sheet, ids: list[int], numbers: list[int]) -> Grid:
    values, texts = _converted(sheet, ids, numbers)
    if ids and "" in texts[0]:
        raise InputError(f"Row {texts[0].index('') + 1:,} of the scores in {sheet.name} has no id.")
    return Grid(sheet.file, sheet.format, values, (np.array(texts[0], dtype=object) if ids else None, None))


def _converted(sheet: Sheet, texts: list[int], numbers: list[int]) -> tuple[np.ndarray, list[list[str]]]:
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
    return np.asarray(np.memmap(folder / "values", about["dtype"], "r", shape=(about["rows"], len(numbers)))), about[
        "texts"
    ]
