"""All that a search's own scores say about its top match. Nothing here looks at whose the probe is."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..arrays import Bools, Floats
from ..errors import InputError
from ..study.scores import Candidates, Scores
from ..study.study import Study
from .settings import TailSettings
from .tails import Tails

COHORTS, COHORT_SHORTFALL = 10, 100


@dataclass(frozen=True, eq=False)
class Searches:
    """A block of probes."""

    scores: Scores
    candidates: Candidates
    tails: Tails

    def top_matches(self) -> np.ndarray:
        """Of subjects that tie, the first by name, so that the gallery's order changes nothing."""
        subjects = self.candidates.subjects
        rows, columns = np.divmod(np.flatnonzero(self._at_top), subjects.shape[1])
        first = np.full(len(subjects), np.iinfo(np.int32).max, subjects.dtype)
        np.minimum.at(first, rows, subjects[rows, columns])
        return first

    def t_norm(self, cohorts: np.random.Generator | None = None) -> Floats:
        """The top score in SDs of the other candidates. With `cohorts`, the mean over random subsets of those."""
        others = np.isfinite(self.candidates.scores)
        others[np.arange(len(others)), self.candidates.scores.argmax(axis=1)] = False
        if cohorts is None:
            return self._standardised_top(others)
        if self.scores.candidates_per_probe < COHORT_SHORTFALL + 10:
            raise InputError(
                f"Each cohort leaves out {COHORT_SHORTFALL} candidates, and {self.scores.label} has too few for that."
            )
        lots = (np.where(others, cohorts.random(others.shape), np.inf) for _ in range(COHORTS))
        kept = (others & (lot >= np.partition(lot, COHORT_SHORTFALL, axis=1)[:, [COHORT_SHORTFALL]]) for lot in lots)
        return np.asarray(np.mean([self._standardised_top(cohort) for cohort in kept], axis=0))

    def gap(self) -> Floats:
        with np.errstate(invalid="ignore"):
            return np.where(self.tails.present[:, 0], self.tails.top - self.tails.rest[:, 0], np.nan)

    def support(self, other: Scores, rows: np.ndarray, subjects: int) -> tuple[Floats, Floats]:
        """Another algorithm's rank of the top match, and its lead over that algorithm's best rival, in SDs.

        `rows` are these probes' rows in it. Both are NaN where it has no score for the probe.
        """
        found = other.search(np.maximum(rows, 0))
        keys = np.arange(len(rows))[:, None] * (subjects + 1)
        is_match = np.isin(keys + found.subjects + 1, (keys + self.candidates.subjects + 1)[self._at_top])
        scored = np.isfinite(found.scores)
        _, sd = mean_and_sd(found.scores, scored)
        lowest = np.min(found.scores, axis=1, where=scored, initial=np.inf)
        # A candidate that it does not list is no better than the last that it does.
        match, rival = (
            np.maximum(np.max(found.scores, axis=1, where=chosen, initial=-np.inf), lowest)
            for chosen in (is_match, ~is_match)
        )
        ranks = 1 + np.sum((found.scores >= match[:, None]) & ~is_match, axis=1)
        with np.errstate(invalid="ignore", divide="ignore"):
            return np.where((rows >= 0) & (sd > 0), [ranks, (match - rival) / sd], np.nan)  # type: ignore[return-value]

    @property
    def _at_top(self) -> Bools:
        return np.asarray(self.candidates.scores == self.tails.top[:, None].astype(self.candidates.scores.dtype))

    def _standardised_top(self, others: Bools) -> Floats:
        mean, sd = mean_and_sd(self.candidates.scores, others)
        with np.errstate(invalid="ignore", divide="ignore"):
            return np.asarray((self.tails.top - mean) / sd)


def mean_and_sd(scores: Floats, chosen: Bools) -> tuple[Floats, Floats]:
    """Of the chosen scores of each row, or NaN. Equal scores have an SD of exactly zero."""
    count, highest = chosen.sum(axis=1), np.max(scores, axis=1, where=chosen, initial=-np.inf).astype(float)
    with np.errstate(invalid="ignore", divide="ignore"):
        below = np.where(chosen, highest[:, None] - scores, 0)
        mean = below.sum(axis=1) / count
        below -= mean[:, None]
        return highest - mean, np.sqrt(np.vecdot(below, below * chosen) / (count - 1))


def each_block(scores: Scores, settings: TailSettings) -> Iterator[Searches]:
    return (Searches(scores, found, settings.tails(scores, found.scores)) for found in scores.searches())


def companions(study: Study, partitions: Sequence[Scores]) -> list[str]:
    """The other algorithms that searched with most of the same probes. Fusions are not among them."""

    def shares_probes(name: str) -> bool:
        others = {scores.partition: scores for scores in study.select(name)[name]}
        return all(
            (other := others.get(scores.partition)) is not None
            and other.is_search
            and np.mean(other.probes.positions(scores.probes.ids) >= 0) > 0.5
            for scores in partitions
        )

    return [
        name
        for name in study.algorithms
        if name not in (partitions[0].algorithm, *study.fusions) and shares_probes(name)
    ]


def features(study: Study, scores: Scores, settings: TailSettings, others: Sequence[str]) -> pd.DataFrame:
    """A row for each probe, for the learned predictor. Long tails are drawn in, so that no probe outweighs the rest."""
    helpers = {name: study.select(name, scores.partition)[name][0] for name in others}
    rows = {name: other.probes.positions(scores.probes.ids) for name, other in helpers.items()}
    blocks = []
    for block in each_block(scores, settings):
        tails, fits = block.tails, settings.fit(scores, block.tails, "weibull")
        found = {
            "top_score": tails.top,
            "log_hazard": np.arcsinh(fits.log_hazard(tails.top[:, None])[:, 0]),
            "t_norm": np.arcsinh(block.t_norm()),
            "gap": np.sqrt(block.gap() / np.where(tails.fitted, tails.spread, np.nan)),
            "tied": block.gap() == 0,
            "no_fit": ~tails.fitted,
        }
        for name, other in helpers.items():
            rank, lead = block.support(other, rows[name][block.candidates.probes], len(study.subjects))
            found |= {f"log_rank: {name}": np.log(rank), f"first: {name}": rank == 1, f"lead: {name}": np.arcsinh(lead)}
        blocks.append(found)
    return joined(blocks).astype(float).replace([np.inf, -np.inf], np.nan)


def joined(blocks: Sequence[dict[str, np.ndarray]]) -> pd.DataFrame:
    return pd.DataFrame({name: np.concatenate([block[name] for block in blocks]) for name in blocks[0]})
