"""How tails are taken and fitted, for one algorithm."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..defaults import DEFAULT_DECISION, DEFAULT_DISTRIBUTION
from ..errors import InputError, unknown
from ..study.scores import Scores
from .gev import GevFits
from .tails import TailFits, Tails, tail_size
from .weibull import ReversedWeibullFits, WeibullFits

MEDIAN_SAMPLE = 500_000  # the median of twice as many scores is still exact


@dataclass(frozen=True)
class Distribution:
    title: str
    fit: Callable[[Tails, float], TailFits]  # with the bound, as a similarity
    needs_bound: bool = False


DISTRIBUTIONS = {
    "weibull": Distribution("Weibull", lambda tails, _: WeibullFits.of(tails)),
    "reversed_weibull": Distribution("Reversed Weibull", ReversedWeibullFits.of, needs_bound=True),
    "gev": Distribution("GEV", lambda tails, _: GevFits.of(tails)),
    "libmr": Distribution("Weibull as in libMR", lambda tails, _: WeibullFits.of(tails, rescaled=False)),
}


@dataclass(frozen=True)
class TailSettings:
    tail: int | None = None  # None: from the number of candidates
    distribution: str = DEFAULT_DISTRIBUTION
    rank: int = 1  # a search succeeds if the mate is within this rank
    decision: float = DEFAULT_DECISION  # the log H above which success is predicted
    bound: float | None = None  # of the reversed Weibull, in the algorithm's own units

    def __post_init__(self) -> None:
        if self.distribution not in DISTRIBUTIONS:
            raise unknown("distribution", self.distribution, DISTRIBUTIONS)
        if self.rank < 1:
            raise InputError(f"The rank must be at least 1, not {self.rank}.")
        if not np.isfinite([self.decision, self.bound or 0]).all():
            raise InputError("The decision point and the bound must be finite numbers.")

    def size(self, scores: Scores) -> int:
        if self.rank >= max(scores.candidates_per_probe, 2):
            raise InputError(
                f"{scores.label} has {scores.candidates_per_probe:,} candidates, so rank {self.rank} leaves no tail."
            )
        return tail_size(self.tail, scores.candidates_per_probe)

    def fit(self, scores: Scores, tails: Tails, distribution: str | None = None) -> TailFits:
        bound = np.nan if self.bound is None else -self.bound if scores.distance else self.bound
        return DISTRIBUTIONS[distribution or self.distribution].fit(tails, bound)

    def bounded(self, partitions: Sequence[Scores]) -> "TailSettings":
        """With the default bound: a tenth further out than the best score is from the median. It uses no identity."""
        if self.bound is not None:
            return self
        best, sample = -np.inf, []
        step = max(sum(scores.values.size for scores in partitions) // MEDIAN_SAMPLE, 1) | 1
        for search in (search for scores in partitions for search in scores.searches()):
            finite = search.scores[np.isfinite(search.scores)]
            best = max(best, float(finite.max(initial=-np.inf)))
            sample.append(finite[::step].copy())
        bound = best + 0.1 * (best - float(np.median(np.concatenate(sample)))) if best > -np.inf else 0.0
        if bound <= best:  # most scores are the best one
            bound = best + max(abs(best), 1.0)
        return replace(self, bound=-bound if partitions[0].distance else bound)
