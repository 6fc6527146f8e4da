"""The best candidates of each search."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..errors import InputError

DEFAULT_SHARE = 0.15
DEFAULT_LIMITS = (5, 200)
MIN_TAIL = 3


def tail_size(tail: int | None, candidates: int) -> int:
    """How many of the best candidates are used, the top one included."""
    if tail is None:
        return int(np.clip(round(DEFAULT_SHARE * candidates), *DEFAULT_LIMITS))
    if tail < MIN_TAIL:
        raise InputError(f"The tail must hold at least {MIN_TAIL} scores, not {tail}.")
    return min(tail, max(candidates, DEFAULT_LIMITS[0]))


@dataclass(frozen=True, eq=False)
class Tails:
    top: Floats  # s₁
    rest: Floats  # s₂ … sₙ, falling, and −∞ where a search has no more scores

    @classmethod
    def of(cls, scores: Floats, size: int) -> "Tails":
        best = np.full((len(scores), size), -np.inf)
        kept = min(size, scores.shape[1])
        best[:, :kept] = np.sort(np.partition(scores, -kept, axis=1)[:, -kept:], axis=1)[:, ::-1]
        return cls(best[:, 0], best[:, 1:])
