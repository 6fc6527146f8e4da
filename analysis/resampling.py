"""Drawing subjects with replacement, and dealing them into folds."""

from collections.abc import Callable

import numpy as np

from .arrays import Floats, Ints
from .progress import tracked
from .shared_settings import Resampling

FOLDS = 5
REPLICATES_AT_ONCE = 64

ALPHA = 0.05  # the level of the tests that choose a model


def draw_subjects(subjects: int, seed: int, replicate: int) -> Ints:
    """How often each subject is drawn. Each replicate has its own stream, so that batching changes nothing."""
    return np.bincount(np.random.default_rng([seed, replicate]).integers(subjects, size=subjects), minlength=subjects)


def resample(resampling: Resampling, subjects: int, statistics: Callable[[Floats], list[Floats]]) -> list[Floats]:
    """Some statistics in every resample.

    `statistics` takes draws (subjects × some resamples), and gives arrays whose last axis is those resamples.
    """
    batches = []
    for start in tracked(range(0, resampling.bootstrap, REPLICATES_AT_ONCE), "Resampling the subjects"):
        numbers = range(start, min(start + REPLICATES_AT_ONCE, resampling.bootstrap))
        # Bytes are quick to transpose, and no subject is drawn 256 times.
        draws = np.array([draw_subjects(subjects, resampling.seed, number).astype(np.uint8) for number in numbers])
        batches.append(statistics(draws.T.astype(np.float32, order="C")))
    return [np.concatenate(parts, axis=-1) for parts in zip(*batches, strict=True)]


def subject_folds(subjects: Ints, seed: int) -> Ints:
    """A fold for each row, the same for all rows of a subject."""
    distinct, codes = np.unique(subjects, return_inverse=True)
    return (np.random.default_rng(seed).permutation(len(distinct)) % FOLDS)[codes]
