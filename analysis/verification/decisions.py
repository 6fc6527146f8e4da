"""The rules that every verification rate rests on."""

from fractions import Fraction
from functools import lru_cache

import numpy as np

from ..arrays import Bools, Floats


def accepted(scores: Floats, threshold: float) -> Bools:
    return scores > np.float64(threshold)


def allowed_errors(target: float, pairs: int) -> int:
    """floor(target × N) for the target as it was typed: in floats, 0.29 × 100 is below 29."""
    exact = _as_typed(float(target))
    return exact.numerator * int(pairs) // exact.denominator


@lru_cache
def _as_typed(target: float) -> Fraction:
    return Fraction(repr(target))


def equal_error_rate(false_accepts: Floats, false_rejects: Floats) -> float:
    """Where the line between two neighbouring points crosses equality, for rates at rising thresholds.

    NaN where failures alone keep the second rate above the first.
    """
    gaps = false_accepts - false_rejects
    after = int(np.argmax(gaps <= 0))
    if gaps[after] == 0:
        return float(false_accepts[after])
    if after == 0:
        return np.nan
    share = gaps[after - 1] / (gaps[after - 1] - gaps[after])
    return float(false_accepts[after - 1] + share * (false_accepts[after] - false_accepts[after - 1]))
