"""Drawing subjects with replacement."""

import numpy as np

from .arrays import Ints
from .errors import InputError

MIN_REPLICATES = 2
MAX_REPLICATES = 100_000


def check_replicates(count: int, seed: int) -> None:
    if not MIN_REPLICATES <= count <= MAX_REPLICATES:
        raise InputError(
            f"The bootstrap takes {MIN_REPLICATES} to {MAX_REPLICATES:,} replicates (or 0 for none), not {count:,}."
        )
    if seed < 0:
        raise InputError(f"The seed must not be negative, as {seed} is.")


def draw_subjects(subjects: int, seed: int, replicate: int) -> Ints:
    """How often each subject is drawn. Each replicate has its own stream, so that batching changes nothing."""
    return np.bincount(np.random.default_rng([seed, replicate]).integers(subjects, size=subjects), minlength=subjects)
