"""Text cells as numbers, dates or categories."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from itertools import compress
from typing import Literal

import numpy as np
import pandas as pd

from ..arrays import factorize
from ..wording import counted, listed

Type = Literal["number", "decimal_comma", "category", "date", "day_first", "month_first", "unused"]
Values = pd.api.extensions.ExtensionArray

# "None" is not among these: it is a level of many covariates, such as glasses.
MISSING = ("", "NA", "N/A", "#N/A", "#NA", "<NA>", "NaN", "NULL", "-", "–", "—", "?", ".")
SPREADSHEET_ERRORS = ("#DIV/0!", "#VALUE!", "#NUM!", "#REF!")
MISSING_FOLDED = frozenset(spelling.casefold() for spelling in (*MISSING, *SPREADSHEET_ERRORS))
# A failed comparison, in upper or lower case.
NO_SCORE = sorted({*MISSING_FOLDED, "none"})

NUMBER = re.compile(r"[+-]?((\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?|inf(inity)?)", re.IGNORECASE)
GROUPED = {
    ",": re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?"),
    ".": re.compile(r"[+-]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?"),
}
YEAR_FIRST = re.compile(r"\d{4}[-/.]\d\d?[-/.]\d\d?([T ].*)?")
YEAR_LAST = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)( .*)?")
MONTH_NAMED = re.compile(r"(\d\d?[- ][a-z]{3,9}[- ,]+\d{2,4}|[a-z]{3,9}\.? \d\d?,? \d{4})", re.IGNORECASE)


class Ambiguous(Exception):
    """The cells can be read in two ways. The message says which."""


def is_missing(cell: str) -> bool:
    return cell.casefold() in MISSING_FOLDED


def is_number(cell: str) -> bool:
    return NUMBER.fullmatch(cell) is not None


def sure_decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark of the first number in which it cannot be separating thousands."""
    for cell in cells:
        if "." not in cell and "," not in cell:
            continue
        mark = max(".,", key=cell.rfind)
        is_grouped = GROUPED["," if mark == "." else "."].fullmatch(cell)
        if mark in cell and (is_number(cell) or is_grouped) and not GROUPED[mark].fullmatch(cell):
            return mark
    return None


@dataclass(frozen=True)
class Locale:
    """What a file as a whole says about its numbers."""

    delimiter: str
    sure_mark: str | None = None

    def decimal_mark(self, cells: Collection[str]) -> str:
        """By these cells, else by the rest of the file. Failing both, semicolons go with decimal commas."""
        if mark := sure_decimal_mark(cells) or self.sure_mark:
            return mark
        doubtful = {mark: cell for mark in ".," for cell in cells if GROUPED[mark].fullmatch(cell)}
        if "," in doubtful and self.delimiter != ";":
            raise Ambiguous(f"'{doubtful[',']}' may have a decimal comma or a thousands separator")
        return "," if self.delimiter == ";" and ("," in doubtful or not doubtful) else "."


def typed(
    column: "pd.Series[str]", locale: Locale, types: Mapping[str, Type] | None = None
) -> tuple["pd.Series | None", list[str]]:
    """The column as numbers, dates or categories, with notes on anything that the user might not expect."""
    name = str(column.name)
    kind = (types or {}).get(name)
    if kind == "unused":
        return None, []
    codes, found = factorize(column)
    known = ~found.str.lower().isin(MISSING_FOLDED)
    present: list[str] = found[known].tolist()
    codes = np.where(known, np.cumsum(known) - 1, -1)[codes]
    notes: list[str] = []
    try:
        values = _proposed(present, locale) if kind is None else _as_told(present, kind)
    except Ambiguous as doubt:
        return None, [f"'{name}' was left out, because {doubt}. Choose its type on the Files page, or under 'types'."]
    if values is None:
        values = _categories(name, present, np.bincount(codes[codes >= 0]), notes)
        texts = [cell for cell in present if not is_number(cell)]
        if kind is None and 0 < len(texts) <= len(present) / 5:
            notes.append(f"'{name}' was read as categories and not as numbers, because it holds: {listed(texts, 3)}.")
    elif lost := list(compress(present, values.isna())):
        notes.append(f"in '{name}', these are not of its type and count as missing: {listed(lost, 3)}.")
    return pd.Series(values.take(codes, allow_fill=True), index=column.index, name=column.name), notes


def proposed_type(cells: list[str], locale: Locale) -> Type | None:
    """None where the cells can be read in two ways."""
    try:
        values = _proposed(cells, locale)
    except Ambiguous:
        return None
    return "category" if values is None else "date" if values.dtype.kind == "M" else "number"


def _proposed(cells: list[str], locale: Locale) -> Values | None:
    """None for categories. A leading zero marks a code, such as 007."""
    texts = pd.Series(cells, dtype="str")
    is_infinite = texts.str.fullmatch("[+-]?inf(inity)?", case=False)
    if (
        texts.str.fullmatch("[+\\-−]?[0-9.,][0-9.,eE+\\-'’ \u00a0\u202f]*") | is_infinite
    ).all() and not texts.str.match(r"0\d").any():
        numbers = _numbers(cells, locale.decimal_mark(_plain(texts).tolist()))
        if (numbers.isna() == is_infinite).all():
            return numbers
    day_first = False
    year_last = [match for cell in cells if (match := YEAR_LAST.fullmatch(cell))]
    if len(year_last) == len(cells):
        day_first = any(int(match[1]) > 12 or match[2] == "." for match in year_last)
        month_first = any(int(match[3]) > 12 for match in year_last)
        if day_first == month_first:
            raise Ambiguous(f"'{cells[0]}' may have the day or the month first")
    elif not all(YEAR_FIRST.fullmatch(cell) or MONTH_NAMED.fullmatch(cell) for cell in cells):
        return None
    dates = _dates(cells, day_first)
    return None if dates.isna().any() else dates


def _as_told(cells: list[str], kind: Type) -> Values | None:
    if kind in ("number", "decimal_comma"):
        return _numbers(cells, "," if kind == "decimal_comma" else sure_decimal_mark(cells) or ".")
    if kind == "date" and any(map(YEAR_LAST.fullmatch, cells)):
        return _proposed(cells, Locale(","))
    return None if kind == "category" else _dates(cells, kind == "day_first")


def _plain(texts: "pd.Series[str]") -> "pd.Series[str]":
    return texts.str.replace("(\\d)[ '’\u00a0\u202f](\\d{3})", r"\1\2", regex=True).str.replace("−", "-")


def _numbers(cells: list[str], mark: str) -> Values:
    separator = "." if mark == "," else ","
    texts = _plain(_plain(pd.Series(cells, dtype="str")))  # twice, since groups of digits overlap
    texts = texts.where(~texts.str.fullmatch(GROUPED[separator].pattern), texts.str.replace(separator, ""))
    is_valid = texts.str.fullmatch(NUMBER.pattern, case=False) & ~texts.str.contains(separator, regex=False)
    numbers = texts.where(is_valid).str.replace(",", ".").astype("float64[pyarrow]").to_numpy(float, na_value=np.nan)
    return pd.Series(np.where(np.isfinite(numbers), numbers, np.nan)).array


def _dates(cells: list[str], day_first: bool) -> Values:
    return pd.to_datetime(cells, errors="coerce", format="mixed", dayfirst=day_first, utc=True).tz_localize(None).array


def _categories(name: str, cells: list[str], counts: np.ndarray, notes: list[str]) -> pd.Categorical:
    """Levels that differ only in case or spacing take their most common spelling."""
    keys = [" ".join(unicodedata.normalize("NFKC", cell).casefold().split()) for cell in cells]
    spelling = {keys[index]: cells[index] for index in np.argsort(counts, kind="stable")}
    merged = [f"'{cell}' as '{spelling[key]}'" for cell, key in zip(cells, keys, strict=True) if cell != spelling[key]]
    if merged:
        notes.append(f"in '{name}', {counted(len(merged), 'spelling')} merged: {listed(merged, 3)}.")
    return pd.Categorical([spelling[key] for key in keys], categories=[spelling[key] for key in sorted(spelling)])
