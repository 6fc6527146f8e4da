"""How far apart mated and non-mated scores lie, over all thresholds: AUC, d′ and the minimum detection cost."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints
from ..parallel import one_blas_thread
from .settings import VerifySettings


class Tally:
    """Takes a partition's non-mated scores in sorted blocks, and keeps how they lie among some mated scores."""

    def __init__(self, mated: Floats) -> None:
        self.marks = np.unique(mated)
        self._steps = np.zeros((2, len(self.marks) + 1), np.int64)
        self.size = 0
        self.moments = np.zeros(3)  # the count of finite scores, and their sum and sum of squares about the origin
        finite = self.marks[np.isfinite(self.marks)]
        self.origin = float(finite[len(finite) // 2]) if len(finite) else 0.0

    def add(self, block: Floats) -> None:
        """`block` is sorted, with NaN last."""
        block = block[: np.searchsorted(block, block.dtype.type(np.inf), "right")]
        self.size += len(block)
        if len(block) > len(self.marks):
            counts = np.tile(np.searchsorted(block, self.marks), (2, 1))
            tied = block.take(counts[0], mode="clip") == self.marks
            counts[1, tied] = np.searchsorted(block, self.marks[tied], "right")
            self._steps[:, :-1] += np.diff(counts, prepend=0)
        else:
            for steps, side in zip(self._steps, ("right", "left"), strict=True):
                np.add.at(steps, np.searchsorted(self.marks, block, side), 1)  # type: ignore[call-overload]
        ends = block.dtype.type(-np.inf), block.dtype.type(np.inf)
        finite = block[np.searchsorted(block, ends[0], "right") : np.searchsorted(block, ends[1])].astype(float)
        finite -= self.origin
        with one_blas_thread():
            self.moments += len(finite), np.einsum("i->", finite), finite @ finite

    @property
    def counts(self) -> Ints:
        """For each mark, the scores below it, and those at or below it."""
        return np.asarray(self._steps[:, :-1].cumsum(axis=1))


@dataclass(frozen=True)
class Separation:
    auc: float
    d_prime: float
    min_dcf: float

    @classmethod
    def of(cls, mated: Floats, tallies: Sequence[Tally], settings: VerifySettings) -> "Separation":
        """`mated` is sorted, and among the tallies' marks."""
        non_mated = sum(tally.size for tally in tallies)
        if not len(mated) or not non_mated:
            return cls(np.nan, np.nan, np.nan)
        below, at_or_below = np.sum([tally.counts for tally in tallies], axis=0)[
            :, np.searchsorted(tallies[0].marks, mated)
        ]
        # The cheapest threshold lies just below some mated score, or rejects everything.
        weights = settings.costs[0] * settings.prior, settings.costs[1] * (1 - settings.prior)
        cost = weights[0] * np.searchsorted(mated, mated) / len(mated) + weights[1] * (1 - below / non_mated)
        return cls(
            float((below + at_or_below).mean() / (2 * non_mated)),
            _d_prime(
                mated[np.isfinite(mated)].astype(float) - tallies[0].origin,
                np.sum([tally.moments for tally in tallies], axis=0),
            ),
            float(cost[mated > -np.inf].min(initial=weights[0]) / min(weights)),
        )


def _d_prime(mated: Floats, moments: Floats) -> float:
    count, total, squares = moments
    if not count or not len(mated):
        return np.nan
    variance = (mated.var() + max(squares / count - (total / count) ** 2, 0)) / 2
    # Digits past these depend on the order of the sums, and so on how the file was laid out.
    return round(float((mated.mean() - total / count) / np.sqrt(variance)), 12) if variance else np.nan
