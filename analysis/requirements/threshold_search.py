"""The thresholds that a limit on the FMR leaves open, where none is given.

The true threshold of the limit is not known. It lies between the most lenient one at which the FMR passes, and the most
lenient one at which it does not fail. So an FNMR must pass at the first, and must fail even at the second.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache

import numpy as np

from ..arrays import Floats
from ..groups.group_pairs import GroupPairs
from ..groups.grouping import Grouping
from ..intervals import FEW_SUBJECTS
from ..lazy import cached_property
from ..progress import checkpoint
from ..verification.decisions import allowed_errors
from ..verification.thresholds import Thresholds
from .planning import LOWER, UPPER, bound, unlucky, with_errors
from .quantities import Rate
from .scopes import Scopes
from .settings import CheckSettings


@dataclass(frozen=True, eq=False)
class ThresholdSearch:
    scopes: Scopes
    limited: list[GroupPairs]  # those that have non-mated pairs, and whose FMR has the limit
    candidates: Floats  # falling: each accepts one more non-mated pair than the last, unless scores tie
    limit: float
    levels: tuple[float, float]  # of the lower bounds, and of the upper ones
    _foreseen: dict[tuple[float, int], Floats] = field(default_factory=dict)

    @classmethod
    def of(
        cls, groupings: Sequence[Grouping], thresholds: Thresholds, settings: CheckSettings, levels: tuple[float, float]
    ) -> "ThresholdSearch":
        """Read the best non-mated pairs, down to a threshold at which the FMR fails."""
        counts, limit = thresholds.counts.total, settings.target_fmr
        depth = 2 * allowed_errors(limit, counts.non_mated) + 100
        while True:
            cut = counts.thresholds[max(int(np.argmax(counts.false_matches <= depth)) - 1, 0)]
            scopes = Scopes.of(groupings, thresholds, cut)
            whole = scopes.overall.pairs
            candidates = whole.false_matches.best.scores[::-1][: depth + 1]
            if has_all := len(candidates) <= depth:
                lowest = np.concatenate([candidates, whole.mated.scores[whole.mated.scores > -np.inf]])
                candidates = np.append(candidates, np.nextafter(lowest.min(initial=np.inf), -np.inf))
            limited = [scope.pairs for scope in scopes.limited("fmr", settings) if scope.pairs.subjects("fmr")]
            search = cls(scopes, limited, candidates, limit, levels)
            if has_all or search._highest_lower(candidates[-1]) > limit:
                return search
            depth *= 4

    @cached_property
    def strict(self) -> float:
        """The most lenient threshold at which the FMR passes.

        A group with too few pairs passes at none. Only its observed FMR must be within the limit, so that the other
        limits are still judged at a threshold of some use.
        """
        level = self.levels[UPPER]
        can_pass = [
            pairs.subjects("fmr") >= FEW_SUBJECTS and bound(pairs.estimate("fmr", np.inf), UPPER, level) <= self.limit
            for pairs in self.limited
        ]

        def highest(threshold: float) -> float:
            estimates = zip((pairs.estimate("fmr", threshold) for pairs in self.limited), can_pass, strict=True)
            return max(bound(each, UPPER, level) if is_able else each.rate for each, is_able in estimates)

        return self._most_lenient(highest)

    @cached_property
    def lenient(self) -> float:
        """The most lenient threshold at which the FMR does not fail."""
        return min(self._most_lenient(self._highest_lower), self.strict)

    def in_own_units(self, cut: float) -> float:
        whole = self.scopes.overall.pairs
        among = [whole.mated.scores, whole.false_matches.best.scores]
        return float(self.scopes.pool.partitions[0].thresholds_at(np.array([cut]), among)[0])

    def _highest_lower(self, threshold: float) -> float:
        return max(bound(pairs.estimate("fmr", threshold), LOWER, self.levels[LOWER]) for pairs in self.limited)

    def _most_lenient(self, highest: Callable[[float], float]) -> float:
        at = cache(highest)
        return float(
            self.candidates[_last_within(lambda k: at(self.candidates[k]), self.limit, len(self.candidates) - 1)]
        )

    def foreseen(self, factor: float, side: int) -> Floats:
        """Give the strict threshold of a larger study, or its lenient one, and the same one standard error stricter.

        They are NaN if its FMR would pass at no threshold.
        """
        if (factor, side) not in self._foreseen:
            cuts = [self._allowed(pairs, rate, factor, side) for pairs, rate in self._at_limit]
            self._foreseen[factor, side] = np.max(cuts, axis=0)
        return self._foreseen[factor, side]

    @cached_property
    def _at_limit(self) -> list[tuple[GroupPairs, Rate]]:
        """Each FMR where it is observed to meet the limit."""
        return [
            (pairs, Rate.of(pairs, "fmr", _cuts_for(pairs, np.array(self.limit)).item(), self.scopes.is_crossed))
            for pairs in self.limited
        ]

    def _allowed(self, pairs: GroupPairs, rate: Rate, factor: float, side: int) -> Floats:
        expected = rate.expected(factor)
        errors = _last_within(
            lambda count: bound(with_errors(expected, count), side, self.levels[side]), self.limit, int(expected.trials)
        )
        if errors < 0:
            return np.full(2, np.nan)
        spread = with_errors(expected, errors).variance ** 0.5
        return _cuts_for(pairs, np.array([errors, max(errors - spread, 0)]) / expected.trials)


def _cuts_for(pairs: GroupPairs, rates: Floats) -> Floats:
    """The thresholds at which some pairs have these FMRs, as far as their best scores reach."""
    falling = np.append(pairs.false_matches.best.scores[::-1], -np.inf)
    return falling.take((rates * pairs.false_matches.pairs.total).astype(int), mode="clip")


def _last_within(rising: Callable[[int], float], limit: float, last: int) -> int:
    """The last whole number from 0 to `last` at which a function is within the limit, or -1 if there is none."""
    from scipy.optimize import brentq

    within = [-1]

    @cache
    def excess(number: int) -> float:
        checkpoint()
        if (value := rising(number)) > limit:
            return value - limit
        within.append(number)
        return value - limit * (1 + 1e-9)  # never 0, at which the search would stop short

    if excess(0) < 0 < excess(last):
        brentq(lambda place: excess(int(place)), 0, last, xtol=0.5, maxiter=500)
    return max(within)


@dataclass(frozen=True, eq=False)
class FnmrAtLimit:
    """An FNMR at the unknown threshold of a limit on the FMR."""

    pairs: GroupPairs
    search: ThresholdSearch

    @property
    def value(self) -> float:
        return self.pairs.estimate("fnmr", self.search.strict).rate

    def bound(self, side: int, level: float) -> float:
        threshold = self.search.strict if side == UPPER else self.search.lenient
        return bound(self.pairs.estimate("fnmr", threshold), side, level)

    def foreseen(self, factor: float, side: int, level: float) -> float:
        """More subjects also narrow the range of thresholds."""
        if np.isnan(cuts := self.search.foreseen(factor, side)).any():
            return np.nan
        expected, stricter = (Rate.of(self.pairs, "fnmr", cut).expected(factor) for cut in cuts)
        return bound(unlucky(expected, side, (stricter.errors - expected.errors) ** 2), side, level)


@dataclass(frozen=True)
class FmrAtLimit(Rate):
    """An FMR at the threshold that was chosen for it. It is undecided only if no threshold is strict enough."""

    without_errors: Rate

    def foreseen(self, factor: float, side: int, level: float) -> float:
        return self.without_errors.foreseen(factor, side, level)
