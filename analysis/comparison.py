"""Which of two algorithms is better, on the pairs that both have and the same resamples of the subjects."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from .arrays import Bools, Floats, sum_by
from .errors import InputError, counted, joined, listed
from .resampling import Resampling, percentiles
from .result import Result
from .searches.identification import is_searchable
from .searches.outcomes import Outcomes
from .study.narrowing import in_common, without_failures
from .study.scores import Scores
from .study.study import Study
from .verification import curve_resamples as curves
from .verification.decisions import accepted
from .verification.intervals import FEW_SUBJECTS, rejected_share
from .verification.rates import Verification, verify
from .verification.targets import Costs, Targets
from .verification.thresholds import Thresholds

MEASURES = ("fnmr", "eer", "rank1")


@dataclass(frozen=True, eq=False)
class Disagreement(Result):
    """Each mated pair's two scores and decisions."""

    names: tuple[str, str]
    distances: tuple[bool, bool]
    thresholds: tuple[float, float]
    pairs: pd.DataFrame

    @property
    def table(self) -> pd.DataFrame:
        return self.pairs[self.pairs["first_accepts"] != self.pairs["second_accepts"]].reset_index(drop=True)

    @property
    def counts(self) -> dict[str, int]:
        return _agreement(self.pairs["first_accepts"].to_numpy(), self.pairs["second_accepts"].to_numpy())


def _agreement(first: Bools, second: Bools) -> dict[str, int]:
    kinds = {
        "both": first & second,
        "only_first": first & ~second,
        "only_second": ~first & second,
        "neither": ~(first | second),
    }
    return {name: int(found.sum()) for name, found in kinds.items()}


@dataclass(frozen=True, eq=False)
class Duel:
    first: str
    second: str
    differences: pd.DataFrame
    disagreement: Disagreement
    searches: dict[str, int] | None  # which of the two ranks the mate first

    @property
    def winners(self) -> dict[str, list[str]]:
        """The measures on which each is clearly better."""
        clear = self.differences.dropna(subset="better")
        return {str(name): rows["measure"].tolist() for name, rows in clear.groupby("better", sort=False)}

    @property
    def verdict(self) -> str:
        words = {"fnmr": "FNMR", "eer": "EER", "rank1": "rank-1 accuracy"}
        won = {name: joined([words[measure] for measure in measures]) for name, measures in self.winners.items()}
        if self.differences["difference_from"].isna().all():
            return f"Without intervals, nothing can be said of whether {self.first} and {self.second} really differ."
        if not won:
            return f"{self.first} and {self.second} cannot be told apart on these data."
        if len(won) == 2:
            return (
                f"Neither is better throughout: {self.first} has the better {won[self.first]}, and {self.second} "
                f"the better {won[self.second]}."
            )
        ((winner, measures),) = won.items()
        rest = " On the rest they cannot be told apart." if self.differences["better"].isna().any() else ""
        return f"{winner} is better than {self.first if winner == self.second else self.second} in {measures}.{rest}"

    def contents(self) -> dict[str, Any]:
        found = {"differences": self.differences, "mated_pairs": self.disagreement.counts, "searches": self.searches}
        return {"first": self.first, "second": self.second, "verdict": self.verdict, **found}


@dataclass(frozen=True, eq=False)
class Comparison(Result):
    rates: Verification  # of each algorithm, on all its own pairs
    duels: tuple[Duel, ...]

    @property
    def table(self) -> pd.DataFrame:
        frames = {(duel.first, duel.second): duel.differences for duel in self.duels}
        return pd.concat(frames, names=["first", "second"]).reset_index(level=[0, 1]).reset_index(drop=True)

    def sections(self) -> list[tuple[list[str], pd.DataFrame]]:
        return [([f"{duel.first} against {duel.second}", duel.verdict], duel.differences) for duel in self.duels]

    def contents(self) -> dict[str, Any]:
        return {
            "comparisons": [duel.contents() for duel in self.duels],
            "algorithms": self.rates.contents()["algorithms"],
        }


@dataclass(frozen=True, eq=False)
class _Side:
    """One algorithm on the shared pairs."""

    thresholds: Thresholds
    first_ranked: "pd.Series | None"  # by partition and probe
    values: dict[str, float]
    replicates: dict[str, Floats]


def compare(
    study: Study, targets: Targets, resampling: Resampling, algorithms: Sequence[str] = (), partition: str | None = None
) -> Comparison:
    if targets.only("A comparison")[0] != "fmr":
        raise InputError("A comparison takes a target FMR, since only that holds the algorithms to one standard.")
    names = list(dict.fromkeys(algorithms)) or list(study.select(None, partition))
    if len(names) < 2:
        raise InputError(f"A comparison needs two algorithms, and has only {listed(names)}. Add another's scores.")
    chosen = {name: study.select(name, partition)[name] for name in names}
    notes = list(study.origin_notes)
    if resampling.replicates and not study.knows_subjects:
        study.require_subjects("An interval for a difference (leave it out with --bootstrap 0)")

    @cache
    def side(partitions: tuple[Scores, ...]) -> _Side:
        return _side(study, partitions, targets, resampling)

    narrow: Callable[[Scores], Scores] = (
        cache(without_failures) if targets.failures == "drop" else lambda scores: scores
    )
    duels = []
    for pair in combinations(names, 2):
        own = [list(map(narrow, chosen[name])) for name in pair]
        shared = _shared(study, own)
        for whole, part in zip(own, shared, strict=True):
            if lost := _size(whole) - _size(part):
                notes.append(
                    f"{' against '.join(pair)}: left out {counted(lost, 'pair')} that only {whole[0].algorithm} has."
                )
        duels.append(_duel(study, side(shared[0]), side(shared[1]), notes))
    if len(duels) > 1 and resampling.replicates:
        notes.append("Each interval is 95% by itself. Among many comparisons, about one in twenty will mislead.")
    only_these = replace(study, scores=tuple(scores for scores in study.scores if scores.algorithm in names))
    rates = verify(only_these, targets, Resampling(0), Costs(), None, partition)
    return Comparison(rates, tuple(duels), notes=tuple(dict.fromkeys([*notes, *rates.notes])))


def _size(partitions: Sequence[Scores]) -> int:
    return sum(scores.cells.mated + scores.cells.non_mated for scores in partitions)


def _shared(study: Study, own: list[list[Scores]]) -> list[tuple[Scores, ...]]:
    if not study.has_ids:  # such pairs cannot be matched up
        return list(map(tuple, own))
    others = {scores.partition: scores for scores in own[1]}
    found = [
        both
        for scores in own[0]
        if scores.partition in others and (both := in_common([scores, others[scores.partition]]))
    ]
    if not found:
        raise InputError(
            f"{own[0][0].algorithm} and {own[1][0].algorithm} have no pair in common, so they cannot be compared."
        )
    return list(zip(*found, strict=True))


def _side(study: Study, partitions: tuple[Scores, ...], targets: Targets, resampling: Resampling) -> _Side:
    thresholds = Thresholds.of(study, partitions, targets)
    counts, subjects = thresholds.counts, len(study.subjects)
    values = {
        "fnmr": float(counts.total.fnmr[np.searchsorted(counts.total.thresholds, thresholds.values[0])]),
        "eer": counts.total.eer,
    }
    first_ranked, by_subject = None, np.zeros((2, subjects))
    if is_searchable(study, partitions):
        outcomes = Outcomes.joined(list(map(Outcomes.of_all, partitions)))
        probes = pd.MultiIndex.from_tuples(
            [(scores.partition, name) for scores in partitions for name in scores.probes.ids]
        )
        first_ranked = pd.Series(outcomes.ranks() == 1, probes)[outcomes.has_mate]
        by_subject = np.array(
            [sum_by(outcomes.subjects, 1.0 * found, subjects) for found in (outcomes.ranks() == 1, outcomes.has_mate)]
        )
        values["rank1"] = float(first_ranked.mean())
    if not resampling.replicates:
        return _Side(thresholds, first_ranked, values, {})
    resamplers = [
        curves.CurveResampler.of(scores, ladder, counts.coarse, subjects)
        for scores, ladder in zip(partitions, counts.parts, strict=True)
    ]

    def statistics(draws: Floats) -> list[Floats]:
        correct, probes = by_subject @ draws
        return [
            rejected_share(thresholds.mated, thresholds.in_resamples(draws), draws)[0],
            curves.equal_error_rates(
                *curves.rates(np.sum([resampler.counts(draws) for resampler in resamplers], axis=0))
            ),
            correct / np.where(probes > 0, probes, np.nan),
        ]

    return _Side(
        thresholds, first_ranked, values, dict(zip(MEASURES, resampling.run(subjects, statistics), strict=True))
    )


def _duel(study: Study, first: _Side, second: _Side, notes: list[str]) -> Duel:
    names = (first.thresholds.partitions[0].algorithm, second.thresholds.partitions[0].algorithm)
    has_enough = len(np.unique(first.thresholds.mated.subjects)) >= FEW_SUBJECTS
    if first.replicates and not has_enough:
        notes.append(
            f"With under {FEW_SUBJECTS} subjects, resampling shows too little of how they differ to give intervals."
        )
    rows = []
    for measure in (name for name in MEASURES if name in first.values and name in second.values):
        lower, upper = (
            percentiles(first.replicates[measure] - second.replicates[measure])
            if first.replicates and has_enough
            else (np.nan, np.nan)
        )
        is_clear, first_wins = lower > 0 or upper < 0, (lower > 0) == (measure == "rank1")
        one, other = first.values[measure], second.values[measure]
        rows.append(
            (measure, one, other, one - other, lower, upper, names[0 if first_wins else 1] if is_clear else None)
        )
    columns = ["measure", "first_rate", "second_rate", "difference", "difference_from", "difference_to", "better"]
    searches = None
    if first.first_ranked is not None and second.first_ranked is not None:
        searches = _agreement(
            *(found.to_numpy(bool) for found in first.first_ranked.align(second.first_ranked, join="inner"))
        )
    return Duel(
        *names,
        pd.DataFrame(rows, columns=columns),
        _disagreement(study, names, first.thresholds, second.thresholds),
        searches,
    )


def _disagreement(study: Study, names: tuple[str, str], first: Thresholds, second: Thresholds) -> Disagreement:
    unordered = any(scores.symmetric for side in (first, second) for scores in side.partitions)

    def decisions(side: Thresholds, prefix: str) -> pd.DataFrame:
        frames = []
        for scores in side.partitions:
            one, other = scores.probes.ids[scores.mated.probes], scores.gallery.ids[scores.mated.gallery]
            one, other = (np.minimum(one, other), np.maximum(one, other)) if unordered else (one, other)
            found = {
                f"{prefix}_score": scores.in_own_units(scores.mated.scores),
                f"{prefix}_accepts": accepted(scores.mated.scores, side.values[0]),
            }
            frames.append(pd.DataFrame({"partition": scores.partition, "probe": one, "gallery": other, **found}))
        frame = pd.concat(frames, ignore_index=True).head(None if study.has_ids else 0)  # type: ignore[arg-type]
        return frame.assign(repeat=frame.groupby(["partition", "probe", "gallery"], sort=False).cumcount())

    pairs = decisions(first, "first").merge(decisions(second, "second")).drop(columns="repeat")
    distances = (first.partitions[0].distance, second.partitions[0].distance)
    return Disagreement(
        names, distances, (float(first.in_own_units[0]), float(second.in_own_units[0])), pairs, notes=study.origin_notes
    )
