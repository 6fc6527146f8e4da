"""Text cells as numbers, dates or categories."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..arrays import factorize
from ..errors import counted, listed

# "None" is not among these: it is a level of many covariates, such as glasses.
MISSING = ("", "NA", "N/A", "#N/A", "#NA", "<NA>", "NaN", "NULL", "-", "–", "—", "?", ".")
SPREADSHEET_ERRORS = ("#DIV/0!", "#VALUE!", "#NUM!", "#REF!")
MISSING_FOLDED = frozenset(spelling.casefold() for spelling in (*MISSING, *SPREADSHEET_ERRORS))

NUMBER = re.compile(r"[+-]?((\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?|inf(inity)?)", re.IGNORECASE)
GROUPED = {
    ",": re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?"),
    ".": re.compile(r"[+-]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?"),
}
SPACES_IN_NUMBER = re.compile(r"(?<=\d)[ '’\u00a0\u202f](?=\d{3}\b)")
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
    column: "pd.Series[str]", locale: Locale, categorical: Collection[str] = ()
) -> tuple["pd.Series | None", list[str]]:
    """The column as numbers, dates or categories, with notes on anything that the user might not expect."""
    codes, found = factorize(column)
    cells: list[str] = found.tolist()
    known = np.array([not is_missing(cell) for cell in cells], dtype=bool)
    present = [cell for cell, is_known in zip(cells, known, strict=True) if is_known]
    codes = np.where(known, np.cumsum(known) - 1, -1)[codes]
    notes: list[str] = []
    try:
        values = None if column.name in categorical else _numbers(present, locale)
        values = _dates(present) if values is None and column.name not in categorical else values
    except Ambiguous as doubt:
        return None, [f"'{column.name}' was left out, because {doubt}."]
    if values is None:
        values = _categories(str(column.name), present, np.bincount(codes[codes >= 0]), notes)
        texts = [cell for cell in present if not is_number(cell)]
        if column.name not in categorical and 0 < len(texts) <= len(present) / 5:
            notes.append(
                f"'{column.name}' was read as categories and not as numbers, because it holds: {listed(texts, 3)}."
            )
    return pd.Series(values.take(codes, allow_fill=True), index=column.index, name=column.name), notes


def _numbers(cells: list[str], locale: Locale) -> pd.api.extensions.ExtensionArray | None:
    # A leading zero marks a code, such as 007.
    if not all(re.fullmatch(r"(?!0\d)[+\-−]?[\d.,][\d.,eE+\-'’ \u00a0\u202f]*", cell) for cell in cells):
        return None
    cells = [SPACES_IN_NUMBER.sub("", cell).replace("−", "-") for cell in cells]
    mark = locale.decimal_mark(cells)
    separator = "." if mark == "," else ","
    plain = [cell.replace(separator, "") if GROUPED[separator].fullmatch(cell) else cell for cell in cells]
    if any(separator in cell or not is_number(cell) for cell in plain):
        return None
    return pd.Series([float(cell.replace(",", ".")) for cell in plain], dtype=float).array


def _dates(cells: list[str]) -> pd.api.extensions.ExtensionArray | None:
    day_first = False
    year_last = [match for cell in cells if (match := YEAR_LAST.fullmatch(cell))]
    if len(year_last) == len(cells):
        day_first = any(int(match[1]) > 12 or match[2] == "." for match in year_last)
        month_first = any(int(match[3]) > 12 for match in year_last)
        if day_first == month_first:
            raise Ambiguous(f"'{cells[0]}' may have the day or the month first. Write dates as 2024-12-31")
    elif not all(YEAR_FIRST.fullmatch(cell) or MONTH_NAMED.fullmatch(cell) for cell in cells):
        return None
    try:
        return pd.to_datetime(cells, format="mixed", dayfirst=day_first, utc=True).tz_localize(None).array
    except ValueError:
        return None


def _categories(name: str, cells: list[str], counts: np.ndarray, notes: list[str]) -> pd.Categorical:
    """Levels that differ only in case or spacing take their most common spelling."""
    keys = [" ".join(unicodedata.normalize("NFKC", cell).casefold().split()) for cell in cells]
    spelling = {keys[index]: cells[index] for index in np.argsort(counts, kind="stable")}
    merged = [f"'{cell}' as '{spelling[key]}'" for cell, key in zip(cells, keys, strict=True) if cell != spelling[key]]
    if merged:
        notes.append(f"in '{name}', {counted(len(merged), 'spelling')} merged: {listed(merged, 3)}.")
    return pd.Categorical([spelling[key] for key in keys], categories=[spelling[key] for key in sorted(spelling)])
