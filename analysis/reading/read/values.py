"""Text cells as numbers, dates or categories."""

import unicodedata
from collections.abc import Sequence

import numpy as np
import pandas as pd

from ...arrays import factorize
from ...notes import Caveat
from ...wording import counted, listed
from ..formats.cells import GROUPED, MISSING_FOLDED, NUMBER, is_number, sure_decimal_mark
from ..formats.sheet import Sheet
from ..spec import FileSpec, Type, used_columns

Values = pd.api.extensions.ExtensionArray

# A spreadsheet counts days from this date, and writes the count where a cell has lost its format: 45123 is 2023-07-16.
DAY_ZERO = pd.Timestamp("1899-12-30")
DAY_COUNT = r"[1-6]\d{4}([.,]\d+)?"
# The signs that go with full-width and with Arabic digits.
OTHER_SIGNS = str.maketrans("．，－＋／٫", ".,-+/.")


def covariate_columns(sheet: Sheet, file: FileSpec) -> list[str]:
    taken = set(used_columns(file))
    return [name for name in sheet.columns if name not in taken and file.types.get(name, "unused") != "unused"]


def covariates(sheet: Sheet, file: FileSpec, notes: list[str]) -> pd.DataFrame:
    """The columns that have a type and no role."""
    return pd.DataFrame({name: _typed(sheet, name, file, notes) for name in covariate_columns(sheet, file)})


def is_absent(cells: "pd.Series[str]", missing: Sequence[str] | None, kind: Type) -> "pd.Series[bool]":
    """The user's words for a missing value replace the usual ones among categories, and add to them elsewhere."""
    usual = MISSING_FOLDED if kind != "category" or all(map(is_number, missing or ())) else {""}
    spellings = {spelling.casefold() + end for spelling in missing or () for end in ("", ".0", ",0")}
    return cells.str.lower().isin({*usual, *spellings})


def _typed(sheet: Sheet, column: str, file: FileSpec, notes: list[str]) -> Values:
    kind, where = file.types[column], f"In {sheet.name}, under '{column}',"
    codes, distinct = factorize(sheet.texts(column))
    is_present = ~is_absent(distinct.to_series(), file.missing, kind).to_numpy()
    cells = pd.Series(distinct[is_present])
    codes = np.where(is_present, np.cumsum(is_present) - 1, -1)[codes]
    values: Values
    if kind != "category":
        cells = with_plain_digits(cells)
    if marked := [cell for cell in distinct[~is_present] if is_number(cell)]:
        notes.append(Caveat(f"{where} the number {listed(marked)} counts as missing"))
    if column in sheet.levels and kind == "category":
        values = pd.Categorical(cells, [level for level in sheet.levels[column] if level in set(cells)])
    elif kind == "category":
        values = _categories(cells.tolist(), np.bincount(codes[codes >= 0]))
        if merged := [f"'{cell}' as '{level}'" for cell, level in zip(cells, values, strict=True) if cell != level]:
            statement = f"{where} {counted(len(merged), 'spelling')} in another case or spacing joined a level"
            notes.append(Caveat(statement, listed(merged, 3)))
    elif kind in ("number", "decimal_comma"):
        values = as_numbers(cells, "," if kind == "decimal_comma" else sure_decimal_mark(cells[:10_000]) or ".")
    else:
        values = as_dates(cells, kind == "day_first")
    if len(lost := cells[np.asarray(values.isna())]):
        notes.append(Caveat(f"{where} {counted(len(lost), 'value')} not of its type went missing", listed(lost, 3)))
    return values.take(codes, allow_fill=True)


def with_plain_digits(cells: "pd.Series[str]") -> "pd.Series[str]":
    """The cells with 0 to 9 for the digits of any other script."""
    if cells.str.isascii().all():
        return cells
    return cells.str.translate(OTHER_SIGNS).str.replace(r"\d", lambda digit: str(int(digit[0])), regex=True)


def as_numbers(cells: "pd.Series[str]", mark: str) -> Values:
    separator = "." if mark == "," else ","
    texts = cells.str.replace("['’ \u00a0\u202f](\\d{3})", r"\1", regex=True).str.replace("−", "-")
    texts = texts.where(~texts.str.fullmatch(GROUPED[separator].pattern), texts.str.replace(separator, ""))
    is_valid = texts.str.fullmatch(NUMBER.pattern, case=False) & ~texts.str.contains(separator, regex=False)
    numbers = texts.where(is_valid).str.replace(",", ".").astype("float64[pyarrow]").to_numpy(float, na_value=np.nan)
    return pd.Series(np.where(np.isfinite(numbers), numbers, np.nan)).array


def as_dates(cells: "pd.Series[str]", day_first: bool) -> Values:
    """The cells as dates, whether they are written out or are a spreadsheet's count of days."""
    is_count = cells.str.fullmatch(DAY_COUNT)
    days = cells.where(is_count).str.replace(",", ".").astype(float)
    counted_dates = (DAY_ZERO + pd.to_timedelta(days, unit="D")).dt.round("s").dt.as_unit("s")
    dates = pd.to_datetime(cells.mask(is_count), errors="coerce", format="mixed", dayfirst=day_first, utc=True)
    return dates.dt.tz_localize(None).dt.as_unit("us").fillna(counted_dates).array


def _categories(cells: list[str], counts: np.ndarray) -> pd.Categorical:
    """Levels that differ only in case or spacing take their most common spelling."""
    keys = [" ".join(unicodedata.normalize("NFKC", cell).casefold().split()) for cell in cells]
    spelling = {keys[index]: cells[index] for index in np.argsort(counts, kind="stable")}
    return pd.Categorical([spelling[key] for key in keys], categories=[spelling[key] for key in sorted(spelling)])


def as_ids(cells: "pd.Series[str]") -> "pd.Series[str]":
    """An accent is the same however it is encoded. In a whole column of floats, 7.0 and 7.000e+00 are the id 7."""
    as_floats = r"\d+[.,]0+|\d\.\d{15,}e\+\d+|"
    if cells[:1].str.fullmatch(as_floats).all() and cells.str.fullmatch(as_floats).all():
        return cells.map({cell: cell and f"{float(cell.replace(',', '.')):.17g}" for cell in cells.unique()})
    return cells if cells.str.isascii().all() else cells.str.normalize("NFC")
