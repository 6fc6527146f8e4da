"""A rate with its interval, as a sentence gives it."""

import math
from collections.abc import Mapping
from typing import Any

from ..analysis.intervals import Interval
from .tables import small_rate
from .wording import interval_name, percent


def stated(rate: float, ends: Interval | None, confidence: float | None = None, of: str = "") -> str:
    """As in "81.7% of mated pairs (95% interval 70.2% to 90.1%)". Without a confidence level, the ends stand alone."""
    words = f"{_rate(rate)} {of}".strip()
    if not ends or math.isnan(ends[0]):
        return words
    label = f"{interval_name(confidence)} " if confidence else ""
    return f"{words} ({label}{_rate(ends[0])} to {_rate(ends[1])})"


def stated_from(row: Mapping[str, Any] | Any, name: str, confidence: float | None = None, of: str = "") -> str:
    """The same for a table's row, which may have the columns `name_lower` and `name_upper`."""
    ends = row.get(f"{name}_lower", math.nan), row.get(f"{name}_upper", math.nan)
    return stated(row[name], ends, confidence, of)


def _rate(rate: float) -> str:
    if rate in (0, 1):
        return f"{rate:.0%}"
    return small_rate(rate) if rate < 0.01 else percent(rate)
