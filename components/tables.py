"""Result tables for reading, and for spreadsheets."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pandas as pd

from ..analysis.study.scores import WHOLE_STUDY
from ..analysis.wording import exactly
from .wording import MEASURES, NO_VALUE, PREDICTORS, heading, percent, target

HEADERS = {
    **{name: name.upper() for name in ("auc", "eer", "f", "fmr", "fnir", "fnmr", "fpir", "sd", "se")},
    **{name: name for name in ("df", "p", "t", "z")},
    **{f"{name}_target": f"Target {name.upper()}" for name in ("fmr", "fnmr", "fpir")},
    "d_prime": "d′",
    "den_df": "Denominator df",
    "fnmr_after": "After discarding 20%",
    "learned": "Chance that it is right",
    "log_hazard": "log H",
    "min_dcf": "Min DCF",
    "num_df": "df",
    "rank1": "Rank-1",
    "variance_se": "SE of the variance",
    "wide": "Wider",
}
# An interval's ends are named for what they are the ends of, and shown as that is.
END = re.compile(r"(?:(.*)_)?(lower|upper)")
RATE = re.compile(r"eer|fn?mr(_after)?|f[np]ir|observed|share|learned|beats_mated|beaten_by_non_mated|(.*_)?rate")
FORMATS: dict[str, Callable[[Any], str]] = {
    **dict.fromkeys(("fmr_target", "fnmr_target", "fpir_target"), target),
    **dict.fromkeys(("value", "d_prime"), "{:.3f}".format),
    **dict.fromkeys(("measure", "summary"), MEASURES.__getitem__),
    **dict.fromkeys(("predictor", "rival"), PREDICTORS.__getitem__),
    "threshold": exactly,
    **dict.fromkeys(("score", "top_score", "first_score", "second_score"), "{:.7g}".format),
    **dict.fromkeys(("df", "den_df"), lambda df: f"{df:,.1f}" if df < math.inf else NO_VALUE),
    **dict.fromkeys(("move", "move_at_most"), lambda move: f"{100 * move:.1f} points"),
    **dict.fromkeys(("f", "t", "z", "ratio", "correlation", "mean_log_odds", "effect"), "{:.2f}".format),
    "auc": "{:.5f}".format,
    "difference": lambda gap: f"{100 * gap:+.{1 if abs(gap) >= 0.01 else 2}f} points",
    "fmr": lambda rate: f"{rate * 100:#.3g}%".replace(".%", "%") if rate >= 1e-6 else percent(rate),
    "gain": "{:.0%}".format,
    "odds_ratio": lambda ratio: f"{ratio:#.3g}" if ratio < 100 else f"{ratio:,.0f}",
    "p": lambda p: "<0.0001" if p < 1e-4 else f"{p:.4f}",
}
FORMULA_START = ("=", "+", "-", "@", "\t", "\r")


@dataclass(frozen=True)
class ReadableColumn:
    header: str
    cells: list[str]
    numeric: bool


def header(column: str) -> str:
    if ": " in column:  # a statistic, and whose it is
        return column.removeprefix("rate: ")
    if end := END.fullmatch(column):
        word = "from" if end[2] == "lower" else "to"
        return f"{HEADERS[end[1]]} {word}" if end[1] in HEADERS else word.title()
    hyphenated = re.sub(r"(non|self)_", r"\1-", re.sub(r"rank(\d+)", r"rank-\1", column))
    return HEADERS.get(column) or heading(hyphenated)


def readable(table: pd.DataFrame, as_named: bool = False) -> list[ReadableColumn]:
    """Without the columns that say nothing. With `as_named` a header is left as it is, and chooses no format."""
    if as_named:
        return [
            ReadableColumn(str(name), _cells("", column), column.dtype.kind in "iuf") for name, column in table.items()
        ]
    return [
        ReadableColumn(header(name), _cells(_shown_as(name, table), table[name]), table[name].dtype.kind in "iuf")
        for name in table.columns
        if name is not None
        and table[name].notna().any()
        and not (name == "partition" and (table[name] == WHOLE_STUDY).all())
    ]


def _shown_as(name: str, table: pd.DataFrame) -> str:
    end = END.fullmatch(name)
    return name if end is None else end[1] if end[1] and end[1] in table.columns else "rate"


def _cells(name: str, column: "pd.Series") -> list[str]:
    show: Callable[[Any], str] = _text
    if (kind := name.partition(": ")[0]) in FORMATS:
        show = FORMATS[kind]
    elif RATE.fullmatch(kind):
        show = lambda rate: percent(rate, 2)  # noqa: E731
    elif column.dtype.kind == "f":
        show = lambda value: f"{value:.4f}" if value == 0 or 1e-3 <= abs(value) < 1e6 else f"{value:.3e}"  # noqa: E731
    elif column.dtype.kind in "iu":
        show = "{:,}".format
    return [NO_VALUE if missing else show(value) for value, missing in zip(column.tolist(), column.isna(), strict=True)]


def _text(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return ", ".join(value) if isinstance(value, list) else str(value)


def to_csv(table: pd.DataFrame) -> bytes:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    safe = table.copy()
    for place, (_, column) in enumerate(table.items()):
        if column.dtype.kind == "O":
            safe.isetitem(
                place, column.astype(object).map(lambda value: _inert(_text(value)), na_action="ignore").array
            )
    return safe.rename(columns=_inert).to_csv(index=False).encode()


def _inert(text: str) -> str:
    return f"'{text}" if text.startswith(FORMULA_START) else text
