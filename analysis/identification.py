"""One-to-many search: the rank of each probe's mate, and the cumulative match characteristic."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from .arrays import Bools, Floats, Ints
from .errors import InputError, counted, unknown
from .result import Result
from .study.inspection import no_mated_pairs
from .study.pair_list import PairList
from .study.scores import Candidates, Scores
from .study.study import Study

TIES = ("against", "for")
REPEATED_SHARE = 0.05
TABLE_RANKS = (5, 10, 20)


@dataclass(frozen=True, eq=False)
class MateRanks:
    found: Bools  # whether the search gave the probe's mate a score
    better: Ints  # candidates that beat the mate
    equal: Ints  # other candidates that tie with it

    @classmethod
    def of(cls, scores: Scores, search: Candidates) -> "MateRanks":
        is_mate = search.subjects == scores.probes.subjects[search.probes, None]
        rows, places = np.arange(len(is_mate)), is_mate.argmax(axis=1)
        mates = np.where(is_mate[rows, places], search.scores[rows, places], -np.inf)[:, None]
        return cls(mates[:, 0] > -np.inf, (search.scores > mates).sum(axis=1), (search.scores == mates).sum(axis=1) - 1)

    def ranks(self, ties: str = "against") -> Ints:
        """Zero where the mate was not found."""
        ranks: Ints = self.found * (1 + self.better + (self.equal if ties == "against" else 0))
        return ranks


@dataclass(frozen=True, eq=False)
class Ranking:
    name: str
    probes: int  # with a mate in the gallery
    without_mate: int
    tied: int  # probes whose mate shares the top score
    correct: Ints  # probes whose mate is within each rank, from 1

    @property
    def cmc(self) -> Floats:
        return self.correct / self.probes


@dataclass(frozen=True, eq=False)
class Identification(Result):
    ties: str
    algorithms: tuple[Ranking, ...]

    @property
    def table(self) -> pd.DataFrame:
        return pd.DataFrame(
            {
                "algorithm": found.name,
                "probes": found.probes,
                "rank1_correct": int(found.correct[0]),
                "tied": found.tied,
                **{f"rank{rank}_rate": found.cmc[min(rank, len(found.cmc)) - 1] for rank in (1, *TABLE_RANKS)},
            }
            for found in self.algorithms
        )

    @property
    def curves(self) -> pd.DataFrame:
        return pd.concat(
            pd.DataFrame(
                {
                    "algorithm": found.name,
                    "rank": np.arange(len(found.cmc)) + 1,
                    "correct": found.correct,
                    "rate": found.cmc,
                }
            )
            for found in self.algorithms
        )

    def contents(self) -> dict[str, Any]:
        algorithms = [
            {
                "name": found.name,
                "probes": found.probes,
                "without_mate": found.without_mate,
                "rank1_correct": found.correct[0],
                "tied": found.tied,
                "cmc": found.cmc,
            }
            for found in self.algorithms
        ]
        return {"ties": self.ties, "algorithms": algorithms}


def searchable(study: Study, algorithm: str | None, partition: str | None) -> dict[str, list[Scores]]:
    study.require_ids("A search")
    chosen = study.select(algorithm, partition)
    for scores in (scores for partitions in chosen.values() for scores in partitions):
        if not scores.is_search:
            raise InputError(
                f"{scores.label} is a list of trials and not a search: a typical probe was compared with only "
                f"{scores.candidates_per_probe} of the gallery's {len(scores.gallery_subjects):,} candidates. "
                "Ranks and failure prediction need each probe's scores against the gallery."
            )
        if isinstance(scores, PairList) and scores.repeats > REPEATED_SHARE * len(scores.values):
            raise InputError(
                f"{scores.label} lists {counted(scores.repeats, 'pair')} again, so one id seems to stand for "
                f"several samples. "
                "A search needs each probe to have an id of its own."
            )
    study.require_subjects("A search")
    return chosen


def identify(
    study: Study, ties: str = "against", algorithm: str | None = None, partition: str | None = None
) -> Identification:
    if ties not in TIES:
        raise unknown("rule for ties", ties, TIES)
    rankings = tuple(
        _rank(name, partitions, ties) for name, partitions in searchable(study, algorithm, partition).items()
    )
    notes = [
        *(
            f"{found.name}: in {counted(found.tied, 'search', 'searches')} the mate ties for the top score, which "
            f"counts {ties} it."
            for found in rankings
            if found.tied
        ),
        *(
            f"{found.name}: left out {counted(found.without_mate, 'probe')} with no mate in the gallery."
            for found in rankings
            if found.without_mate
        ),
    ]
    return Identification(ties, rankings, notes=(*study.origin_notes, *notes))


def _rank(name: str, partitions: list[Scores], ties: str) -> Ranking:
    probes = sum(int(scores.has_mate.sum()) for scores in partitions)
    if not probes:
        raise InputError(no_mated_pairs(partitions[0]))
    blocks = [MateRanks.of(scores, search) for scores in partitions for search in scores.searches()]
    candidates = max(len(scores.gallery_subjects) for scores in partitions)
    at_rank = np.bincount(np.concatenate([block.ranks(ties) for block in blocks]), minlength=candidates + 1)
    tied = sum(int(np.count_nonzero(block.found & (block.better == 0) & (block.equal > 0))) for block in blocks)
    return Ranking(
        name, probes, sum(len(scores.probes) for scores in partitions) - probes, tied, np.cumsum(at_rank[1:])
    )
