"""Whether a covariate holds numbers, dates or categories."""

import re

import pandas as pd

from ...wording import listed
from ..formats.cells import MISSING_FOLDED, is_number
from ..read.values import as_dates, as_numbers, is_absent
from ..spec import FileSpec, Type
from . import hints
from .decisions import Entry

YEAR_FIRST = r"\d{4}[-/.]\d\d?[-/.]\d\d?([T ].*)?"
YEAR_LAST = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)( .*)?")
MONTH_NAMED = r"\d\d?[- ][a-z]{3,9}[- ,]+\d{2,4}|[a-z]{3,9}\.? \d\d?,? \d{4}"
NUMERAL = "[+\\-−]?([0-9.,][0-9.,e+\\-'’ \u00a0\u202f]*|inf(inity)?)"
AMBIGUOUS: dict[str, dict[str, Type]] = {
    "a decimal comma or a thousands separator": {"A decimal comma": "decimal_comma", "Thousands": "number"},
    "the day or the month first": {"Day first": "day_first", "Month first": "month_first"},
}


def decide_types(entry: Entry[FileSpec]) -> None:
    """For every column that has no other role."""
    sheet = entry.sheet
    for column in entry.free:
        if hints.is_index(sheet, column) or sheet.kinds[column] == "vectors":
            entry.set_types(**{column: "unused"})
            continue
        distinct = pd.Series(sheet.texts(column).unique(), dtype="str")
        cells = distinct[~is_absent(distinct, entry.file.missing, "number")]
        told = "category" if column in sheet.levels else None
        told = entry.file.types.get(column, told)
        kind = _type_of(entry, column, cells, is_told=bool(told)) if told in (None, "date") else told
        if kind in AMBIGUOUS:
            text = f"In {entry.name}, '{column}' was left out, because '{cells.iloc[0]}' may have {kind}"
            answers = {label: {"types": {column: each}} for label, each in AMBIGUOUS[kind].items()}
            entry.assume(text, next(iter(answers.values())))
            entry.log.doubts.append(entry.question(f"{text}.", answers))
        entry.file = entry.file.changed(types=entry.file.types | {column: "unused" if kind in AMBIGUOUS else kind})
        spellings = [cell for cell in distinct[distinct.str.lower().isin(MISSING_FOLDED)] if cell]
        if kind == "category" and spellings and all(map(is_number, entry.file.missing or ())):
            statement = f"In {entry.name}, {listed(map(repr, spellings))} under '{column}' was taken as missing"
            entry.assume(statement, {"missing": ""})


def _type_of(entry: Entry[FileSpec], column: str, cells: "pd.Series[str]", is_told: bool) -> str:
    """A type, or a key of AMBIGUOUS. A leading zero marks a code, such as 007."""
    if not is_told and cells.str.fullmatch(NUMERAL, case=False).all() and not cells.str.match(r"0\d").any():
        mark = entry.sheet.decimal_mark(cells.str.replace("['’ \u00a0\u202f]", "", regex=True)[:10_000].tolist())
        if not (as_numbers(cells, mark or ".").isna() & ~cells.str.contains("inf", case=False).to_numpy()).any():
            return {".": "number", ",": "decimal_comma", None: "a decimal comma or a thousands separator"}[mark]
    kind = "category"
    if len(cells) and YEAR_LAST.fullmatch(cells.iloc[0]) and all(dates := list(map(YEAR_LAST.fullmatch, cells))):
        day_first = any(int(date[1]) > 12 or date[2] == "." for date in dates if date)
        if day_first == any(int(date[3]) > 12 for date in dates if date):
            return "the day or the month first"
        kind = "day_first" if day_first else "month_first"
    elif is_told or cells.str.fullmatch(f"{YEAR_FIRST}|{MONTH_NAMED}", case=False).all():
        kind = "date"
    if kind != "category" and (is_told or not as_dates(cells, kind == "day_first").isna().any()):
        return kind
    texts = [cell for cell in cells[:10_000] if not is_number(cell)]
    if 0 < len(texts) <= len(cells[:10_000]) / 5:
        statement = f"In {entry.name}, '{column}' was read as categories, since it holds more than numbers"
        entry.assume(statement, {"types": {column: "number"}}, listed(texts, 3))
    return "category"
