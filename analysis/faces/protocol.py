"""Which of an album's photographs train the matchers, and which are compared."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral, Real

import numpy as np

from ..arrays import Bools, factorize
from ..errors import InputError, check_type, unknown
from ..shared_settings import check_seed
from ..study.filters import Filter
from .album import Album
from .listing import FILE, SUBJECT
from .matchers import MATCHERS

MOST_TRAINING_IMAGES, FEWEST_SUBJECTS = 1_000, 2


@dataclass(frozen=True)
class Protocol:
    matchers: Sequence[str]
    probes: str | None = None  # a condition such as expression=smiling. Without one, all are compared with all
    training_share: float = 0.5
    seed: int = 0

    def __post_init__(self) -> None:
        check_type("probes", self.probes, str | None, "a condition such as expression=smiling")
        check_type("training_share", self.training_share, Real, "a number")
        check_type("seed", self.seed, Integral, "a whole number")
        for name in self.matchers:
            if not isinstance(name, str) or name not in MATCHERS:
                raise unknown("matcher", name, MATCHERS)
        if not 0 < self.training_share < 1:
            raise InputError(
                f"The share of subjects for training lies between 0 and 1, and {self.training_share:g} does not."
            )
        check_seed(self.seed)

    def split(self, album: Album) -> tuple[Bools, Bools, Bools]:
        """Which photographs train, which are probes and which the gallery.

        No subject that trains is a probe or in the gallery.
        """
        table = album.typed
        codes, subjects = factorize(table[SUBJECT], sort=True)
        if "" in subjects:
            folder_note = album.folder_note if len(subjects) == 1 else None
            cause = folder_note or f"'{table[FILE][table[SUBJECT] == ''].iloc[0]}' has no subject."
            raise InputError(f"{cause} Give a table with a subject column, or one folder for each subject.")
        order = np.random.default_rng(self.seed).permutation(len(subjects))
        wanted = order[: round(self.training_share * len(subjects))]
        # Subjects beyond what training can use are better spent on the test.
        useful = int(np.searchsorted(np.cumsum(np.bincount(codes)[wanted]), MOST_TRAINING_IMAGES, "right"))
        chosen = wanted[: max(useful, FEWEST_SUBJECTS)]
        if min(len(chosen), len(subjects) - len(chosen)) < FEWEST_SUBJECTS:
            if len(subjects) < 2 * FEWEST_SUBJECTS:
                cause = f"there are {len(subjects)} in all"
            else:
                cause = (
                    f"a training share of {self.training_share:g} gives them {len(chosen):,} and "
                    f"{len(subjects) - len(chosen):,}. Choose a share nearer to 0.5"
                )
            raise InputError(f"Training and testing each need {FEWEST_SUBJECTS} subjects of their own, and {cause}.")
        trains = np.isin(codes, chosen)
        if self.probes is None:
            return trains, ~trains, ~trains
        condition = Filter.parse(self.probes)
        if condition.column not in table:
            raise unknown("column", condition.column, table.columns)
        is_probe = condition.keeps(table[condition.column])
        if len(set(is_probe[~trains])) < 2:
            raise InputError(
                f"'{self.probes}' must hold for some of the test's photographs and not for the others, which are "
                "the gallery."
            )
        return trains, is_probe & ~trains, ~is_probe & ~trains
