"""Drawing subjects with replacement, and dealing them into folds."""

import numpy as np

from .arrays import Ints
from .errors import InputError

FOLDS = 5
MIN_REPLICATES = 2
MAX_REPLICATES = 100_000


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


def subject_folds(subjects: Ints, seed: int) -> Ints:
    """A fold for each row, the same for all rows of a subject."""
    distinct, codes = np.unique(subjects, return_inverse=True)
    return (np.random.default_rng(seed).permutation(len(distinct)) % FOLDS)[codes]
