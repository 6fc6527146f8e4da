"""Drawing subjects with replacement, and dealing them into folds."""

from collections.abc import Callable
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from .arrays import Floats, Ints
from .errors import InputError

FOLDS = 5
MIN_REPLICATES = 2
MAX_REPLICATES = 100_000
REPLICATES_AT_ONCE = 64

# How often an interval may miss, and how many standard errors a normal one reaches to each side.
ALPHA = 0.05
Z = NormalDist().inv_cdf(1 - ALPHA / 2)

Interval = tuple[float, float]


def check_replicates(count: int, seed: int) -> None:
    if not MIN_REPLICATES <= count <= MAX_REPLICATES:
        raise InputError(
            f"The bootstrap takes {MIN_REPLICATES} to {MAX_REPLICATES:,} replicates (or 0 for none), not {count:,}."
        )
    check_seed(seed)


def check_seed(seed: int) -> None:
    if seed < 0:
        raise InputError(f"The seed must not be negative, as {seed} is.")


def draw_subjects(subjects: int, seed: int, replicate: int) -> Ints:
    """How often each subject is drawn. Each replicate has its own stream, so that batching changes nothing."""
    return np.bincount(np.random.default_rng([seed, replicate]).integers(subjects, size=subjects), minlength=subjects)


@dataclass(frozen=True)
class Resampling:
    replicates: int  # 0 for none
    seed: int = 0

    def __post_init__(self) -> None:
        check_seed(self.seed)
        if self.replicates:
            check_replicates(self.replicates, self.seed)

    def run(self, subjects: int, statistics: Callable[[Floats], list[Floats]]) -> list[Floats]:
        """`statistics` takes draws (subjects × some resamples), and gives arrays whose last axis is those resamples."""
        found = []
        for start in range(0, self.replicates, REPLICATES_AT_ONCE):
            numbers = range(start, min(start + REPLICATES_AT_ONCE, self.replicates))
            draws = np.stack(
                [draw_subjects(subjects, self.seed, number) for number in numbers], axis=1, dtype=np.float32
            )
            found.append(statistics(draws))
        return [np.concatenate(parts, axis=-1) for parts in zip(*found, strict=True)]


def percentiles(replicates: Floats) -> Interval:
    """A resample in which the statistic does not exist is left out."""
    known = replicates[~np.isnan(replicates)]
    lower, upper = np.quantile(known, [ALPHA / 2, 1 - ALPHA / 2]) if len(known) else (np.nan, np.nan)
    return float(lower), float(upper)


def subject_folds(subjects: Ints, seed: int) -> Ints:
    """A fold for each row, the same for all rows of a subject."""
    distinct, codes = np.unique(subjects, return_inverse=True)
    return (np.random.default_rng(seed).permutation(len(distinct)) % FOLDS)[codes]
