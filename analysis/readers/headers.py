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
        has_header = True not in votes or False in votes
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
