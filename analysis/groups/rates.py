"""FMR and FNMR within each group, and the FMR between groups."""

from dataclasses import dataclass
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..errors import InputError, Lacking, blaming
from ..intervals import FEW_SUBJECTS, RateEstimate, variance_of
from ..progress import tracked
from ..resampling import resample
from ..result import with_ends
from ..study.pair_counts import PairCounts, non_mated_between
from ..study.pair_selection import PairSelection
from ..study.study import Study
from ..verification.decisions import accepted
from ..verification.false_matches import FalseMatches
from ..verification.threshold_resamples import ThresholdResampler
from ..verification.thresholds import Thresholds, judged
from ..wording import counted, listed
from .curves import group_curves
from .group_pairs import GroupPairs, PairPool, summed
from .grouping import Grouping, groupable
from .inequity import SUMMARIES, Ratios
from .results import CrossRates, GroupRates
from .settings import GroupsSettings


@dataclass(frozen=True, eq=False)
class _Group:
    name: str
    parts: list[PairSelection]
    pairs: GroupPairs
    estimates: dict[str, RateEstimate]  # the "fnmr" and "fmr", at the threshold as it stands


def group_rates(study: Study, settings: GroupsSettings) -> GroupRates:
    name, partitions, notes = study.first(settings.algorithm, settings.partition)
    if not study.knows_subjects:
        settings = settings.changed(bootstrap=0)
        notes.append("There are no intervals, since it is not known whose samples were compared.")
    if not (by := settings.by or groupable(study)[:1]):
        raise Lacking("The study has no covariate to group by. Add a table with a category, such as gender.")
    with blaming("by"):
        names = list(dict.fromkeys(filter(None, [*by, settings.cross])))
        notes += study.covariates.bands_explained(names)
        grouping = Grouping.of(study, names, judged(partitions, settings))
    thresholds = Thresholds.of(study, partitions, settings)
    by, counts, (index,) = grouping.names, thresholds.counts.total, thresholds.indices
    pool = PairPool.of(thresholds, thresholds.values[0], len(grouping.levels))
    groups = _groups(grouping, pool, thresholds.values[0])
    if not groups:
        raise InputError(
            f"No pair has both its samples in one group of {' and '.join(by)}. Take one side's, such as probe_{by[0]}."
        )
    rows = _rows(groups, thresholds, sum(len(pairs.scores) for pairs in pool.best), settings)
    if not study.knows_subjects:
        rows["subjects"] = np.nan
    if outside := counts.mated - rows["mated"].sum():
        notes.append(
            f"No group has {counted(outside, 'mated pair')}, for which a value is missing or the two samples differ."
        )
    differences, inequity = _compared(groups, rows, thresholds, settings, notes)
    overall = {"false_matches": counts.false_matches[index], "fmr": counts.fmr[index], "fnmr": counts.fnmr[index]}
    shared = float(thresholds.in_own_units[0]), float(counts.fmr[index])
    return GroupRates(
        name,
        tuple(by),
        shared[0],
        {key: value.item() for key, value in overall.items()},
        rows,
        differences,
        inequity,
        _between(study, grouping, groups, thresholds, pool, settings),
        settings,
        partial(group_curves, study, " and ".join(by), {group.name: group.parts for group in groups}, shared, settings),
        notes=(*notes, *thresholds.notes),
    )


def _groups(grouping: Grouping, pool: PairPool, threshold: float) -> list[_Group]:
    """The groups that have pairs."""
    groups = []
    for index, name in enumerate(tracked(grouping.labels, "Counting each group's errors")):
        pairs = pool.within(parts := grouping.parts(index, pool.partitions))
        estimates = {measure: pairs.estimate(measure, threshold) for measure in ("fnmr", "fmr")}
        if any(estimate.trials for estimate in estimates.values()):
            groups.append(_Group(name, parts, pairs, estimates))
    return groups


def _rows(groups: list[_Group], thresholds: Thresholds, best: int, settings: GroupsSettings) -> pd.DataFrame:
    """A rate at a target of the other one also varies with the threshold, which each resample sets anew."""
    moving, counts, (held,) = ThresholdResampler(thresholds), thresholds.counts.total, thresholds.held

    def statistics(draws: Floats) -> list[Floats]:
        cuts = moving.values(draws)
        if held == "fmr":
            return [group.pairs.mated.rejected_in_resamples(cuts, draws)[0] for group in groups]
        # A group gains or loses false matches by its share of the `best` non-mated pairs.
        false_matches = counts.false_matches_at(cuts[0])
        return [false_matches * len(group.pairs.false_matches.best.scores) / max(best, 1) for group in groups]

    replicates = resample(settings, thresholds.subjects, statistics) if held != "threshold" else []
    rows = []
    for place, group in enumerate(groups):
        fnmr, fmr = group.estimates["fnmr"], group.estimates["fmr"]
        if replicates and held == "fmr":
            fnmr = fnmr.at_target(replicates[place])
        elif replicates:
            fmr = group.pairs.false_matches.estimate(thresholds.values[0], variance_of(replicates[place]))
        row = {
            "group": group.name,
            "subjects": group.pairs.subjects("fnmr") or group.pairs.subjects("fmr"),
            "mated": int(fnmr.trials),
            "false_non_matches": int(fnmr.errors),
            "fnmr": fnmr.rate,
            "fnmr_interval": fnmr.interval(settings.confidence) if settings.bootstrap else None,
        }
        rows.append(with_ends(row | _fmr_cells(fmr, settings)))
    return pd.DataFrame(rows)


def _fmr_cells(fmr: RateEstimate, settings: GroupsSettings) -> dict[str, Any]:
    interval = fmr.interval(settings.confidence) if settings.bootstrap else None
    return {"non_mated": int(fmr.trials), "false_matches": int(fmr.errors), "fmr": fmr.rate, "fmr_interval": interval}


def _compared(
    groups: list[_Group], rows: pd.DataFrame, thresholds: Thresholds, settings: GroupsSettings, notes: list[str]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The ratios of each two groups, and their summaries. All share the threshold, so it is taken as it stands."""
    is_small = (rows["subjects"] < FEW_SUBJECTS).to_numpy()
    is_compared = ~is_small if (~is_small).sum() > 1 else np.ones(len(rows), bool)
    if is_small.any():
        fate = "" if is_compared.all() else " They are left out of the ratios and the summaries."
        notes.append(
            f"Groups with under {FEW_SUBJECTS} subjects are very uncertain: {listed(rows['group'][is_small], 6)}.{fate}"
        )
    differences, summaries = [], []
    for kind in ("fnmr", "fmr"):
        own = rows[rows[kind].notna() & is_compared].sort_values(kind, ascending=False, kind="stable")
        if len(own) < 2:
            summaries += [(kind, name, np.nan, np.nan, np.nan) for name in SUMMARIES]
            continue
        if not own[kind].all():
            without = listed(own["group"][own[kind] == 0], 6)
            notes.append(f"The {kind.upper()} is 0 in {without}, so a ratio to it has only a lower bound.")
        chosen, names = [groups[place] for place in own.index], own["group"].tolist()
        covariances = _covariances(chosen, thresholds) if kind == "fnmr" else 0
        ratios = Ratios.of([group.estimates[kind] for group in chosen], settings.confidence, covariances)
        summaries += [(kind, name, *ends) for name, ends in ratios.summaries().items()]
        lower, upper, rates = ratios.lower, ratios.upper, ratios.rates
        for one, other in sorted(combinations(range(len(chosen)), 2), key=lambda pair: -lower[pair]):
            ratio = rates[one] / rates[other] if rates[other] else np.nan
            differences.append((kind, names[one], names[other], ratio, lower[one, other], upper[one, other]))
    pairs = pd.DataFrame(differences, columns=["measure", "higher", "lower", "ratio", "ratio_lower", "ratio_upper"])
    inequity = pd.DataFrame(summaries, columns=["measure", "summary", "value", "value_lower", "value_upper"])
    if not settings.bootstrap:
        pairs[["ratio_lower", "ratio_upper"]] = inequity[["value_lower", "value_upper"]] = np.nan
        return pairs.assign(differs=None), inequity
    return pairs.assign(differs=pairs["ratio_lower"] > 1), inequity


def _covariances(groups: list[_Group], thresholds: Thresholds) -> Floats:
    """Of the groups' false non-matches, through the subjects that are in several."""
    from scipy.sparse import csr_array, vstack

    residuals = vstack([csr_array(np.atleast_2d(group.pairs.residuals(thresholds.values[0]))) for group in groups])
    return np.asarray((residuals @ residuals.T).toarray())


def _between(
    study: Study,
    grouping: Grouping,
    groups: list[_Group],
    thresholds: Thresholds,
    pool: PairPool,
    settings: GroupsSettings,
) -> CrossRates | None:
    if (sides := grouping.of_samples()) is None:
        return None
    size, partitions, (threshold,) = len(grouping.levels), thresholds.partitions, thresholds.values
    counts, grouped, is_within, is_between = np.zeros((2, size, size)), [], [], []
    for scores, (probes, gallery), passed in zip(partitions, sides, pool.best, strict=True):
        one, other = probes[passed.probes], gallery[passed.gallery]
        is_grouped = (one >= 0) & (other >= 0)
        cells = (one * size + other)[is_grouped & accepted(passed.scores, threshold)]
        wrong = np.bincount(cells, minlength=size**2).reshape(size, size)
        own = np.array([non_mated_between(scores, probes, gallery, size), wrong])
        counts += own
        if scores.symmetric:  # a pair has no order, and so shows on both sides of the diagonal
            counts += own.transpose(0, 2, 1) * (1 - np.eye(size))
        grouped.append(PairSelection(scores, probes >= 0, gallery >= 0))
        is_within.append(is_grouped & (one == other))
        is_between.append(is_grouped & (one != other))
    within = summed([group.pairs.false_matches.pairs for group in groups], [1] * len(groups))
    between = summed([PairCounts.of(grouped, thresholds.subjects), within], [1, -1])
    pooled = []
    for name, own_pairs, masks in (("within a group", within, is_within), ("between groups", between, is_between)):
        if own_pairs.total:
            fmr = FalseMatches(own_pairs, pool.ranked(pool.best, masks)).estimate(threshold)
            pooled.append(with_ends({"pairs": name, **_fmr_cells(fmr, settings)}))
    pairs, wrong = np.rint(counts).astype(np.int64)
    rows, columns = np.nonzero(pairs)
    names = np.array(grouping.labels, dtype=object)
    table = pd.DataFrame(
        {
            "probe_group": names[rows],
            "gallery_group": names[columns],
            "non_mated": pairs[rows, columns],
            "false_matches": wrong[rows, columns],
            "fmr": wrong[rows, columns] / pairs[rows, columns],
        }
    )
    return CrossRates(" and ".join(grouping.names), table, pd.DataFrame(pooled), settings, notes=study.origin_notes)
