"""Tables for reading, and for spreadsheets. A table declares how its columns are shown."""

import math
import re
from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass
from typing import Any, Literal

import pandas as pd

from ..analysis.defaults import DEFAULT_CONFIDENCE
from ..analysis.study.scores import WHOLE_STUDY
from ..analysis.wording import exactly
from .wording import NO_VALUE, interval_name, percent

Format = Callable[[Any], str]
FORMULA_START = ("=", "+", "-", "@", "\t", "\r")


@dataclass(frozen=True)
class Column:
    """How one column is shown. What it leaves open goes by the column's name and type."""

    name: str
    header: str = ""
    show: Format | None = None
    until: str = ""  # where it is an interval's lower end: the column of the upper one
    missing: str = NO_VALUE
    by_row: Callable[[Any], Format] | None = None  # in place of `show`, where the rows are in different units


@dataclass(frozen=True)
class ReadableColumn:
    header: str
    cells: list[str]
    numeric: bool


def rate(value: float) -> str:
    return percent(value, 2)


def small_rate(value: float) -> str:
    """With three digits, however small it is."""
    return f"{value * 100:#.3g}%".replace(".%", "%") if value >= 1e-6 else percent(value)


def two_places(value: float) -> str:
    return f"{value:.2f}"


def p_value(p: float) -> str:
    return "<0.0001" if p < 1e-4 else f"{p:.4f}"


def points(gap: float) -> str:
    """A difference of two rates."""
    return f"{100 * gap:+.{1 if abs(gap) >= 0.01 else 2}f} points"


def is_shown(holds: bool) -> str:
    """For a difference. A plain "no" would read as if there were none."""
    return "yes" if holds else "not shown"


def score(value: float) -> str:
    return f"{value:.7g}"


def degrees_of_freedom(df: float) -> str:
    return f"{df:,.1f}" if df < math.inf else NO_VALUE


def estimate(name: str, header: str = "", show: Format = rate, ends: str | None = None) -> tuple[Column, Column]:
    """A column and its interval, whose ends are `name_lower` and `name_upper`, or have `ends` in front."""
    start = f"{name}_" if ends is None else ends
    return Column(name, header, show), Column(f"{start}lower", show=show, until=f"{start}upper")


def as_named(frame: pd.DataFrame) -> list[Column]:
    """The columns of a table whose headers are users' text, and stay as they are."""
    return [Column(str(name), str(name)) for name in frame.columns]


THRESHOLD = Column("threshold", show=exactly)
NON_MATED = Column("non_mated", "Non-mated")
P = Column("p", "p", p_value)
ERRORS = (
    NON_MATED,
    Column("false_non_matches", "False non-matches"),
    *estimate("fmr", "FMR", small_rate),
    *estimate("fnmr", "FNMR"),
)


class Table:
    """Some numbers with a title. A CSV file has all of `frame`, and a reader sees it `without` some columns."""

    def __init__(
        self,
        title: str,
        frame: pd.DataFrame,
        *columns: Column,
        without: Sequence[str] = (),
        shown: Literal["open", "folded", "download"] = "open",
        private: Sequence[str] = (),
        confidence: float = DEFAULT_CONFIDENCE,
    ) -> None:
        self._interval_header = interval_name(confidence)
        self.title, self.frame, self.shown, self._private = title, frame, shown, list(private)
        self._columns = {column.name: column for column in columns}
        self._hidden = {*without, *(column.until for column in columns if column.until)}

    def anonymous(self) -> "Table":
        """The same without its `private` columns, which may name samples."""
        table = copy(self)
        table.frame = self.frame.drop(columns=self._private)
        return table

    def readable(self, most_rows: int | None = None) -> list[ReadableColumn]:
        """The columns as text, without those that say nothing."""
        rows, columns = self.frame.iloc[:most_rows], []
        for name, values in rows.items():
            says_nothing = values.isna().all() or (name == "partition" and (values == WHOLE_STUDY).all())
            if name in self._hidden or says_nothing:
                continue
            column = self._columns.get(str(name), Column(str(name)))
            cells = _cells(values, column.show, column.missing)
            if column.by_row:
                cells = [_cells(values.iloc[[row]], column.by_row(rows.iloc[row]))[0] for row in range(len(rows))]
            if column.until:
                ends = zip(cells, _cells(rows[column.until], column.show), strict=True)
                cells = [NO_VALUE if low == high == NO_VALUE else f"{low} to {high}" for low, high in ends]
            plain_header = self._interval_header if column.until else column.name.replace("_", " ").capitalize()
            columns.append(ReadableColumn(column.header or plain_header, cells, values.dtype.kind in "iuf"))
        return columns


def _cells(values: "pd.Series", show: Format | None, missing: str = NO_VALUE) -> list[str]:
    show = show or {"f": _number, "i": "{:,}".format, "u": "{:,}".format}.get(values.dtype.kind, _text)
    return [missing if is_na else show(value) for value, is_na in zip(values.tolist(), values.isna(), strict=True)]


def _number(value: float) -> str:
    return f"{value:.4f}" if value == 0 or 1e-3 <= abs(value) < 1e6 else f"{value:.3e}"


def _text(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return ", ".join(value) if isinstance(value, list) else str(value)


def to_csv(table: pd.DataFrame) -> bytes:
    """The table as a file, in which text that a spreadsheet would run as a formula has a leading apostrophe."""
    safe = table.copy()
    for place, (_, column) in enumerate(table.items()):
        if column.dtype.kind == "O":
            safe.isetitem(
                place, column.astype(object).map(lambda value: _inert(_text(value)), na_action="ignore").array
            )
    return safe.rename(columns=_inert).to_csv(index=False).encode()


def _inert(text: str) -> str:
    return f"'{text}" if text.startswith(FORMULA_START) else text


def file_stem(title: str) -> str:
    """A table's title as a name that is safe for a file."""
    return re.sub(r"[^a-z0-9]+", "-", title.lower()).strip("-")[:60]
