"""Which of two algorithms is better, on the pairs that both have and the same resamples of the subjects."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import combinations
from math import comb
from typing import Any

import numpy as np
import pandas as pd

from ..errors import InputError, Lacking
from ..intervals import PRACTICAL_GAP, PairedDifference, jointly, practical_gap, variance_of
from ..notes import Hint
from ..searches.outcomes import Outcomes
from ..searches.searchable import is_searchable
from ..shared_settings import Targets
from ..study.pair_selection import in_common, without_failures
from ..study.scores import Scores
from ..study.study import Study
from ..verification.decisions import accepted
from ..verification.rates import verify
from ..verification.settings import VerifySettings
from ..verification.thresholds import Thresholds, judged
from ..verification.uncertainty import Uncertainty, uncertainties
from ..wording import counted, joined, listed
from .results import ALIKE, DIFFERENT, UNDECIDED, Comparison, Disagreement, PairedComparison, agreement
from .settings import CompareSettings

OWN_THRESHOLDS = Hint(
    "The algorithms meet the target at different thresholds, so this does not show what happens if one replaces "
    "another at a fixed threshold",
    advice="To compare them there, give --threshold (threshold=).",
)


@dataclass(frozen=True, eq=False)
class _Side:
    """One algorithm's rates on the shared pairs."""

    thresholds: Thresholds
    uncertainty: Uncertainty | None
    _decisions: dict[bool, pd.DataFrame] = field(default_factory=dict)

    def decisions(self, unordered: bool) -> pd.DataFrame:
        """Each mated pair's score, and whether it is accepted. It is made once for all of an algorithm's rivals."""
        if unordered not in self._decisions:
            frames = []
            for scores in self.thresholds.partitions:
                probe, gallery = scores.mated_ids(unordered)
                own, accepts = (
                    scores.in_own_units(scores.mated.scores),
                    accepted(scores.mated.scores, self.thresholds.values[0]),
                )
                frames.append(
                    pd.DataFrame(
                        {
                            "partition": scores.partition,
                            "probe": probe,
                            "gallery": gallery,
                            "score": own,
                            "accepts": accepts,
                        }
                    )
                )
            frame = pd.concat(frames, ignore_index=True)
            repeats = frame.groupby(["partition", "probe", "gallery"], sort=False).cumcount()
            self._decisions[unordered] = frame.assign(repeat=repeats)
        return self._decisions[unordered]

    @property
    def rates(self) -> dict[str, float]:
        """The EER, and each error rate that the operating point does not hold fixed."""
        counts, (index,) = self.thresholds.counts.total, self.thresholds.indices
        rates = {"fnmr": counts.fnmr[index], "fmr": counts.fmr[index], "eer": counts.eer}
        return {measure: float(rate) for measure, rate in rates.items() if measure not in self.thresholds.held}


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
        alone = replace(study, scores=partitions)
        thresholds = Thresholds.of(alone, alone.first(None, partition)[1], settings)
        return _Side(thresholds, uncertainties(thresholds, settings, within=False)[0] if settings.bootstrap else None)

    searches, comparisons = cache(_searches), []
    confidence = jointly(settings.confidence, comb(len(names), 2)) if settings.bootstrap else None
    for pair in combinations(names, 2):
        wholes, sides = [own(name) for name in pair], []
        if any(scores.ranked for whole in wholes for scores in whole):
            # The pairs that two lists of best candidates share depend on how each algorithm did.
            shared = list(map(tuple, wholes))
            notes.append("Lists of best candidates are compared by rank-1 alone, on the probes that both searched.")
        else:
            shared = shared_pairs(study, wholes)
            sides = list(map(side, shared))
            for whole, part in zip(wholes, shared, strict=True):
                if lost := count_pairs(whole) - count_pairs(part):
                    notes.append(
                        f"{' against '.join(pair)}: left out {counted(lost, 'pair')} that only "
                        f"{whole[0].algorithm} has."
                    )
        measured = [
            tuple(judged([scores for scores in part if partition in (None, scores.partition)], settings))
            for part in shared
        ]
        ranks = list(map(searches, measured)) if all(is_searchable(study, part) for part in measured) else []
        comparisons.append(_paired(study, pair, sides, ranks, confidence))
    if any(comparison.has_own_thresholds for comparison in comparisons):
        notes.append(OWN_THRESHOLDS)
    return Comparison(rates, tuple(comparisons), settings, notes=[*notes, *rates.notes])


def count_pairs(partitions: Sequence[Scores]) -> int:
    return sum(scores.cells.mated + scores.cells.non_mated for scores in partitions)


def shared_pairs(study: Study, own: list[list[Scores]]) -> list[tuple[Scores, ...]]:
    """Give two algorithms' partitions, with only the pairs that both have."""
    if not study.has_ids:  # such pairs cannot be matched up
        return list(map(tuple, own))
    others = {scores.partition: scores for scores in own[1]}
    shared = [
        both
        for scores in own[0]
        if scores.partition in others and (both := in_common([scores, others[scores.partition]]))
    ]
    if not shared:
        raise InputError(
            f"{own[0][0].algorithm} and {own[1][0].algorithm} have no pair in common, so they cannot be compared."
        )
    return list(zip(*shared, strict=True))


def _searches(partitions: tuple[Scores, ...]) -> pd.DataFrame:
    outcomes = Outcomes.joined(list(map(Outcomes.of_all, partitions)))
    probes = pd.MultiIndex.from_tuples(
        [(scores.partition, name) for scores in partitions for name in scores.probes.ids]
    )
    columns = {"subject": outcomes.subjects, "has_mate": outcomes.has_mate, "is_first": outcomes.ranks() == 1}
    return pd.DataFrame(columns, probes)


def _paired(
    study: Study, names: tuple[str, str], sides: list[_Side], ranks: list[pd.DataFrame], confidence: float | None
) -> PairedComparison:
    """Any measure may decide the verdict, so the intervals hold jointly. Without a level there are none."""
    measures, searches, thresholds, disagreement = [], None, None, None
    if sides:
        first, second = sides
        thresholds = float(first.thresholds.in_own_units[0]), float(second.thresholds.in_own_units[0])
        for measure, rate in first.rates.items():
            difference = None
            if first.uncertainty and second.uncertainty:
                difference = _difference(measure, first.uncertainty, second.uncertainty)
            measures.append((measure, (rate, second.rates[measure]), difference))
    if ranks:
        one, other = ranks[0].align(ranks[1], join="inner", axis=0)
        # A mate that only one of the two lists ever returned is in the gallery of both.
        if (has_mate := one["has_mate"] | other["has_mate"]).any():
            owners = one["subject"][has_mate].to_numpy()
            is_first = [own["is_first"][has_mate].to_numpy(bool) for own in (one, other)]
            searches, right = agreement(*is_first), [np.bincount(owners, own) for own in is_first]
            difference = PairedDifference.of_subjects(right[0], right[1], np.bincount(owners))
            measures.append(("rank1", (is_first[0].mean(), is_first[1].mean()), difference))
    if not measures:
        raise InputError(f"{joined(list(names))} have no search with a mate in common, so they cannot be compared.")
    if sides and study.has_ids:
        disagreement = _disagreement(study, names, sides, searches)
    joint = confidence and jointly(confidence, len(measures))
    rows = [_row(measure, names, rates, difference, joint) for measure, rates, difference in measures]
    return PairedComparison(*names, thresholds, pd.DataFrame(rows), disagreement, searches)


def _difference(measure: str, first: Uncertainty, second: Uncertainty) -> PairedDifference | None:
    (held,), cuts = first.thresholds.held, (float(first.thresholds.values[0]), float(second.thresholds.values[0]))
    if measure == "fmr":
        moved = [side.counts.false_matches_at(side.cuts[0]) / side.counts.non_mated for side in (first, second)]
        difference = first.false_matches.less(second.false_matches, cuts)
        variance = difference.variance + variance_of(moved[0] - moved[1]) * difference.trials**2
        return replace(difference, variance=variance)
    if measure == "fnmr":
        difference = first.mated.rejected_less(second.mated, cuts, first.thresholds.subjects)
        return (
            difference.resampled(first.fnmr_replicates[0] - second.fnmr_replicates[0]) if held == "fmr" else difference
        )
    if np.isnan(gap := first.counts.eer - second.counts.eer):
        return None
    crossings = [side.counts.thresholds[side.counts.crossing] for side in (first, second)]
    difference = first.mated.rejected_less(second.mated, crossings, first.thresholds.subjects)
    difference = replace(difference, gap=gap * difference.trials, variance=0)
    return difference.resampled(first.eer_replicates - second.eer_replicates)


def _row(
    measure: str,
    names: tuple[str, str],
    rates: tuple[float, float],
    difference: PairedDifference | None,
    confidence: float | None,
) -> dict[str, Any]:
    lower, upper, better, outcome = np.nan, np.nan, None, None
    if difference and confidence:
        lower, upper = difference.interval(confidence)
        practical = PRACTICAL_GAP if measure == "rank1" else practical_gap(*rates)
        if lower > 0 or upper < 0:
            is_first_better = lower > 0 if measure == "rank1" else upper < 0
            better, outcome = names[0] if is_first_better else names[1], DIFFERENT
        else:
            outcome = ALIKE if max(-lower, upper) < practical else UNDECIDED
    return {
        "measure": measure,
        "first_rate": rates[0],
        "second_rate": rates[1],
        "difference": rates[0] - rates[1],
        "difference_lower": lower,
        "difference_upper": upper,
        "outcome": outcome,
        "better": better,
    }


def _disagreement(
    study: Study, names: tuple[str, str], sides: list[_Side], searches: dict[str, int] | None
) -> Disagreement:
    unordered = any(scores.symmetric for side in sides for scores in side.thresholds.partitions)
    first, second = (
        side.decisions(unordered).rename(columns={"score": f"{prefix}_score", "accepts": f"{prefix}_accepts"})
        for side, prefix in zip(sides, ("first", "second"), strict=True)
    )
    one, other = (side.thresholds for side in sides)
    return Disagreement(
        names,
        (one.partitions[0].distance, other.partitions[0].distance),
        (float(one.in_own_units[0]), float(other.in_own_units[0])),
        first.merge(second).drop(columns="repeat"),
        searches,
        notes=study.origin_notes,
    )
