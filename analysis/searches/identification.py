"""The rank of each probe's mate, and the cumulative match characteristic."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Bools, Floats, Ints
from ..errors import InputError, blaming, check_type
from ..groups.grouping import Grouping
from ..intervals import Interval, rate_interval
from ..notes import Hint
from ..progress import tracked
from ..result import Figure, Result, one_or_each, with_ends
from ..study.scores import WHOLE_STUDY, Scores, no_mated_pairs
from ..study.study import Study
from ..verification.notes import tie_notes
from ..verification.partitioned import by_partition, nested_contents
from ..wording import counted
from .open_set import OpenSet, Searches, open_set
from .outcomes import Outcomes
from .searchable import searchable
from .settings import DEFAULT_FPIR, IdentifySettings

TABLE_RANKS = (5, 10, 20)
NO_FPIR = Hint(
    "Every probe has a mate, so there is no FPIR",
    advice="To search each without its mate, add --without-mates (without_mates=True).",
)


@dataclass(frozen=True, eq=False)
class Ranking:
    """Of an algorithm, or of one of its partitions or groups."""

    name: str
    probes: int  # with a mate in the gallery
    without_mate: int
    tied: int  # probes whose mate shares the top score
    correct: Ints  # probes whose mate is within each rank, from 1
    rank1_interval: Interval | None
    open_set: OpenSet | None
    is_cut_short: bool  # by lists of the best candidates
    scope: str = WHOLE_STUDY
    partitions: tuple["Ranking", ...] = ()
    groups: tuple["Ranking", ...] = ()  # of the probes, at the algorithm's thresholds

    @property
    def cmc(self) -> Floats:
        return self.correct / (self.probes or np.nan)

    def rate_at(self, rank: int) -> float:
        """Past the whole gallery nothing changes, and past a list of the best candidates nothing is known."""
        return np.nan if self.is_cut_short and rank > len(self.cmc) else float(self.cmc[min(rank, len(self.cmc)) - 1])

    def contents(self) -> dict[str, Any]:
        about = {key: getattr(self, key) for key in ("name", "probes", "without_mate", "tied", "cmc", "rank1_interval")}
        return {**about, "rank1_correct": self.correct[0], "open_set": self.open_set and self.open_set.points}


@dataclass(frozen=True, eq=False)
class Identification(Result):
    """The ranks and the error rates of one-to-many search.

    Attributes
    ----------
    table : pandas.DataFrame
        A row for each algorithm and partition, with the rates at ranks 1, 5, 10 and 20. A rank past the end of a list
        of candidates has no rate.
    curves : pandas.DataFrame
        The cumulative match characteristic.
    open_set : pandas.DataFrame
        The FPIR and FNIR at each target and threshold. It is empty if every probe has a mate.
    open_set_curves : pandas.DataFrame
        The same at every threshold.
    groups : pandas.DataFrame
        With `by`, each group's rank-1 rate, and its FPIR and FNIR at the thresholds of all searches.
    rank1 : float or pandas.Series
        The share of searches that rank the mate first: a Series by name for several algorithms.

    Examples
    --------
    >>> scorelens.identify(scorelens.load_example("orl"), algorithm="PCA").rank1
    0.98
    """

    algorithms: tuple[Ranking, ...]
    settings: IdentifySettings

    @property
    def table(self) -> pd.DataFrame:
        rows = (
            {
                **about,
                "probes": ranking.probes,
                "rank1_correct": int(ranking.correct[0]),
                "tied": ranking.tied,
                "rank1_rate": ranking.cmc[0],
                "rank1_interval": ranking.rank1_interval,
                **{f"rank{rank}_rate": ranking.rate_at(rank) for rank in TABLE_RANKS},
            }
            for about, ranking in by_partition(self.algorithms)
        )
        return pd.DataFrame(map(with_ends, rows))

    @property
    def curves(self) -> pd.DataFrame:
        return pd.concat(
            pd.DataFrame(
                {**about, "rank": np.arange(len(ranking.cmc)) + 1, "correct": ranking.correct, "rate": ranking.cmc}
            )
            for about, ranking in by_partition(self.algorithms)
        )

    @property
    def open_set(self) -> pd.DataFrame:
        return pd.DataFrame(
            about | with_ends(point)
            for about, ranking in by_partition(self.algorithms)
            if ranking.open_set
            for point in ranking.open_set.points
        )

    @property
    def open_set_curves(self) -> pd.DataFrame:
        frames = [
            pd.DataFrame({**about, "threshold": curve.thresholds, "fpir": curve.counts.fmr, "fnir": curve.counts.fnmr})
            for about, ranking in by_partition(self.algorithms)
            if (curve := ranking.open_set)
        ]
        return pd.concat(frames or [pd.DataFrame()])

    @property
    def groups(self) -> pd.DataFrame:
        return pd.DataFrame(
            with_ends(
                {
                    "algorithm": ranking.name,
                    "group": group.name,
                    "probes": group.probes,
                    "rank1_rate": group.cmc[0],
                    "rank1_interval": group.rank1_interval,
                    "without_mate": group.open_set.counts.non_mated if group.open_set else np.nan,
                    **point,
                }
            )
            for ranking in self.algorithms
            for group in ranking.groups
            for point in (group.open_set.points if group.open_set else [{}])
        )

    @property
    def rank1(self) -> "float | pd.Series[float]":
        """The share of searches that rank the mate first."""
        return one_or_each(self.algorithms, lambda ranking: ranking.rate_at(1))

    def figure(self, open_set: bool = False, by_group: bool = False) -> Figure:
        """Draw the cumulative match characteristic or, with `open_set`, the FNIR against the FPIR.

        With `by_group` there is a curve for each group, of the first algorithm.
        """
        for name, value in (("open_set", open_set), ("by_group", by_group)):
            check_type(name, value, bool | np.bool_, "True or False")
        if by_group and not self.algorithms[0].groups:
            raise InputError("These searches have no groups. Name a covariate with by=.")
        if open_set and self.open_set.empty:
            raise InputError(NO_FPIR)
        return self._draw(open_set=open_set, by_group=by_group)

    def _contents(self) -> dict[str, Any]:
        return {"ties": self.settings.ties, "algorithms": nested_contents(self.algorithms), "groups": self.groups}


def identify(study: Study, settings: IdentifySettings) -> Identification:
    rankings, notes = [], list(study.origin_notes)
    for partitions in searchable(study, settings.algorithm, settings.partition).values():
        rankings.append(_rank(study, partitions, _groups(study, partitions, settings.by, notes), settings))
        notes += _notes(rankings[-1], partitions[0], settings)
    if settings.fpir != DEFAULT_FPIR and not any(ranking.open_set for ranking in rankings):
        notes.append(NO_FPIR)
    if settings.without_mates:
        notes.append("For the FPIR, each probe was also searched with its mate taken out of the gallery.")
    return Identification(tuple(rankings), settings, notes=notes)


def _notes(ranking: Ranking, scores: Scores, settings: IdentifySettings) -> Iterator[str]:
    if ranking.tied:
        searches = counted(ranking.tied, "search", "searches")
        yield f"{ranking.name}: in {searches} the mate ties for the top score, which counts {settings.ties} it."
    if ranking.without_mate:
        probes = counted(ranking.without_mate, "probe")
        yield f"{ranking.name}: the ranks leave out {probes} with no mate in the gallery."
    if ranking.open_set:
        yield from tie_notes(scores, settings.threshold, ranking.open_set.counts)
        alone = ranking.open_set.counts.non_mated
        for target in settings.fpir:
            if 0 < target * alone < 1:
                searches = counted(alone, "search", "searches")
                yield f"{searches} with no mate are too few to support a target FPIR of {target:g}."
    if ranking.is_cut_short:
        yield f"{ranking.name}: the lists end at rank {len(ranking.cmc)}, and so does the curve."


def _check_length(algorithm: str, candidates: int, settings: IdentifySettings) -> None:
    """Refuse what lists of so many candidates cannot show."""
    end = f"The lists of {algorithm} end at rank {candidates}"
    with blaming("rank"):
        if settings.rank > candidates:
            raise InputError(f"{end}, so they do not show which mates are within rank {settings.rank}.")
    with blaming("without_mates"):
        if settings.without_mates and candidates < 2:
            raise InputError(f"{end}, so they do not show what a search without its mate returns.")


def _groups(study: Study, partitions: list[Scores], by: str | None, notes: list[str]) -> dict[str, Bools]:
    """Which probes are in each group. Every search is still of the whole gallery."""
    if by is None:
        return {}
    with blaming("by"):
        grouping = Grouping.of(study, [by], partitions)
        if (codes := grouping.of_probes()) is None:
            raise InputError(f"A search is in the group of its probe, and '{by}' does not describe the probes.")
    notes += study.covariates.bands_explained(grouping.names)
    if missing := int(np.count_nonzero(codes < 0)):
        notes.append(f"No group has {counted(missing, 'probe')}, for which {grouping.names[0]} is missing.")
    return {grouping.labels[group]: codes == group for group in np.unique(codes[codes >= 0])}


def _rank(study: Study, partitions: list[Scores], groups: dict[str, Bools], settings: IdentifySettings) -> Ranking:
    if not any(scores.has_mate.any() for scores in partitions):
        raise InputError(no_mated_pairs(partitions[0]))
    parts, subjects = list(map(Outcomes.of_all, partitions)), len(study.subjects)
    lengths = [
        scores.search_width
        for scores in partitions
        if scores.ranked or scores.search_width < len(scores.gallery_subjects)
    ]
    candidates = min(lengths) if lengths else max(len(scores.gallery_subjects) for scores in partitions)
    if lengths:
        _check_length(partitions[0].algorithm, candidates, settings)
    pooled = Searches.of(whole := Outcomes.joined(parts), settings)

    def ranking(name: str, outcomes: Outcomes) -> Ranking:
        ranks, probes = outcomes.ranks(settings.ties), int(outcomes.has_mate.sum())
        interval, curve = None, None
        if settings.bootstrap and probes:
            owners, is_first = outcomes.subjects[outcomes.has_mate], ranks[outcomes.has_mate] == 1
            interval = rate_interval(np.bincount(owners, is_first), np.bincount(owners), settings.confidence)
        if len(pooled.alarms.scores):
            curve = open_set(Searches.of(outcomes, settings), pooled, settings, partitions[0], subjects)
        tied = int(np.count_nonzero(outcomes.is_returned & (outcomes.better == 0) & (outcomes.equal > 0)))
        correct = np.cumsum(np.bincount(ranks, minlength=candidates + 1)[1 : candidates + 1])
        return Ranking(name, probes, len(ranks) - probes, tied, correct, interval, curve, bool(lengths))

    within = [ranking(scores.partition, part) for scores, part in zip(partitions, parts, strict=True) if len(parts) > 1]
    by_group = (ranking(name, whole.where(kept)) for name, kept in tracked(groups.items(), "Ranking each group"))
    return replace(ranking(partitions[0].algorithm, whole), partitions=tuple(within), groups=tuple(by_group))
