"""Which of two algorithms is better, on the pairs that both have and the same resamples of the subjects."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats, sum_by
from ..errors import InputError, Lacking
from ..resampling import ALPHA, Interval, percentiles, resample
from ..searches.outcomes import Outcomes, rank1_replicates
from ..searches.searchable import is_searchable
from ..shared_settings import Resampling, Targets
from ..study.pair_counts import PairCounts
from ..study.pair_selection import PairSelection, in_common, without_failures
from ..study.scores import Scores
from ..study.study import Study
from ..verification import curve_resamples as curves
from ..verification.decisions import accepted
from ..verification.intervals import FEW_SUBJECTS, counting_subjects, rejected_share
from ..verification.ranked import Ranked
from ..verification.rates import verify
from ..verification.settings import VerifySettings
from ..verification.threshold_resamples import ThresholdResampler
from ..verification.thresholds import Thresholds
from ..wording import counted, joined, listed
from .results import Comparison, Disagreement, PairedComparison, agreement
from .settings import CompareSettings

FEW_DIFFERING = 20  # subjects


@dataclass(frozen=True, eq=False)
class _Measure:
    value: float
    replicates: Floats | None
    errors: Floats  # of each subject


@dataclass(frozen=True, eq=False)
class _Side:
    """One algorithm's rates on the shared pairs."""

    thresholds: Thresholds
    measures: dict[str, _Measure]


def compare(study: Study, settings: CompareSettings) -> Comparison:
    partition = settings.partition
    names = list(dict.fromkeys(settings.algorithms)) or list(study.select(None, partition))
    if len(names) < 2:
        raise Lacking(f"A comparison needs two algorithms, and has only {listed(names)}. Add another's scores.")
    if settings.bootstrap:
        study.require_subjects("An interval for a difference (0 bootstrap replicates leave it out)")
    only_these = replace(study, scores=tuple(scores for name in names for scores in study.select(name)[name]))
    rates = verify(only_these, VerifySettings.of(**dict(settings.part(Targets)), partition=partition))
    notes = list(study.origin_notes)
    if settings.threshold:
        notes.append(
            "One threshold serves all the algorithms here, which is fair only if they score in the same units."
        )

    @cache
    def own(name: str) -> list[Scores]:
        wanted = [
            scores
            for scores in study.select(name)[name]
            if partition is None or scores.partition in (partition, settings.set_on)
        ]
        return list(map(without_failures, wanted)) if settings.failures == "drop" else wanted

    @cache
    def side(partitions: tuple[Scores, ...]) -> _Side:
        return _side(replace(study, scores=partitions), settings)

    searches, comparisons = cache(_searches), []
    for pair in combinations(names, 2):
        wholes, sides = [own(name) for name in pair], []
        if any(scores.ranked for whole in wholes for scores in whole):
            # The pairs that two lists of best candidates share depend on how each algorithm did.
            shared = list(map(tuple, wholes))
            notes.append("Lists of best candidates are compared by rank-1 alone, on the probes that both searched.")
        else:
            shared = _shared(study, wholes)
            sides = list(map(side, shared))
            for whole, part in zip(wholes, shared, strict=True):
                if lost := _size(whole) - _size(part):
                    notes.append(
                        f"{' against '.join(pair)}: left out {counted(lost, 'pair')} that only "
                        f"{whole[0].algorithm} has."
                    )
        measured = [tuple(scores for scores in part if partition in (None, scores.partition)) for part in shared]
        ranks = list(map(searches, measured)) if all(is_searchable(study, part) for part in measured) else []
        comparisons.append(_paired(study, pair, sides, ranks, settings, notes))
    if len(comparisons) > 1 and settings.bootstrap:
        notes.append("Each interval is 95% by itself. Among many comparisons, about one in twenty will mislead.")
    return Comparison(rates, tuple(comparisons), settings, notes=[*notes, *rates.notes])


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


def _side(alone: Study, settings: CompareSettings) -> _Side:
    """The EER, and each error rate that the operating point does not hold fixed."""
    thresholds = Thresholds.of(alone, alone.first(None, settings.partition)[1], settings)
    counts, subjects, mated = thresholds.counts, len(alone.subjects), thresholds.mated
    replicates: list[Any] = [None, None]
    if settings.bootstrap:
        moving, resamplers = ThresholdResampler(thresholds), curves.resamplers(thresholds)

        def statistics(draws: Floats) -> list[Floats]:
            rates = curves.pooled_rates([resampler.counts(draws) for resampler in resamplers])
            return [rejected_share(mated, moving.values(draws), draws)[0], curves.equal_error_rates(*rates)]

        replicates = resample(settings, subjects, statistics)
    at_target, at_crossing = (
        sum_by(mated.subjects, 1.0 * ~accepted(mated.scores, cut), subjects)
        for cut in (thresholds.values[0], counts.total.thresholds[counts.total.crossing])
    )
    measures = {}
    if not settings.fnmr:
        measures["fnmr"] = _Measure(at_target.sum() / len(mated.scores), replicates[0], at_target)
    if not settings.fmr:
        measures["fmr"] = _false_match_rate(thresholds, settings)
    return _Side(thresholds, measures | {"eer": _Measure(counts.total.eer, replicates[1], at_crossing)})


def _false_match_rate(thresholds: Thresholds, resampling: Resampling) -> _Measure:
    """In a resample, a pair weighs the product of its subjects' draws. That errs on the wide side."""
    ladder, subjects, cuts = thresholds.counts.total, thresholds.subjects, thresholds.values
    moving = ThresholdResampler(thresholds)
    if resampling.bootstrap:
        cuts = np.append(cuts, resample(resampling, subjects, lambda draws: [moving.values(draws)[0]])[0])
    lowest = max(int(np.searchsorted(ladder.thresholds, np.nanmin(cuts), "right")) - 1, 0)
    top = Ranked.non_mated_from(thresholds.partitions, ladder, lowest)
    pairs = PairCounts.of(list(map(PairSelection.whole, thresholds.partitions)), subjects)

    def statistics(draws: Floats) -> list[Floats]:
        starts = np.searchsorted(top.scores, moving.values(draws)[0], "right")
        errors = [
            weights[top.subjects[start:]] @ weights[top.other_subjects[start:]]
            for weights, start in zip(draws.T.astype(float), starts, strict=True)
        ]
        return [errors / np.maximum(pairs.in_resamples(draws), 1)]

    is_accepted = 1.0 * accepted(top.scores, thresholds.values[0])
    errors = sum_by(top.subjects, is_accepted, subjects) + sum_by(top.other_subjects, is_accepted, subjects)
    replicates = resample(resampling, subjects, statistics)[0] if resampling.bootstrap else None
    return _Measure(float(ladder.fmr[thresholds.indices[0]]), replicates, errors)


def _searches(partitions: tuple[Scores, ...]) -> pd.DataFrame:
    found = Outcomes.joined(list(map(Outcomes.of_all, partitions)))
    probes = pd.MultiIndex.from_tuples(
        [(scores.partition, name) for scores in partitions for name in scores.probes.ids]
    )
    return pd.DataFrame({"subject": found.subjects, "has_mate": found.has_mate, "is_first": found.ranks() == 1}, probes)


def _rank1(searches: pd.DataFrame, subjects: int, resampling: Resampling) -> _Measure:
    owners, is_first = searches["subject"].to_numpy(), searches["is_first"].to_numpy(bool)
    replicates = rank1_replicates(owners, is_first, subjects, resampling) if resampling.bootstrap else None
    return _Measure(float(is_first.mean()), replicates, sum_by(owners, 1.0 * ~is_first, subjects))


def _interval(first: _Measure, second: _Measure, subjects: int) -> Interval:
    """Resampling is too sure where only a few subjects differ. There, a sign test of the subjects must agree."""
    from scipy.special import bdtr

    if first.replicates is None or second.replicates is None or subjects < FEW_SUBJECTS:
        return np.nan, np.nan
    lower, upper = percentiles(first.replicates - second.replicates)
    worse, better = (int(np.count_nonzero(sign * (first.errors - second.errors) > 0)) for sign in (1, -1))
    if not worse + better:
        unseen = counting_subjects(0, subjects)[1]
        return min(lower, -unseen), max(upper, unseen)
    is_chance = worse + better < FEW_DIFFERING and 2 * bdtr(min(worse, better), worse + better, 0.5) > ALPHA
    return (min(lower, 0), max(upper, 0)) if is_chance else (lower, upper)


def _paired(
    study: Study,
    names: tuple[str, str],
    sides: list[_Side],
    ranks: list[pd.DataFrame],
    resampling: Resampling,
    notes: list[str],
) -> PairedComparison:
    measures, searches = [dict(side.measures) for side in sides] or [{}, {}], None
    subjects = len(np.unique(sides[0].thresholds.mated.subjects)) if sides else 0
    if ranks:
        one, other = ranks[0].align(ranks[1], join="inner", axis=0)
        # A mate that only one of the two lists ever returned is in the gallery of both.
        both = [found[one["has_mate"] | other["has_mate"]] for found in (one, other)]
        if len(both[0]):
            searches, subjects = (
                agreement(*(found["is_first"].to_numpy(bool) for found in both)),
                subjects or both[0]["subject"].nunique(),
            )
            measures = [
                own | {"rank1": _rank1(found, len(study.subjects), resampling)}
                for own, found in zip(measures, both, strict=True)
            ]
    if not measures[0]:
        raise InputError(f"{joined(list(names))} have no search with a mate in common, so they cannot be compared.")
    if resampling.bootstrap and subjects < FEW_SUBJECTS:
        notes.append(
            f"With under {FEW_SUBJECTS} subjects, resampling shows too little of how they differ to give intervals."
        )
    rows = []
    for name, first in measures[0].items():
        second = measures[1][name]
        lower, upper = _interval(first, second, subjects)
        winner = names[0 if (lower > 0) == (name == "rank1") else 1] if lower > 0 or upper < 0 else None
        rows.append((name, first.value, second.value, first.value - second.value, lower, upper, winner))
    columns = ["measure", "first_rate", "second_rate", "difference", "difference_lower", "difference_upper", "better"]
    disagreement = None
    if sides and study.has_ids:
        disagreement = _disagreement(study, names, sides[0].thresholds, sides[1].thresholds, searches)
    return PairedComparison(*names, pd.DataFrame(rows, columns=columns), disagreement, searches)


def _disagreement(
    study: Study, names: tuple[str, str], first: Thresholds, second: Thresholds, searches: dict[str, int] | None
) -> Disagreement:
    unordered = any(scores.symmetric for side in (first, second) for scores in side.partitions)

    def decisions(side: Thresholds, prefix: str) -> pd.DataFrame:
        frames = []
        for scores in side.partitions:
            one, other = scores.mated_ids(unordered)
            found = {
                f"{prefix}_score": scores.in_own_units(scores.mated.scores),
                f"{prefix}_accepts": accepted(scores.mated.scores, side.values[0]),
            }
            frames.append(pd.DataFrame({"partition": scores.partition, "probe": one, "gallery": other, **found}))
        frame = pd.concat(frames, ignore_index=True)
        return frame.assign(repeat=frame.groupby(["partition", "probe", "gallery"], sort=False).cumcount())

    pairs = decisions(first, "first").merge(decisions(second, "second")).drop(columns="repeat")
    distances = (first.partitions[0].distance, second.partitions[0].distance)
    return Disagreement(
        names,
        distances,
        (float(first.in_own_units[0]), float(second.in_own_units[0])),
        pairs,
        searches,
        notes=study.origin_notes,
    )
