"""Whether a text table's first row names its columns."""

import re
from collections import Counter

from ..names import SCORE_WORDS, SUBJECT_WORDS, words
from . import hints
from .sheet import Sheet
from .values import is_number

HEADER_WORDS = hints.PROBE_WORDS | hints.GALLERY_WORDS | hints.SAMPLE_WORDS | SCORE_WORDS | SUBJECT_WORDS
VALUE_WORDS = {"target", "nontarget", "genuine", "impostor", "imposter", "true", "false"}


def with_header_settled(sheet: Sheet, has_header: bool | None) -> Sheet:
    """Unless the user has said, the first row is data if some cell is like those below it and none is unlike them."""
    if has_header is None:
        votes = {_is_like_its_column(sheet, column) for column in sheet.columns}
        has_header = True not in votes or False in votes or has_pandas_header(sheet)
    return sheet if has_header else sheet.without_header()


def _is_like_its_column(sheet: Sheet, column: int) -> bool | None:
    first, cells = sheet.header[column], sheet.cells(column)
    if not first or not cells:
        return is_number(first) or None
    if is_number(first) or first in cells:
        return True
    if first.casefold() in VALUE_WORDS and {cell.casefold() for cell in cells} <= VALUE_WORDS:
        return True
    if sheet.holds_numbers(column):
        return None if first.casefold() in ("nan", "na") else False
    shapes = Counter(map(_shape, cells))
    if re.search(r"[\d/]", first):
        return _shape(first) in shapes or "/" in first or None
    is_plainer = all(re.search(r"[\d/]", cell) for cell in cells)
    return False if is_plainer or set(words(first)) <= HEADER_WORDS else None


def _shape(cell: str) -> str:
    return re.sub(r"\d+", "9", re.sub(r"[^\W\d_]+", "a", cell))


def counts_columns(header: list[str]) -> bool:
    """Headers such as 0, 1, 2 or V1, V2, V3, which programs write for columns that have no names."""
    numbers = [re.sub(r"^(V|X|Var|column )", "", cell) for cell in header]
    return bool(header) and any(numbers == [str(start + place) for place in range(len(header))] for start in (0, 1))


def has_pandas_header(sheet: Sheet) -> bool:
    """0, 1, 2 above columns whose values it cannot be."""
    named = [column for column in sheet.columns if sheet.header[column]]
    is_counted = [sheet.header[column] for column in named] == list(map(str, range(len(named))))
    return is_counted and any(
        sheet.holds_fractions(column) and sheet.header[column] not in sheet.cells(column) for column in named[-3:]
    )


def numbers_rows(sheet: Sheet, column: int) -> bool:
    """The index that pandas and R write in front."""
    is_unnamed = re.fullmatch(r"|Unnamed: 0|index", sheet.header[column]) is not None
    return is_unnamed and counts_columns(sheet.cells(column))
