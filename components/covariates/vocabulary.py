"""The words and formats that differ between a model of verification and one of false matches."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from ...analysis.intervals import PRACTICAL_FACTOR
from ..tables import rate, small_rate
from ..wording import percent

SMALLEST_FMR = 1e-8


@dataclass(frozen=True)
class Vocabulary:
    measure: str  # as in "verification differs by"
    rate: str  # as in "the rate is"
    axis: str
    odds_of: str
    ended: str  # as in "of 12 such pairs verified"
    little: str  # a move that is of no practical weight
    adjusted: Callable[[float], str]  # shows a model's rate
    observed: Callable[[float], str]  # in a table
    said: Callable[[float], str]  # in a sentence
    move: Callable[[float], str]

    def with_interval(self, row: Mapping[Any, Any]) -> str:
        """An adjusted rate with the wider of its intervals. An FMR without any false match has only an upper bound."""
        lower = np.fmin(row["lower"], row.get("wide_lower", np.nan))
        upper = np.fmax(row["upper"], row.get("wide_upper", np.nan))
        if self is FALSE_MATCHES and row.get("observed") == 0:
            return f"at most {self.adjusted(upper)}"
        return f"{self.adjusted(row['rate'])} ({self.adjusted(lower)} to {self.adjusted(upper)})"


def model_rate(rate: float) -> str:
    """To a tenth of a point. A model's rate is never 0 or 1, and more digits there would be its prior's."""
    if 0.0005 <= rate <= 0.9995:
        return f"{rate:.1%}"
    return "under 0.1%" if rate < 0.5 else "over 99.9%"


def model_fmr(rate: float) -> str:
    return f"under {percent(SMALLEST_FMR)}" if rate < SMALLEST_FMR else small_rate(rate)


def times(ratio: float) -> str:
    return f"×{ratio:#.3g}".rstrip(".") if ratio < 1_000 else "over ×1,000"


VERIFICATION = Vocabulary(
    measure="verification",
    rate="rate",
    axis="Verification rate",
    odds_of="verification",
    ended="verified",
    little="under 2 points",
    adjusted=model_rate,
    observed=rate,
    said=percent,
    move=lambda move: f"{100 * move:.1f} points",
)
FALSE_MATCHES = Vocabulary(
    measure="the FMR",
    rate="FMR",
    axis="FMR",
    odds_of="a false match",
    ended="matched",
    little=f"less than a factor of {PRACTICAL_FACTOR}",
    adjusted=model_fmr,
    observed=small_rate,
    said=small_rate,
    move=times,
)


class OfOneKind(Protocol):
    @property
    def of_false_matches(self) -> bool: ...


def vocabulary(result: OfOneKind) -> Vocabulary:
    return FALSE_MATCHES if result.of_false_matches else VERIFICATION
