"""The rank of each probe's mate, and the cumulative match characteristic."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints
from ..errors import InputError, unknown
from ..resampling import Interval, Resampling
from ..result import Result, with_ends
from ..study.scores import Scores, no_mated_pairs
from ..study.study import Study
from ..verification.intervals import share_interval
from ..verification.notes import tie_notes
from ..verification.partitioned import by_partition, nested_contents
from ..wording import counted
from .open_set import DEFAULT_FPIR, OpenSet, OpenSetTargets, Searches, open_set
from .outcomes import Outcomes, rank1_replicates
from .searchable import searchable

TIES = ("against", "for")
TABLE_RANKS = (5, 10, 20)


@dataclass(frozen=True, eq=False)
class Ranking:
    """Of an algorithm, or of one of its partitions."""

    name: str
    probes: int  # with a mate in the gallery
    without_mate: int
    tied: int  # probes whose mate shares the top score
    correct: Ints  # probes whose mate is within each rank, from 1
    rank1_interval: Interval | None
    open_set: OpenSet | None
    is_cut_short: bool  # by lists of the best candidates
    partitions: tuple["Ranking", ...] = ()

    @property
    def cmc(self) -> Floats:
        return self.correct / (self.probes or np.nan)

    def rate_at(self, rank: int) -> float:
        """Past the whole gallery nothing changes, and past a list of the best candidates nothing is known."""
        return np.nan if self.is_cut_short and rank > len(self.cmc) else float(self.cmc[min(rank, len(self.cmc)) - 1])

    def contents(self) -> dict[str, Any]:
        found = {key: getattr(self, key) for key in ("name", "probes", "without_mate", "tied", "cmc", "rank1_interval")}
        return {**found, "rank1_correct": self.correct[0], "open_set": self.open_set and self.open_set.points}


@dataclass(frozen=True, eq=False)
class Identification(Result):
    ties: str
    algorithms: tuple[Ranking, ...]

    @property
    def table(self) -> pd.DataFrame:
        rows = (
            {
                **about,
                "probes": found.probes,
                "rank1_correct": int(found.correct[0]),
                "tied": found.tied,
                "rank1_rate": found.cmc[0],
                "rank1_interval": found.rank1_interval,
                **{f"rank{rank}_rate": found.rate_at(rank) for rank in TABLE_RANKS},
            }
            for about, found in by_partition(self.algorithms)
        )
        return pd.DataFrame(map(with_ends, rows))

    @property
    def curves(self) -> pd.DataFrame:
        return pd.concat(
            pd.DataFrame({**about, "rank": np.arange(len(found.cmc)) + 1, "correct": found.correct, "rate": found.cmc})
            for about, found in by_partition(self.algorithms)
        )

    @property
    def open_set(self) -> pd.DataFrame:
        return pd.DataFrame(
            about | with_ends(point)
            for about, found in by_partition(self.algorithms)
            if found.open_set
            for point in found.open_set.points
        )

    @property
    def open_set_curves(self) -> pd.DataFrame:
        frames = [
            pd.DataFrame({**about, "threshold": curve.thresholds, "fpir": curve.ladder.fmr, "fnir": curve.ladder.fnmr})
            for about, found in by_partition(self.algorithms)
            if (curve := found.open_set)
        ]
        return pd.concat(frames or [pd.DataFrame()])

    def sections(self) -> list[tuple[list[str], pd.DataFrame]]:
        return [([], self.table), *([(["Open set"], self.open_set)] if len(self.open_set) else [])]

    def contents(self) -> dict[str, Any]:
        return {"ties": self.ties, "algorithms": nested_contents(self.algorithms)}


def identify(
    study: Study,
    ties: str = "against",
    algorithm: str | None = None,
    partition: str | None = None,
    targets: OpenSetTargets | None = None,
    resampling: Resampling | None = None,
) -> Identification:
    if ties not in TIES:
        raise unknown("rule for ties", ties, TIES)
    targets, resampling = targets or OpenSetTargets(), resampling or Resampling(0)
    chosen = searchable(study, algorithm, partition)
    rankings = tuple(_rank(study, partitions, ties, targets, resampling) for partitions in chosen.values())
    notes = [
        *(
            f"{found.name}: in {counted(found.tied, 'search', 'searches')} the mate ties for the top score, which "
            f"counts {ties} it."
            for found in rankings
            if found.tied
        ),
        *(
            f"{found.name}: the ranks leave out {counted(found.without_mate, 'probe')} with no mate in the gallery."
            for found in rankings
            if found.without_mate
        ),
    ]
    for found, partitions in zip(rankings, chosen.values(), strict=True):
        notes += tie_notes(partitions[0], targets.thresholds, found.open_set.ladder) if found.open_set else []
        alone = found.open_set.ladder.non_mated if found.open_set else 0
        notes += [
            f"{counted(alone, 'search', 'searches')} with no mate are too few to support a target FPIR of {target:g}."
            for target in targets.fpir
            if alone and 0 < target * alone < 1
        ]
    if not any(found.open_set for found in rankings) and (targets.thresholds or targets.fpir != DEFAULT_FPIR):
        notes.append(
            "Every probe has a mate, so there is no FPIR. To search each without its mate, add --without-mates."
        )
    notes += [
        f"{found.name}: the lists end at rank {len(found.cmc)}, and so does the curve."
        for found in rankings
        if found.is_cut_short
    ]
    if targets.without_mates:
        notes.append("For the FPIR, each probe was also searched with its mate taken out of the gallery.")
    return Identification(ties, rankings, notes=(*study.origin_notes, *dict.fromkeys(notes)))


def _rank(
    study: Study, partitions: list[Scores], ties: str, targets: OpenSetTargets, resampling: Resampling
) -> Ranking:
    if not any(scores.has_mate.any() for scores in partitions):
        raise InputError(no_mated_pairs(partitions[0]))
    parts, subjects = list(map(Outcomes.of_all, partitions)), len(study.subjects)
    lengths = [scores.search_width for scores in partitions if scores.ranked]
    candidates = min(lengths) if lengths else max(len(scores.gallery_subjects) for scores in partitions)
    pooled = Searches.of(whole := Outcomes.joined(parts), targets, ties)

    def ranking(name: str, found: Outcomes) -> Ranking:
        ranks, probes = found.ranks(ties), int(found.has_mate.sum())
        interval, curve = None, None
        if resampling.replicates:
            owners, is_first = found.subjects[found.has_mate], ranks[found.has_mate] == 1
            replicates = rank1_replicates(owners, is_first, subjects, resampling)
            interval = share_interval(replicates, int(is_first.sum()), owners)
        if len(pooled.alarms.scores):
            curve = open_set(Searches.of(found, targets, ties), pooled, targets, partitions[0], resampling, subjects)
        tied = int(np.count_nonzero(found.found & (found.better == 0) & (found.equal > 0)))
        correct = np.cumsum(np.bincount(ranks, minlength=candidates + 1)[1 : candidates + 1])
        return Ranking(name, probes, len(ranks) - probes, tied, correct, interval, curve, bool(lengths))

    within = [
        ranking(scores.partition, found) for scores, found in zip(partitions, parts, strict=True) if len(parts) > 1
    ]
    return replace(ranking(partitions[0].algorithm, whole), partitions=tuple(within))
