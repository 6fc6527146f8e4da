"""Predictors that need no fit. Each gives a number for every search, which is higher where the top match is surer."""

from collections.abc import Callable
from dataclasses import dataclass

from numpy.random import Generator

from ..arrays import Floats
from .searches import SearchBlock


@dataclass(frozen=True)
class Baseline:
    title: str
    measure: Callable[[SearchBlock, Generator | None], Floats]  # with the draws of any cohorts


BASELINES = {
    "top_score": Baseline("Top score", lambda block, _: block.tails.top),
    "t_norm": Baseline("T-norm", lambda block, cohorts: block.cohort_t_norm(cohorts) if cohorts else block.t_norm),
    "gap": Baseline("Gap", lambda block, _: block.tails.gap),
}
