"""Whether a covariate holds numbers, dates or categories."""

import pandas as pd

from ...names import vocabulary, words
from ...wording import listed
from ..formats.cells import MISSING_FOLDED, is_number
from ..read.values import DAY_COUNT, as_dates, as_numbers, is_absent, with_plain_digits
from ..spec import FileSpec, Type
from . import hints
from .decisions import Entry

YEAR_FIRST = r"\d{4}[-/.]\d\d?[-/.]\d\d?([T ].*)?"
YEAR_LAST = r"(\d\d?/\d\d?/|\d\d?-\d\d?-|\d\d?\.\d\d?\.)(\d{4}|\d\d)( .*)?"
MONTH_NAMED = r"\d\d?[- ][a-z]{3,9}[- ,]+\d{2,4}|[a-z]{3,9}\.? \d\d?,? \d{4}"
NUMERAL = "[+\\-−]?([0-9.,][0-9.,e+\\-'’ \u00a0\u202f]*|inf(inity)?)"
DATE_WORDS = vocabulary(
    "date dates datetime timestamp day datum fecha dob birth birthdate birthday born taken captured recorded acquired "
    "enrolled created"
)
JUDGED = 10_000  # distinct cells


def decide_types(entry: Entry[FileSpec]) -> None:
    """Give a type to every column that has no other role."""
    sheet = entry.sheet
    for column in entry.free:
        if hints.is_index(sheet, column) or sheet.kinds[column] == "vectors":
            entry.set_types(**{column: "unused"})
            continue
        distinct = pd.Series(sheet.texts(column).unique(), dtype="str")
        cells = with_plain_digits(distinct[~is_absent(distinct, entry.file.missing, "number")])
        kind = entry.file.types.get(column, "category" if column in sheet.levels else None)
        if kind == "date":
            kind = _date_type(entry, column, cells) or "date"
        elif kind is None:
            kind = _date_type(entry, column, cells) or _number_type(entry, column, cells) or "category"
        entry.file = entry.file.changed(types=entry.file.types | {column: kind})
        spellings = [cell for cell in distinct[distinct.str.lower().isin(MISSING_FOLDED)] if cell]
        if kind == "category" and spellings and all(map(is_number, entry.file.missing or ())):
            statement = f"In {entry.name}, {listed(map(repr, spellings))} under '{column}' was taken as missing"
            entry.assume(statement, {"missing": ""})


def _date_type(entry: Entry[FileSpec], column: str, cells: "pd.Series[str]") -> Type | None:
    """How the cells are written, if they are all dates."""
    if cells.empty:
        return None
    kind: Type = "date"
    is_told, is_count = column in entry.file.types, cells.str.fullmatch(DAY_COUNT)
    if cells.str.fullmatch(YEAR_LAST).all():
        starts = cells.str.extract(r"(\d+)\D(\d+)").astype(int)
        is_day_first = (starts[0] > 12).any() or cells.str.match(r"\d+\.").any()
        if is_day_first == (starts[1] > 12).any():
            answers: dict[str, Type] = {"Day first": "day_first", "Month first": "month_first"}
            return _left_out(entry, column, f"'{cells.iloc[0]}' may have the day or the month first", answers)
        kind = "day_first" if is_day_first else "month_first"
    elif not cells[~is_count].str.fullmatch(f"{YEAR_FIRST}|{MONTH_NAMED}", case=False).all():
        return None
    elif is_count.any() and not is_told:
        if not DATE_WORDS & set(words(hints.without_digits(column))):
            return None
        statement = f"In {entry.name}, the numbers under '{column}' were taken as a spreadsheet's dates"
        entry.assume(statement, {"types": {column: "number"}}, "45123 is 2023-07-16")
    return kind if is_told or not as_dates(cells, kind == "day_first").isna().any() else None


def _number_type(entry: Entry[FileSpec], column: str, cells: "pd.Series[str]") -> Type | None:
    """How the cells are written, if they are all numbers. A leading zero marks a code, such as 007."""
    if cells.str.fullmatch(NUMERAL, case=False).all() and not cells.str.match(r"0\d").any():
        mark = entry.sheet.decimal_mark(cells[:JUDGED].str.replace("['’ \u00a0\u202f]", "", regex=True).tolist())
        if not as_numbers(cells[~cells.str.contains("inf", case=False)], mark or ".").isna().any():
            if mark:
                return "decimal_comma" if mark == "," else "number"
            doubt = f"'{cells.iloc[0]}' may have a decimal comma or a thousands separator"
            return _left_out(entry, column, doubt, {"A decimal comma": "decimal_comma", "Thousands": "number"})
    texts = [cell for cell in cells[:JUDGED] if not is_number(cell)]
    if 0 < len(texts) <= len(cells[:JUDGED]) / 5:
        statement = f"In {entry.name}, '{column}' was read as categories, since it holds more than numbers"
        entry.assume(statement, {"types": {column: "number"}}, listed(texts, 3))
    return None


def _left_out(entry: Entry[FileSpec], column: str, doubt: str, types: dict[str, Type]) -> Type:
    """Leave a column out until the user has chosen one of these types."""
    statement = f"In {entry.name}, '{column}' was left out, because {doubt}"
    answers = {label: {"types": {column: kind}} for label, kind in types.items()}
    entry.assume(statement, next(iter(answers.values())))
    entry.log.doubts.append(entry.question(f"{statement}.", answers))
    return "unused"
