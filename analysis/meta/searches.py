"""All that a search's own scores say about its top match. Nothing here looks at whose the probe is."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..errors import InputError, blaming
from ..lazy import cached_property
from ..searches.outcomes import Outcomes
from ..study.scores import Candidates, Scores
from .distributions import size_of_tail
from .settings import TailSettings
from .tails import Tails

COHORTS, COHORT_SHORTFALL = 10, 100
BATCH_CELLS = 2**15


@dataclass(frozen=True, eq=False)
class SearchBlock:
    scores: Scores
    candidates: Candidates
    tails: Tails
    rank: int

    @classmethod
    def of(cls, scores: Scores, candidates: Candidates, settings: TailSettings) -> "SearchBlock":
        return cls(
            scores,
            candidates,
            Tails.of(candidates.scores, size_of_tail(settings, scores), settings.rank),
            settings.rank,
        )

    def top_matches(self) -> np.ndarray:
        """Each search's best subject. Of those that tie it is the first by name, whatever the gallery's order."""
        scores, subjects = self.candidates.scores, self.candidates.subjects
        first: Ints = subjects[np.arange(len(scores)), scores.argmax(axis=1)]
        # Above rank 1 the tail leaves out the second score, and cannot show a tie.
        if len(tied := np.flatnonzero((self.tails.rest[:, 0] == self.tails.top) | (self.rank > 1))):
            is_top = scores[tied] == self.tails.top[tied, None]
            first[tied] = np.where(is_top, subjects[tied], first[tied, None]).min(axis=1)
        return first

    @cached_property
    def t_norm(self) -> Floats:
        """The top score in SDs of the other candidates."""
        return self._standardised_top(without_top(self.candidates.scores))

    def cohort_t_norm(self, cohorts: np.random.Generator) -> Floats:
        """The mean T-norm over random cohorts of the other candidates, as in the paper."""
        others = without_top(self.candidates.scores)
        with blaming("cohorts"):
            if self.scores.candidates_per_probe < COHORT_SHORTFALL + 10:
                raise InputError(
                    f"Each cohort leaves out {COHORT_SHORTFALL} candidates, and {self.scores.label} has only "
                    f"{self.scores.candidates_per_probe:,}. It takes {COHORT_SHORTFALL + 10}."
                )
        lots = (np.where(others, cohorts.random(others.shape), np.inf) for _ in range(COHORTS))
        kept = (others & (lot >= np.partition(lot, COHORT_SHORTFALL, axis=1)[:, [COHORT_SHORTFALL]]) for lot in lots)
        return np.asarray(np.mean([self._standardised_top(cohort) for cohort in kept], axis=0))

    def support(self, other: Scores, rows: np.ndarray, subjects: int) -> tuple[Floats, Floats]:
        """Another algorithm's rank of the top match, and its lead over that algorithm's best rival, in SDs.

        `rows` are these probes' rows in it. Both are NaN where it has no score for the probe.
        """
        search = other.search(np.maximum(rows, 0))
        keys = np.arange(len(rows))[:, None] * (subjects + 1)
        is_match = np.isin(keys + search.subjects + 1, (keys + self.candidates.subjects + 1)[self._at_top])
        scored = np.isfinite(search.scores)
        _, sd = mean_and_sd(search.scores, scored)
        lowest = np.min(search.scores, axis=1, where=scored, initial=np.inf)
        # A candidate that it does not list is no better than the last that it does.
        match, rival = (
            np.maximum(np.max(search.scores, axis=1, where=chosen, initial=-np.inf), lowest)
            for chosen in (is_match, ~is_match)
        )
        ranks = 1 + np.sum((search.scores >= match[:, None]) & ~is_match, axis=1)
        with np.errstate(invalid="ignore", divide="ignore"):
            return np.where((rows >= 0) & (sd > 0), [ranks, (match - rival) / sd], np.nan)  # type: ignore[return-value]

    @property
    def _at_top(self) -> Bools:
        return np.asarray(self.candidates.scores == self.tails.top[:, None].astype(self.candidates.scores.dtype))

    def _standardised_top(self, others: Bools) -> Floats:
        mean, sd = mean_and_sd(self.candidates.scores, others)
        with np.errstate(invalid="ignore", divide="ignore"):
            return np.asarray((self.tails.top - mean) / sd)


def without_top(scores: Floats) -> Bools:
    """Which of each row's scores exist, but for its best one."""
    others = np.isfinite(scores)
    others[np.arange(len(others)), scores.argmax(axis=1)] = False
    return others


def mean_and_sd(scores: Floats, chosen: Bools) -> tuple[Floats, Floats]:
    """The mean and the SD of each row's chosen scores, or NaN. Equal scores have an SD of exactly zero."""
    count, highest = chosen.sum(axis=1), np.max(scores, axis=1, where=chosen, initial=-np.inf).astype(float)
    with np.errstate(invalid="ignore", divide="ignore"):
        below = np.where(chosen, highest[:, None] - scores, 0)
        mean = below.sum(axis=1) / count
        below -= mean[:, None]
        return highest - mean, np.sqrt(np.vecdot(below, below * chosen) / (count - 1))


Columns = dict[str, np.ndarray]  # each with a value for each probe
Look = Callable[[SearchBlock], Columns]


def each_batch(scores: Scores, settings: TailSettings, look: Look) -> Iterator[tuple[Tails, Columns]]:
    """Give the tails and what `look` saw, in batches of blocks: one block has too few tails to fit efficiently."""
    blocks = (SearchBlock.of(scores, candidates, settings) for candidates in scores.searches())
    for first in blocks:
        batch = chain([first], islice(blocks, BATCH_CELLS // first.tails.rest.size))
        tails, seen = zip(*((block.tails, look(block)) for block in batch), strict=True)
        yield Tails.joined(tails), stacked(seen)


def stacked(parts: Sequence[Columns]) -> Columns:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def correctness(rank: int) -> Look:
    def look(block: SearchBlock) -> Columns:
        ranks = Outcomes.of(block.scores, block.candidates).ranks()
        return {"correct": (ranks > 0) & (ranks <= rank)}

    return look
