"""The cut-off at which at most a promised share of the trusted searches fail.

Cut-offs are tested from strict to lenient, up to the first whose bound exceeds the risk. In a fixed sequence, as in
Learn then Test, no test has to allow for the others.
"""

from bisect import bisect_left
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats, Ints
from ..intervals import RateEstimate
from ..lazy import cached_property
from ..progress import tracked
from .mix import Mix

REFERRED = np.arange(200) / 200
# By how much a study might grow. Beyond these, a guess from its searches means nothing.
GROWTH = 1.05 ** np.arange(2, 190)
LARGEST_VALUE = 1e6
# How many failures it takes to see how they cluster by subject, and how many of the surest are looked at.
FEWEST_FAILURES, MANY_FAILURES = 20, 200


def upper_bound(wrong: RateEstimate, confidence: float) -> float:
    """The one-sided bound."""
    return wrong.interval(2 * confidence - 1)[1]


@dataclass(frozen=True, eq=False)
class CutOffs:
    """Values above which a search might be trusted, the strictest first, and the failures that each lets through."""

    mix: Mix
    values: Floats  # of each search. NaN is never trusted
    top_matches: Ints | None = None  # given if the cut-off is for a gallery of other people

    @cached_property
    def cut_offs(self) -> Floats:
        """One for each half percent of the searches that go to a person."""
        weights = self.mix.weights
        values = np.where(self.values > -np.inf, self.values.clip(-LARGEST_VALUE, LARGEST_VALUE), -np.inf)
        levels, places = np.unique(values[weights > 0], return_inverse=True)
        at_or_below = np.cumsum(np.bincount(places, weights[weights > 0])) / weights.sum()
        lowest_trusted = levels[np.searchsorted(at_or_below, REFERRED + 1e-9)]
        levels = levels[levels > -np.inf]
        # Halfway between two searches, so that a rounded cut-off decides as the exact one does.
        between = np.append(np.nextafter(levels[:1], -np.inf), (levels[:-1] + levels[1:]) / 2)
        return np.unique(between[np.searchsorted(levels, lowest_trusted)])[::-1] if len(levels) else levels

    @cached_property
    def wrong(self) -> list[RateEstimate]:
        return [self.wrong_above(cut_off) for cut_off in tracked(self.cut_offs, "Trying cut-offs")]

    def wrong_above(self, cut_off: float) -> RateEstimate:
        return self.mix.wrong_among(self.values > cut_off, self._clustering, self.top_matches)

    @cached_property
    def _clustering(self) -> float:
        """How many failures come together. A lenient cut-off shows that even where a strict one lets none through."""
        failures = np.sort(self.values[~self.mix.correct & (self.mix.weights > 0) & (self.values > -np.inf)])
        if len(failures) < FEWEST_FAILURES:
            return np.inf
        return self.mix.wrong_among(self.values >= failures[-MANY_FAILURES:][0], clustering=1).unit

    def promising(self, risk: float, confidence: float, chances: Floats | None) -> float:
        """The most lenient cut-off that keeps the promise, or NaN. `chances` are those of success, if any were learned.

        The sequence starts without a look at the outcomes: among the cut-offs that trust enough searches to be able to
        pass, at the one that is expected to have the lowest bound. One early error then does not end it.
        """
        without_errors = (replace(wrong, errors=0, variance=0) for wrong in self.wrong)
        able = [place for place, best in enumerate(without_errors) if upper_bound(best, confidence) <= risk]
        if not able:
            return np.nan
        start, cut_off = able[0], np.nan
        if chances is not None:
            expected = self._expected(chances)
            start = min(able, key=lambda place: upper_bound(expected[place], confidence))
        for place in range(start, len(self.wrong)):
            if not upper_bound(self.wrong[place], confidence) <= risk:
                break
            cut_off = float(self.cut_offs[place])
        return cut_off

    def searches_needed(self, risk: float, confidence: float, chances: Floats | None) -> float:
        """About how many searches of this kind would support the promise, or NaN if no cut-off seems good enough.

        A cut-off that has had no error by luck is taken to have the errors that its searches' chances imply.
        """
        likely = self.wrong
        if chances is not None:
            pairs = zip(self.wrong, self._expected(chances), strict=True)
            likely = [max(pair, key=lambda wrong: wrong.errors) for pair in pairs]
        likely = [wrong for wrong in likely if wrong.rate < risk]

        def is_enough(factor: float) -> bool:
            grown = (
                RateEstimate(factor * own.errors, factor * own.trials, factor * own.variance, own.unit)
                for own in likely
            )
            return any(upper_bound(wrong, confidence) <= risk for wrong in grown)

        place = bisect_left(GROWTH, True, key=is_enough)
        return float(f"{GROWTH[place] * self.mix.searches:.2g}") if place < len(GROWTH) else np.nan

    def _expected(self, chances: Floats) -> list[RateEstimate]:
        """Each cut-off's failures by the learned chances, in place of those that were observed."""
        doubts = self.mix.weights * (1 - chances)
        counts = (float(doubts[self.values > cut_off].sum()) for cut_off in self.cut_offs)
        return [replace(wrong, errors=count, variance=count) for wrong, count in zip(self.wrong, counts, strict=True)]
