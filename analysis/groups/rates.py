"""FMR and FNMR within each group, and the FMR between groups."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..errors import InputError, Lacking, blaming
from ..resampling import resample
from ..result import Figure, Result, with_ends
from ..shared_settings import Resampling
from ..study.pair_counts import PairCounts, non_mated_between
from ..study.scores import Pairs
from ..study.study import Study
from ..verification.decisions import accepted
from ..verification.intervals import FEW_SUBJECTS, FalseMatchRate, rejected_share, share_interval
from ..verification.ranked import MAX_KEPT_PAIRS, Ranked
from ..verification.threshold_resamples import ThresholdResampler
from ..verification.thresholds import Thresholds
from ..wording import counted, listed
from .grouping import Grouping, groupable
from .inequity import inequity
from .settings import GroupsSettings


@dataclass(frozen=True, eq=False)
class CrossRates(Result):
    """The FMR from each group of probes to each group of the gallery."""

    MAIN = "cells"

    by: str
    cells: pd.DataFrame


@dataclass(frozen=True, eq=False)
class GroupRates(Result):
    algorithm: str
    by: tuple[str, ...]
    threshold: float
    overall: dict[str, float]
    rows: pd.DataFrame
    inequity: pd.DataFrame
    between: CrossRates | None
    settings: GroupsSettings

    def figure(self, rate: Literal["fnmr", "fmr"] = "fnmr") -> Figure:
        """Draw each group's FNMR, or its FMR, with its interval."""
        return self._draw(rate=rate)

    def _contents(self) -> dict[str, Any]:
        about = {key: getattr(self, key) for key in ("algorithm", "by", "threshold", "overall", "rows", "inequity")}
        return {**about, "between": self.between and self.between.cells}


@dataclass(frozen=True, eq=False)
class _Group:
    name: str
    mated: Ranked
    misses: int
    false_matches: FalseMatchRate


def group_rates(study: Study, settings: GroupsSettings) -> GroupRates:
    name, partitions, notes = study.first(settings.algorithm, settings.partition)
    if not study.knows_subjects:
        settings = settings.changed(bootstrap=0)
        notes.append("There are no intervals, since it is not known whose samples were compared.")
    if not (by := settings.by or groupable(study)[:1]):
        raise Lacking("The study has no covariate to group by. Add a table with a category, such as gender.")
    with blaming("by"):
        grouping = Grouping.of(study, list(dict.fromkeys(filter(None, [*by, settings.cross]))), partitions)
    thresholds = Thresholds.of(study, partitions, settings)
    by, ladder, (threshold,), (rung,) = grouping.names, thresholds.counts.total, thresholds.values, thresholds.indices
    if ladder.false_matches[rung] > MAX_KEPT_PAIRS:
        raise InputError(
            f"This threshold gives {ladder.false_matches[rung]:,} false matches, and the limit is {MAX_KEPT_PAIRS:,}."
        )
    errors = [scores.non_mated_above(np.nextafter(float(threshold), np.inf)) for scores in thresholds.partitions]
    groups = [_group(grouping, index, thresholds, errors) for index in range(len(grouping.levels))]
    groups = [group for group in groups if len(group.mated.scores) or group.false_matches.pairs]
    if not groups:
        raise InputError(
            f"No pair has both its samples in one group of {' and '.join(by)}. Take one side's, such as probe_{by[0]}."
        )
    replicates: list[Any] = [None] * len(groups)
    if settings.bootstrap:
        moving = ThresholdResampler(thresholds)

        def statistics(draws: Floats) -> list[Floats]:
            cuts = moving.values(draws)
            return [rejected_share(group.mated, cuts, draws)[0] for group in groups]

        replicates = resample(settings, len(study.subjects), statistics)
    rows = pd.DataFrame(map(_row, groups, replicates))
    if not study.knows_subjects:
        rows["subjects"] = np.nan
    if outside := ladder.mated - rows["mated"].sum():
        notes.append(
            f"{counted(outside, 'mated pair')} are in no group: a value is missing, or their two samples differ in it."
        )
    return GroupRates(
        name,
        tuple(by),
        float(thresholds.in_own_units[0]),
        {
            "false_matches": int(ladder.false_matches[rung]),
            "fmr": float(ladder.fmr[rung]),
            "fnmr": float(ladder.fnmr[rung]),
        },
        rows,
        _inequity(groups, rows, replicates, settings, notes),
        _between(study, grouping, thresholds, errors),
        settings,
        notes=(*notes, *thresholds.notes),
    )


def _group(grouping: Grouping, index: int, thresholds: Thresholds, errors: list[Pairs]) -> _Group:
    parts = grouping.parts(index, thresholds.partitions)

    def within(pairs: Sequence[Pairs]) -> Ranked:
        columns = [
            (
                found.scores[kept],
                part.scores.probes.subjects[found.probes[kept]],
                part.scores.gallery.subjects[found.gallery[kept]],
            )
            for part, found in zip(parts, pairs, strict=True)
            for kept in [part.holds(found)]
        ]
        return Ranked.of(*map(np.concatenate, zip(*columns, strict=True)))

    mated, passed = within([scores.mated for scores in thresholds.partitions]), within(errors)
    rate = FalseMatchRate.of(PairCounts.of(parts, thresholds.subjects), passed.subjects, passed.other_subjects)
    return _Group(
        _label(grouping.levels[index]), mated, int((~accepted(mated.scores, thresholds.values[0])).sum()), rate
    )


def _label(levels: tuple[str, ...]) -> str:
    return ", ".join(levels)


def _row(group: _Group, replicates: Floats | None) -> dict[str, Any]:
    mated, false_matches = len(group.mated.scores), group.false_matches
    row = {
        "group": group.name,
        "subjects": max(len(np.unique(group.mated.subjects)), false_matches.subjects * (not mated)),
        "mated": mated,
        "false_non_matches": group.misses,
        "fnmr": group.misses / mated if mated else np.nan,
        "fnmr_interval": None
        if replicates is None
        else share_interval(replicates, group.misses, group.mated.subjects) or (np.nan, np.nan),
        "non_mated": false_matches.pairs,
        "false_matches": false_matches.errors,
        "fmr": false_matches.rate,
        "fmr_interval": None if replicates is None else false_matches.interval or (np.nan, np.nan),
    }
    return with_ends(row)


def _inequity(
    groups: list[_Group], rows: pd.DataFrame, replicates: list[Any], resampling: Resampling, notes: list[str]
) -> pd.DataFrame:
    is_large = (rows["subjects"] >= FEW_SUBJECTS).to_numpy()
    has_enough = is_large.sum() > 1
    if (rows["subjects"] < FEW_SUBJECTS).any():
        fate = "They are left out of the summaries" if has_enough else "The summaries have no intervals"
        notes.append(
            f"Groups with under {FEW_SUBJECTS} subjects are very uncertain: {listed(rows['group'][~is_large], 6)}. "
            f"{fate}."
        )
    found, random = [], np.random.default_rng(resampling.seed)
    for kind, pairs in (("fnmr", "mated"), ("fmr", "non_mated")):
        chosen = np.flatnonzero(rows[kind].notna() & (is_large | (not has_enough)))
        rates, has_intervals = rows[kind].to_numpy()[chosen], len(chosen) > 1 and has_enough and resampling.bootstrap
        noise = (
            np.array([_log_noise(groups[index], kind, replicates[index], random) for index in chosen])
            if has_intervals
            else None
        )
        summaries = inequity(rates, noise, 1 / rows[pairs].to_numpy()[chosen])
        if len(chosen) > 1 and not rates.all():
            notes.append(
                f"The {kind.upper()} is 0 in {listed(rows['group'].iloc[chosen[rates == 0]], 6)}, so its ratios do "
                "not exist."
            )
            if has_intervals:  # the groups' own intervals still show how large the widest one must be
                least = rows[f"{kind}_lower"].iloc[chosen].max() / rows[f"{kind}_upper"].iloc[chosen].min()
                summaries["max_over_min"] = (np.nan, max(least, 1), np.nan)
        found += [(kind, name, *values) for name, values in summaries.items()]
    return pd.DataFrame(found, columns=["measure", "summary", "value", "value_lower", "value_upper"])


def _log_noise(group: _Group, kind: str, replicates: Floats, random: np.random.Generator) -> Floats:
    """A count of a few independent errors is skewed like a gamma variable, which no resampling of them shows."""
    if kind == "fmr":
        error = group.false_matches.log_error
        count = 1 / max(error, 1e-9) ** 2 if group.false_matches.errors else 0
    else:
        count = len(np.unique(group.mated.subjects[: group.misses]))
    if count < FEW_SUBJECTS:
        return np.log(random.gamma(max(count, 1), size=len(replicates)) / max(count, 1))
    if kind == "fmr":
        return error * random.normal(size=len(replicates))
    return np.asarray(np.nan_to_num(np.log(np.maximum(replicates * len(group.mated.scores), 0.5) / group.misses)))


def _between(study: Study, grouping: Grouping, thresholds: Thresholds, errors: list[Pairs]) -> CrossRates | None:
    if (sides := grouping.of_samples()) is None:
        return None
    size = len(grouping.levels)
    counts = np.zeros((2, size, size))
    for scores, (probes, gallery), passed in zip(thresholds.partitions, sides, errors, strict=True):
        one, other = probes[passed.probes], gallery[passed.gallery]
        wrong = np.bincount((one * size + other)[(one >= 0) & (other >= 0)], minlength=size**2).reshape(size, size)
        own = np.array([non_mated_between(scores, probes, gallery, size), wrong])
        # Where a pair has no order, it shows on both sides of the diagonal.
        counts += own + own.transpose(0, 2, 1) * (1 - np.eye(size)) if scores.symmetric else own
    pairs, wrong = np.rint(counts).astype(np.int64)
    rows, columns = np.nonzero(pairs)
    names = np.array(list(map(_label, grouping.levels)), dtype=object)
    cells = pd.DataFrame(
        {
            "probe_group": names[rows],
            "gallery_group": names[columns],
            "non_mated": pairs[rows, columns],
            "false_matches": wrong[rows, columns],
        }
    )
    return CrossRates(
        " and ".join(grouping.names),
        cells.assign(fmr=cells["false_matches"] / cells["non_mated"]),
        notes=study.origin_notes,
    )
