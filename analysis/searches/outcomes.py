"""How each search ended: where its mate stands, and how well the best other candidate scores."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np

from ..arrays import Bools, Floats, Ints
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

    def where(self, kept: Bools) -> "Outcomes":
        return Outcomes(*(getattr(self, field.name)[kept] for field in fields(self)))

    @property
    def is_returned(self) -> Bools:
        """Whether the search gave the probe's mate a score."""
        return self.mates > -np.inf

    def ranks(self, ties: str = "against") -> Ints:
        """Give the rank of each mate, or zero where it was not returned."""
        ahead = self.better + self.equal if ties == "against" else self.better
        return np.where(self.is_returned, 1 + ahead, 0)
