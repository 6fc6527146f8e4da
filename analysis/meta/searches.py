"""All that a search's own scores say about its top match, and the passes over a study's searches."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..errors import InputError, blaming
from ..lazy import cached_property
from ..searches.outcomes import Outcomes
from ..study.scores import NO_SUBJECT, Candidates, Scores, blocks
from .distributions import size_of_tail
from .settings import TailSettings
from .tails import Tails

COHORTS, COHORT_SHORTFALL = 10, 100
BATCH_CELLS = 2**15
RIVALS = 10  # that may overtake the top match on the gallery's own scale

Columns = dict[str, np.ndarray]  # each with a value for each probe


@dataclass(frozen=True, eq=False)
class Searches:
    candidates: Candidates
    tails: Tails
    rank: int

    @cached_property
    def moments(self) -> tuple[Floats, Floats]:
        """The mean and the SD of the candidates but for the top one."""
        return mean_and_sd(self.candidates.scores, without_top(self.candidates.scores))

    def summary(self) -> Columns:
        """Each search's moments, and its leading candidates in any order: their subjects, and their scores in SDs.

        Of those that tie for the last place any might have been taken, so they have no subject.
        """
        scores, subjects, count = self.candidates.scores, self.candidates.subjects, self.rank + RIVALS + 1
        if (lacking := count - scores.shape[1]) > 0:
            scores = np.pad(scores, ((0, 0), (0, lacking)), constant_values=-np.inf)
            subjects = np.pad(subjects, ((0, 0), (0, lacking)))
        places = np.arange(len(scores))[:, None], scores.argpartition(-count, axis=1)[:, -count:]
        best, (mean, sd) = scores[places], self.moments
        with np.errstate(invalid="ignore", divide="ignore"):
            standardised = (best - mean[:, None]) / sd[:, None]
        return {
            "mean": mean,
            "sd": sd,
            "leaders": np.where(best > best[:, :1], subjects[places], NO_SUBJECT),
            "standardised": standardised,
            "is_top": best == self.tails.top[:, None],
            "is_rival": best <= self.tails.rest[:, :1],
        }


@dataclass(frozen=True, eq=False)
class SearchBlock(Searches):
    """Some searches of a study."""

    scores: Scores

    @classmethod
    def of(cls, scores: Scores, candidates: Candidates, settings: TailSettings) -> "SearchBlock":
        tails = Tails.of(candidates.scores, size_of_tail(settings, scores), settings.rank)
        return cls(candidates, tails, settings.rank, scores)

    def top_matches(self) -> np.ndarray:
        """Each search's best subject. Of those that tie it is the first by name, whatever the gallery's order."""
        scores, subjects = self.candidates.scores, self.candidates.subjects
        first: Ints = subjects[np.arange(len(scores)), scores.argmax(axis=1)]
        # Above rank 1 the tail leaves out the second score, and cannot show a tie.
        if len(tied := np.flatnonzero((self.tails.rest[:, 0] == self.tails.top) | (self.rank > 1))):
            is_top = scores[tied] == self.tails.top[tied, None]
            first[tied] = np.where(is_top, subjects[tied], first[tied, None]).min(axis=1)
        return first

    @property
    def t_norm(self) -> Floats:
        """The top score in SDs of the other candidates."""
        return self._standardised_top(*self.moments)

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
        moments = (mean_and_sd(self.candidates.scores, cohort) for cohort in kept)
        return np.asarray(np.mean([self._standardised_top(*each) for each in moments], axis=0))

    def _standardised_top(self, mean: Floats, sd: Floats) -> Floats:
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
        below = highest[:, None] - scores
        below[~chosen] = 0
        mean = below.sum(axis=1) / count
        below -= mean[:, None]
        below *= chosen
        return highest - mean, np.sqrt(np.vecdot(below, below) / (count - 1))


Look = Callable[[SearchBlock], Columns]


def each_batch(
    scores: Scores, settings: TailSettings, look: Look, without_mates: bool = False
) -> Iterator[tuple[Tails, Columns]]:
    """Give the tails and what `look` saw, in batches of blocks: one block has too few tails to fit efficiently."""
    searches = (mates_removed(scores, search) if without_mates else search for search in scores.searches())
    remaining = (SearchBlock.of(scores, search, settings) for search in searches)
    for first in remaining:
        batch = chain([first], islice(remaining, BATCH_CELLS // first.tails.rest.size))
        tails, seen = zip(*((block.tails, look(block)) for block in batch), strict=True)
        yield Tails.joined(tails), stacked(seen)


def some_searches(scores: Scores, most: int) -> Iterator[Candidates]:
    """Blocks of up to so many searches, which are chosen by their ids so that their order changes nothing."""
    rows = np.sort(np.argsort(scores.probes.ids)[:: -(-len(scores.probes) // most)])
    # Small blocks, since whoever takes them makes several copies in double precision.
    return (scores.search(rows[block]) for block in blocks(len(rows), 8 * scores.search_width))


def mates_removed(scores: Scores, search: Candidates) -> Candidates:
    """The searches as they would be if each probe's subject were not enrolled."""
    is_mate = search.subjects == scores.probes.subjects[search.probes, None]
    return replace(search, scores=np.where(is_mate, -np.inf, search.scores))


def stacked(parts: Sequence[Columns]) -> Columns:
    if len(parts) == 1:
        return parts[0]
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def correctness(rank: int) -> Look:
    def look(block: SearchBlock) -> Columns:
        ranks = Outcomes.of(block.scores, block.candidates).ranks()
        return {"correct": (ranks > 0) & (ranks <= rank)}

    return look
