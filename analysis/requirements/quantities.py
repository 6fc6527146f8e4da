"""What a limit can be set on: a rate, its ratio to the overall rate, or its excess over a baseline's."""

from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import Protocol

import numpy as np

from ..groups.group_pairs import GroupPairs
from ..groups.inequity import Ratios
from ..intervals import PairedDifference, RateEstimate
from .planning import POWER, UPPER, Growth, bound, unlucky

NORMAL = NormalDist()


class Quantity(Protocol):
    @property
    def value(self) -> float: ...

    def bound(self, side: int, level: float) -> float:
        """Give a one-sided bound."""

    def foreseen(self, factor: float, side: int, level: float) -> float:
        """Give the bound that `factor` times as many subjects would reach with the planned chance."""


def growth_of(pairs: GroupPairs, measure: str, threshold: float, is_crossed: bool = False) -> Growth:
    """`is_crossed` says whether the study compares each subject with most others."""
    subjects = pairs.subjects(measure)
    if measure == "fmr" and is_crossed and subjects:
        return Growth(measure, subjects, True, pairs.false_matches.subjects_share(threshold))
    return Growth(measure, subjects)


@dataclass(frozen=True)
class Rate:
    estimate: RateEstimate
    growth: Growth

    @classmethod
    def of(cls, pairs: GroupPairs, measure: str, threshold: float, is_crossed: bool = False) -> "Rate":
        return cls(pairs.estimate(measure, threshold), growth_of(pairs, measure, threshold, is_crossed))

    @property
    def value(self) -> float:
        return self.estimate.rate

    def bound(self, side: int, level: float) -> float:
        return bound(self.estimate, side, level)

    def expected(self, factor: float) -> RateEstimate:
        return self.growth.grown(self.estimate, factor)

    def foreseen(self, factor: float, side: int, level: float) -> float:
        expected = self.expected(factor)
        outcome = unlucky(expected, side)
        if expected.errors:  # the subjects' part of the variance goes with the square of the rate
            excess = self.growth.subjects_share * (outcome.errors / expected.errors - 1)
            outcome = replace(outcome, variance=outcome.variance * (1 + excess))
        return bound(outcome, side, level)


@dataclass(frozen=True)
class Ratio:
    """A group's rate over the overall rate.

    The group is part of the whole. So this is bounded by way of its ratio to the rate of all other pairs, with which it
    rises, up to 1 over the group's share of the pairs.
    """

    group: Rate
    others: Rate
    covariance: float  # of their counts

    @property
    def value(self) -> float:
        group, others = self.group.estimate, self.others.estimate
        overall = (group.errors + others.errors) / (group.trials + others.trials)
        return group.rate / overall if overall else np.nan

    def bound(self, side: int, level: float) -> float:
        return self._bound(self.group.estimate, self.others.estimate, side, level)

    def foreseen(self, factor: float, side: int, level: float) -> float:
        # An unlucky study lies so many more standard errors to that side.
        unlucky_level = NORMAL.cdf(NORMAL.inv_cdf(level) + NORMAL.inv_cdf(POWER))
        return self._bound(self.group.expected(factor), self.others.expected(factor), side, unlucky_level)

    def _bound(self, group: RateEstimate, others: RateEstimate, side: int, level: float) -> float:
        if not group.trials or not others.trials:
            return 1 if group.trials else np.nan
        spread = (self.group.estimate.variance * self.others.estimate.variance) ** 0.5
        correlation = np.clip(self.covariance / spread, -1, 1) if spread else 0
        ratios = Ratios.of([group, others], 2 * level - 1, correlation * (group.variance * others.variance) ** 0.5)
        to_others = float((ratios.upper if side == UPPER else ratios.lower)[0, 1])
        share = group.trials / (group.trials + others.trials)
        return 1 / (share + (1 - share) / to_others) if to_others else 0


@dataclass(frozen=True)
class Excess:
    """A rate less a baseline's, on the same pairs."""

    difference: PairedDifference
    growth: Growth

    @property
    def value(self) -> float:
        return self.difference.gap / self.difference.trials if self.difference.trials else np.nan

    def bound(self, side: int, level: float) -> float:
        return bound(self.difference, side, level)

    def foreseen(self, factor: float, side: int, level: float) -> float:
        now, more = self.difference, self.growth.of_trials(factor)
        variance = now.variance * self.growth.of_variance(factor)
        gap = now.gap * more + NORMAL.inv_cdf(POWER if side == UPPER else 1 - POWER) * variance**0.5
        outcome = replace(now, gap=gap, differing=now.differing * more, trials=now.trials * more, variance=variance)
        return bound(outcome, side, level)
