"""Whether an algorithm meets its limits: pass, fail or undecided."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ..errors import InputError, Lacking, blaming, unknown
from ..groups.grouping import Grouping
from ..groups.settings import CROSSED
from ..intervals import RateEstimate, jointly
from ..notes import Hint
from ..progress import tracked
from ..shared_settings import OneTarget
from ..study.scores import Scores, probe_subjects
from ..study.study import Study
from ..verification.notes import support_notes
from ..verification.thresholds import Thresholds, judged
from ..wording import counted, joined, listed
from .baseline import against_baseline
from .limits import FAIL, PASS, UNDECIDED, Limit
from .operating_point import fnmr_replicates, targets_of, unsupported
from .quantities import Quantity, Rate, Ratio
from .results import Check
from .scopes import Scope, Scopes, groupings_of
from .settings import PRESETS, CheckSettings
from .threshold_search import FmrAtLimit, FnmrAtLimit, ThresholdSearch

MEASURES = ("fmr", "fnmr")


def check(study: Study, settings: CheckSettings) -> Check:
    _check_settings(settings)
    study.require_subjects("A verdict")
    name, partitions, notes = _candidate(study, settings)
    measured = judged(partitions, targets_of(settings))
    groupings = groupings_of(study, measured, settings)
    levels = _levels(groupings, measured, settings)
    limits: list[Limit] = []
    scopes, lenient, baseline_threshold = None, None, None
    if settings.highest_rates or settings.max_ratio:
        thresholds, search = _thresholds(study, partitions, groupings, settings, levels, notes)
        if search:
            scopes, cut = search.scopes, search.strict
            threshold, lenient = search.in_own_units(cut), search.in_own_units(search.lenient)
        else:
            cut, threshold = float(thresholds.values[0]), float(thresholds.in_own_units[0])
            scopes = Scopes.of(groupings, thresholds, cut)
        limits += _absolute(scopes, thresholds, search, cut, threshold, settings)
        limits += _relative(scopes, cut, threshold, settings)
    if settings.baseline:
        differences, shared, baseline_threshold = against_baseline(study, (name, settings.baseline), settings, notes)
        limits, scopes = limits + differences, scopes or shared
    assert scopes
    rows = pd.DataFrame([limit.judged(levels) for limit in tracked(limits, "Judging each limit")])
    rows = rows.astype({"subjects_needed": "Int64", "subjects_to_fail": "Int64"})
    verdict = next(each for each in (FAIL, UNDECIDED, PASS) if (rows["verdict"] == each).any())
    compared = [scores for scores in study.scores if scores.algorithm in (name, settings.baseline)]
    has_dropped = settings.failures == "drop" and any(any(scores.failures) for scores in compared)
    return Check(
        verdict,
        name,
        limits[0].threshold,
        lenient,
        baseline_threshold,
        scopes.overall.pairs.estimate("fnmr", measured[0].cuts_for([limits[0].threshold])[0]).rate,
        measured[0].distance,
        measured[0].accept_equal,
        rows,
        dict(scopes.ungrouped()),
        has_dropped,
        settings,
        notes=[*notes, *_notes(study, measured, rows, scopes, settings)],
    )


def _check_settings(settings: CheckSettings) -> None:
    """Refuse a requirement that is incomplete, or of which a part would go unjudged."""
    if not settings.has_limits:
        raise _fault(
            "max_fmr", "Give a limit: --max-fmr, --max-fnmr, --max-ratio, --preset, or --baseline and --margin."
        )
    if settings.preset and PRESETS[settings.preset].needs_groups and not settings.by:
        raise _fault("by", "This preset has limits for every group. Name the covariates, as in --by gender.")
    if settings.max_ratio and not settings.by:
        raise _fault("by", "A limit on the ratio needs groups. Name a covariate, as in --by gender.")
    if settings.baseline and settings.margin is None:
        raise _fault("margin", "Give the margin by which the FNMR may exceed the baseline's, as in --margin 1%.")
    if settings.margin is not None and not settings.baseline:
        raise _fault("baseline", "A margin needs a baseline. Name that algorithm, with --baseline.")
    if settings.fmr_margin is not None and "fmr" not in settings.compared_rates:
        raise _fault("fmr_margin", "This margin needs a baseline and a fixed threshold: --threshold or --set-on.")
    if settings.by and not settings.max_ratio and not any(map(settings.holds_in_groups, settings.judged_rates)):
        raise _fault("in_groups", "None of the limits would hold for the groups. Choose one, or give no groups.")
    if len(settings.threshold) > 1:
        raise _fault("threshold", "A verdict is at one threshold.")
    if settings.threshold and settings.set_on:
        raise _fault("set_on", "Give a threshold or a partition to set it on, and not both.")
    if settings.threshold and settings.fmr:
        raise _fault("fmr", "Give a threshold or a target FMR, and not both.")


def _fault(setting: str, message: str) -> InputError:
    error = InputError(message)
    error.setting = setting
    return error


def _candidate(study: Study, settings: CheckSettings) -> tuple[str, list[Scores], list[str]]:
    """The algorithm that is judged, its partitions, and the notes to start with."""
    with blaming("baseline"):
        if settings.baseline not in (None, *study.algorithms):
            raise unknown("algorithm", str(settings.baseline), study.algorithms)
    if settings.baseline and (settings.baseline == settings.algorithm or len(study.algorithms) == 1):
        raise _fault("baseline", f"{settings.baseline} cannot be its own baseline. That takes a second algorithm.")
    candidates = replace(study, scores=tuple(each for each in study.scores if each.algorithm != settings.baseline))
    name, partitions, notes = candidates.first(settings.algorithm, settings.partition)
    if any(scores.ranked for scores in study.scores if scores.algorithm in (name, settings.baseline)):
        raise Lacking("A verdict needs all pairs, and this list has only each search's best candidates.")
    if all(scores.partition == settings.set_on for scores in partitions):
        raise _fault("set_on", f"The partition {settings.set_on} sets the threshold, so another one must be judged.")
    return name, partitions, notes


def _levels(
    groupings: Sequence[Grouping], partitions: Sequence[Scores], settings: CheckSettings
) -> tuple[float, float]:
    """Those of the lower and the upper bounds. Any one limit can fail the whole, so failing allows for their number."""
    groups = sum(len(grouping.possible(partitions)) for grouping in groupings)
    count = sum(1 + groups if settings.holds_in_groups(measure) else 1 for measure in settings.judged_rates)
    if settings.max_ratio:
        count += len(MEASURES) * groups
    return jointly(settings.confidence, count), settings.confidence


def _thresholds(
    study: Study,
    partitions: list[Scores],
    groupings: Sequence[Grouping],
    settings: CheckSettings,
    levels: tuple[float, float],
    notes: list[str],
) -> tuple[Thresholds, ThresholdSearch | None]:
    """The judged pairs' error counts and, if the threshold is sought on these very pairs, that search."""
    thresholds = Thresholds.of(study, partitions, targets := targets_of(settings))
    if not settings.is_searched:
        notes += thresholds.notes
        return thresholds, None
    setting = thresholds.elsewhere or thresholds
    on_the_target = support_notes(setting.counts.total, targets)  # whose threshold is not the one that is used
    notes += [note for note in thresholds.notes if note not in on_the_target]
    if not thresholds.elsewhere:
        return thresholds, ThresholdSearch.of(groupings, thresholds, settings, levels)
    groupings = groupings_of(study, study.first(partitions[0].algorithm, settings.set_on)[1], settings)
    search = ThresholdSearch.of(groupings, setting, settings, levels)
    fixed = OneTarget.of(threshold=search.in_own_units(search.strict), failures=settings.failures)
    return Thresholds.of(study, judged(partitions, targets), fixed), None


def _absolute(
    scopes: Scopes,
    thresholds: Thresholds,
    search: ThresholdSearch | None,
    cut: float,
    threshold: float,
    settings: CheckSettings,
) -> Iterator[Limit]:
    for measure, limit in settings.highest_rates.items():
        limited = scopes.limited(measure, settings)
        replicates = fnmr_replicates(thresholds, limited, settings) if measure == "fnmr" and not search else []
        for place, scope in enumerate(limited):
            rate = Rate.of(scope.pairs, measure, cut, scopes.is_crossed)
            quantity: Quantity = rate
            if search and measure == "fnmr":
                quantity = FnmrAtLimit(scope.pairs, search)
            elif search:
                quantity = FmrAtLimit(
                    rate.estimate, rate.growth, Rate.of(scope.pairs, "fmr", np.inf, scopes.is_crossed)
                )
            elif replicates:
                quantity = replace(rate, estimate=rate.estimate.at_target(replicates[place]))
            obstacle = unsupported(thresholds) if replicates else ""
            yield Limit(
                measure, scope, quantity, limit, threshold, obstacle, _correlation(rate.estimate, scope, measure)
            )


def _correlation(estimate: RateEstimate, scope: Scope, measure: str) -> float:
    """Of the errors of two pairs that share a subject: the one with which `plan` would give this variance."""
    if measure == "fnmr":
        each, sides = np.bincount(scope.pairs.mated.subjects).astype(float), 1
    else:
        each, sides = scope.pairs.false_matches.pairs.per_subject, 2
    if not 0 < estimate.errors < estimate.trials or not (linked := float(each @ each) / estimate.trials - sides):
        return np.nan
    return float(np.clip((estimate.variance / (estimate.errors * (1 - estimate.rate)) - 1) / linked, 0, 0.99))


def _relative(scopes: Scopes, cut: float, threshold: float, settings: CheckSettings) -> list[Limit]:
    """All groups share the threshold, so it is taken as it stands."""
    if not settings.max_ratio:
        return []
    limits = []
    for scope in tracked(scopes.groups, "Comparing each group with the whole"):
        others = scopes.pool.outside(scope.parts)
        for measure in MEASURES:
            own, rest = (Rate.of(pairs, measure, cut, scopes.is_crossed) for pairs in (scope.pairs, others))
            has_both = own.estimate.trials and rest.estimate.trials
            ratio = Ratio(own, rest, scope.pairs.covariance(others, measure, cut) if has_both else 0)
            limits.append(Limit(f"{measure}_ratio", scope, ratio, settings.max_ratio, threshold))
    return sorted(limits, key=lambda limit: limit.measure)


def _notes(
    study: Study, measured: list[Scores], rows: pd.DataFrame, scopes: Scopes, settings: CheckSettings
) -> Iterator[str]:
    if preset := PRESETS.get(str(settings.preset)):
        edited = [name for name, value in preset.values.items() if getattr(settings, name) != value]
        changes = f", with changes to {joined(edited)}" if edited else ""
        yield (
            f"The limits are after {preset.title}{changes}. This is no certification: the scheme also prescribes how "
            "the data are collected, and counts transactions and not pairs."
        )
    yield from study.covariates.bands_explained(
        [name for by in rows["by"].dropna().unique() for name in by.split(CROSSED)]
    )
    for by, pairs in scopes.ungrouped():
        yield (
            f"No group of {by} has {counted(pairs, 'mated pair')}, for which a value is missing or the two samples "
            "differ. They count only in the overall rates."
        )
    for obstacle, held in rows.groupby("obstacle", sort=False):
        names = (f"{by} = {group}" for by, group in held[["by", "group"]].dropna().drop_duplicates().to_numpy())
        where = "" if held["group"].isna().any() else f" for {listed(names, 6)}"
        yield f"{counted(len(held), 'limit')}{where} cannot pass: {obstacle}."
    if settings.set_on:
        setting = study.first(measured[0].algorithm, settings.set_on)[1]
        if shared := len(np.intersect1d(probe_subjects(setting), probe_subjects(measured))):
            subjects = counted(shared, "subject")
            yield f"{settings.set_on} has {subjects} of the judged pairs too, so the threshold may suit them too well."
    if settings.baseline and settings.threshold:
        yield "One threshold serves both algorithms here, which is fair only if they score in the same units."
    if not (settings.max_fmr or settings.fmr or settings.threshold):
        yield Hint(
            f"No FMR was given, so the threshold is that of the usual target, {settings.target_fmr:g}",
            advice="To choose it, give --max-fmr, --fmr or --threshold.",
        )
