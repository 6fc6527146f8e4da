"""What a cell of text is: missing, a number or neither."""

import re
from collections.abc import Iterable
from typing import Any, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...arrays import Floats

Kind = Literal["blank", "text", "whole", "fraction", "vectors"]

# "None" is not among these: it is a level of many covariates, such as glasses.
MISSING = ("", "NA", "N/A", "#N/A", "#NA", "<NA>", "NaN", "NULL", "-", "–", "—", "?", ".")
MISSING_FOLDED = frozenset(map(str.casefold, (*MISSING, "#DIV/0!", "#VALUE!", "#NUM!", "#REF!")))
NO_SCORE = sorted({*MISSING_FOLDED, "none"})
TRUTH_VALUES = ["false", "true"]

NUMBER = re.compile(r"[+−-]?(([0-9]+[.,]?[0-9]*|[.,][0-9]+)(e[+−-]?[0-9]+)?|inf(inity)?)", re.IGNORECASE)
# Meant as a number, and never read as one: (0.5), 0.5-, 50%, and fractions in the digits of other scripts.
MISWRITTEN = re.compile(r"\([\d.,]+\)|[\d.,]+[−-]|[+−-]?[\d.,]+ ?%|[+−－-]?\d+[.,．٫]\d+")
GROUPED = {
    ",": re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?"),
    ".": re.compile(r"[+-]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?"),
}


class NotANumber(ValueError):
    """Its argument is the place of the first cell that is none."""


def is_missing(cell: str) -> bool:
    return cell.casefold() in MISSING_FOLDED


def is_number(cell: str) -> bool:
    return NUMBER.fullmatch(cell) is not None


def value_of(number: str) -> float:
    return float(number.replace(",", ".").replace("−", "-"))


def is_meant_as_number(cell: str) -> bool:
    return is_number(cell) or MISWRITTEN.fullmatch(cell) is not None


def kind_of(cells: list[str]) -> Kind:
    """What most of a column's cells are. A bad cell is an error to report, and does not change the column's kind."""
    if not cells:
        return "blank"
    numbers = list(filter(is_meant_as_number, cells))
    if 2 * (len(numbers) + sum(cell.casefold() in ("none", *TRUTH_VALUES) for cell in cells)) < len(cells):
        return "text"
    return "whole" if all(is_number(cell) and value_of(cell).is_integer() for cell in numbers) else "fraction"


def kinds_of_numbers(rows: Floats) -> list[Kind]:
    is_blank, is_whole = np.isnan(rows).all(axis=0), (np.isnan(rows) | (rows == np.round(rows))).all(axis=0)
    return list(np.where(is_blank, "blank", np.where(is_whole, "whole", "fraction")).tolist())


def sure_decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark of the first number in which it cannot be separating thousands."""
    for cell in cells:
        if "." in cell or "," in cell:
            mark = max(".,", key=cell.rfind)
            is_grouped = GROUPED["," if mark == "." else "."].fullmatch(cell)
            if (is_number(cell) or is_grouped) and not GROUPED[mark].fullmatch(cell):
                return mark
    return None


def floats(cells: Any, mark: str, missing: Iterable[str] = ()) -> Floats:
    """An Arrow array of text as numbers, with NaN for a missing one. A mask's True and False are 1 and 0."""
    if mark == ",":  # a point becomes a comma, which no number has
        cells = pc.replace_substring(pc.replace_substring(cells, ".", "\0"), ",", ".")
    try:
        return np.asarray(pc.cast(cells, pa.float64()))
    except pa.ArrowInvalid:
        cells = pc.replace_substring(pc.replace_substring(pc.utf8_trim(cells, ' "\t\u00a0'), "−", "-"), "\0", ",")
    cells = pc.utf8_lower(cells)
    cells = pc.if_else(pc.is_in(cells, pa.array([*NO_SCORE, *missing])), None, cells)
    if (truths := pc.index_in(cells, pa.array(TRUTH_VALUES))).null_count == cells.null_count:
        return np.asarray(pc.cast(truths, pa.float64()))
    try:
        return np.asarray(pc.cast(cells, pa.float64()))
    except pa.ArrowInvalid:
        is_read = pc.match_substring_regex(cells, f"^({NUMBER.pattern.replace('[.,]', '[.]')})$")
        raise NotANumber(pc.index(is_read, False).as_py()) from None
