"""How each search ended: where its mate stands, and how well the best other candidate scores."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np

from ..arrays import Bools, Floats, Ints, sum_by
from ..resampling import resample
from ..shared_settings import Resampling
from ..study.scores import Candidates, Scores


@dataclass(frozen=True, eq=False)
class Outcomes:
    subjects: Ints
    has_mate: Bools
    mates: Floats  # the mate's score, or −∞
    rivals: Floats  # the best score of any other candidate
    better: Ints  # candidates that beat the mate
    equal: Ints  # other candidates that tie with it

    @classmethod
    def of(cls, scores: Scores, search: Candidates) -> "Outcomes":
        subjects = scores.probes.subjects[search.probes]
        is_mate = search.subjects == subjects[:, None]
        rows, places = np.arange(len(is_mate)), is_mate.argmax(axis=1)
        mates = np.where(is_mate[rows, places], search.scores[rows, places], -np.inf)
        rivals = search.scores.max(axis=1, where=~is_mate, initial=-np.inf)
        better, equal = (
            np.count_nonzero(test(search.scores, mates[:, None]), axis=1) for test in (np.greater, np.equal)
        )
        return cls(subjects, scores.has_mate[search.probes], mates, rivals, better, equal - 1)

    @classmethod
    def of_all(cls, scores: Scores) -> "Outcomes":
        return cls.joined([cls.of(scores, search) for search in scores.searches()])

    @classmethod
    def joined(cls, parts: Sequence["Outcomes"]) -> "Outcomes":
        return cls(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(cls)))

    @property
    def found(self) -> Bools:
        """Whether the search gave the probe's mate a score."""
        return self.mates > -np.inf

    def ranks(self, ties: str = "against") -> Ints:
        """Zero where the mate was not found."""
        ranks: Ints = self.found * (1 + self.better + (self.equal if ties == "against" else 0))
        return ranks


def rank1_replicates(owners: Ints, is_first: Bools, subjects: int, resampling: Resampling) -> Floats:
    """The share of searches with a mate that rank it first, in each resample. NaN where one has no such search."""
    counts = np.array([sum_by(owners, 1.0 * is_first, subjects), np.bincount(owners, minlength=subjects)])
    ((right, searched),) = resample(resampling, subjects, lambda draws: [counts @ draws])
    return np.asarray(right / np.where(searched > 0, searched, np.nan))
