"""Each section of a report: its analyses, what they show, and the method in words. None lists an id."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache

from ...analysis.comparison.compare import compare
from ...analysis.covariates.contours import contour_map, mappable, partitions_of
from ...analysis.covariates.fitting import fit_pairs
from ...analysis.covariates.means import strata
from ...analysis.covariates.model import formula_within, opening_formula, opening_pairs
from ...analysis.covariates.observed import Conditions
from ...analysis.covariates.pairs import mated_pairs
from ...analysis.defaults import PREDICTOR_REPLICATES
from ...analysis.errors import InputError
from ...analysis.exploration.inspection import inspect
from ...analysis.groups.grouping import groupable
from ...analysis.groups.rates import group_rates
from ...analysis.meta.evaluation import Evaluation, meta
from ...analysis.quality import error_against_discard
from ...analysis.report_settings import Section
from ...analysis.searches.identification import identify
from ...analysis.searches.searchable import is_searchable
from ...analysis.verification.distributions import distributions
from ...analysis.verification.rates import verify
from ...analysis.verification.targets import Costs
from ...analysis.verification.thresholds import equivalent_fmr
from ...analysis.wording import counted
from ..figures import figure
from ..findings import accuracy, comparison, covariates, data, failures, groups
from ..wording import METHODS, PREDICTORS, spoken, target
from .parts import Exhibit, Found, Run

OF_ONE_ALGORITHM = ("groups", "quality", "covariates", "failures")
DEFAULT_GROUPS, MOST_MAPS = 3, 2


def _data(run: Run) -> Found:
    study = replace(
        run.study,
        scores=tuple(scores for found in run.study.select(None, run.settings.partition).values() for scores in found),
    )
    found, histogram = inspect(study), distributions(study, run.algorithm)
    cells = found.scores[[name for name, column in found.scores.items() if column.any()]]
    tables = {"Cells": cells, "Covariates": found.covariates.drop(columns="values")}
    exhibit = Exhibit(
        data.of_scores(histogram, found), figure(histogram), tables, {"Score distributions": histogram.table}
    )
    return [
        exhibit
    ], "Only mated and non-mated pairs enter the rates: a sample compared with itself, and a pair's mirror, do not."


def _accuracy(run: Run) -> Found:
    settings = run.settings
    rates = verify(run.study, run.settings.targets, run.resampling, Costs(), None, settings.partition)
    tables = {
        "Operating points": rates.points.drop(columns=["fmr_target", "fnmr_target"]),
        "Summaries": rates.summaries,
    }
    exhibits = [
        Exhibit(accuracy.of_verification(rates), figure(rates), tables, {"Error curves": rates.curves}, rates.notes)
    ]
    method = (
        f"Each algorithm's threshold is the lowest at which at most {target(settings.fmr)} of non-mated pairs are "
        "accepted (the false match rate, FMR). The false non-match rate (FNMR) is the share of mated pairs that it "
        "rejects, and the equal error rate (EER) is where the two meet. Failed comparisons "
        f"{'count as rejections' if settings.failures == 'reject' else 'are left out'}. {run.intervals}"
    )
    method += f" The thresholds were set on the partition {settings.set_on} alone." * bool(settings.set_on)
    if is_searchable(run.study, run.study.scores):
        ranks = identify(run.study, partition=settings.partition, resampling=run.resampling)
        exhibits.append(
            Exhibit(
                accuracy.of_identification(ranks),
                figure(ranks),
                {"Ranks": ranks.table},
                {"CMC": ranks.curves},
                ranks.notes,
            )
        )
        if len(ranks.open_set):
            exhibits.append(
                Exhibit(accuracy.of_open_set(ranks), figure(ranks, open_set=True), {"Open set": ranks.open_set})
            )
        method += " In a search, a subject has the best of its scores, and a tie counts against the mate."
    return exhibits, method


def _compare(run: Run) -> Found:
    found = compare(run.study, run.settings.targets, run.resampling, (), run.settings.partition)
    method = (
        "Each two algorithms are measured on the pairs that both have and on the same resamples. "
        "One is called better where the interval of the difference leaves out zero."
    )
    exhibits = [
        Exhibit(comparison.of_comparison(found), figure(found), {"Paired differences": found.table}, notes=found.notes)
    ]
    try:
        conditions = Conditions.of(run.study, run.settings.targets, (), run.settings.partition)
        by = run.settings.condition
        rates = conditions.rates(by if by in conditions.names else None, run.resampling)
    except InputError as reason:
        return exhibits, f"{method} There are no rates by condition. {reason}"
    notes = (*rates.notes, *[f"These pairs cannot be split by {by}."] * (by not in (None, rates.by)))
    numbers, height = {f"Rates by {rates.by}": rates.table}, min(150 + 16 * len(rates.table), 700)
    exhibits.append(Exhibit(comparison.of_conditions(rates), figure(rates), {}, numbers, notes, height))
    method += " The rates by condition allow for no other condition."
    return exhibits, method


def _groups(run: Run) -> Found:
    subjects = run.study.covariates.per_subject
    usual = [name for name in groupable(run.study) if name in subjects and subjects[name].dtype.kind not in "iufM"]
    names, exhibits = run.settings.groups or usual[:DEFAULT_GROUPS], []
    if not names:
        raise InputError("The subjects have no category to group by.")
    for name in names:
        found = group_rates(
            run.study, name.split(" × "), run.settings.targets, run.resampling, run.algorithm, run.settings.partition
        )
        tables = {f"Rates by {name}": found.rows, f"Inequity by {name}": found.inequity}
        numbers = {f"FMR between groups of {name}": found.between.table} if found.between else {}
        height = min(110 + 26 * len(found.rows), 700)
        exhibits += [
            Exhibit(f"By {spoken(name)}: {groups.of_rate(found, 'fnmr')}", figure(found), height=height),
            Exhibit(
                f"By {spoken(name)}: {groups.of_rate(found, 'fmr')}",
                figure(found, rate="fmr"),
                tables,
                numbers,
                found.notes,
                height,
            ),
        ]
    return (
        exhibits,
        "One threshold serves all groups. These are raw rates, in which groups may differ through other conditions.",
    )


def _quality(run: Run) -> Found:
    settings = run.settings
    found = error_against_discard(
        run.study,
        settings.quality,
        settings.lower_is_better,
        run.settings.targets,
        run.resampling,
        run.algorithm,
        settings.partition,
    )
    method = (
        f"Mated pairs are discarded from the {'highest' if settings.lower_is_better else 'lowest'} value of a measure "
        "on, at a fixed threshold. Its gain is the share of the way from random to ideal discarding, up to 20%."
    )
    return [
        Exhibit(
            groups.of_discards(found),
            figure(found),
            {"Quality measures": found.table},
            {"Error against discard": found.curves},
            found.notes,
        )
    ], method


def _covariates(run: Run) -> Found:
    study, settings = run.study, run.settings
    pairs_at = cache(lambda fmr, name: mated_pairs(study, fmr, name, settings.partition, settings.partition_by))
    fmr = equivalent_fmr(study, study.first(run.algorithm, settings.partition)[1], run.settings.targets)
    pairs = pairs_at(fmr, run.algorithm)
    if settings.formula:
        formula = formula_within(settings.formula, pairs.frame)
    else:
        formula = opening_formula(study, opening_pairs(study, run.algorithm, pairs_at))[0]
    if not formula.terms:
        raise InputError("The study has no covariates to model.")
    fit = fit_pairs(formula, pairs.frame, settings.method)
    tables = {"Tests": fit.tests, "Random effects": fit.random_table}
    exhibits = [
        Exhibit(covariates.of_tests(fit.tests), None, tables, {"Coefficients": fit.table}, (*fit.notes, *pairs.notes))
    ]
    method = (
        f"Whether each of {counted(len(pairs.frame), 'mated pair')} verifies is modelled by a binomial mixed model "
        f"(Givens et al. 2013), {fit.formula}, with the estimator “{METHODS[fit.method]}”."
    )
    if strata(fit, None):
        found = strata(fit, run.bootstrap(pairs, fit) if settings.replicates else None)
        assert found
        means = found.table[["factor", "level", "by", "rate", "lower", "upper", "observed", "pairs", "subjects"]]
        exhibits.insert(
            0,
            Exhibit(
                covariates.of_strata(found),
                figure(found),
                {"Adjusted rates": means},
                {"Adjusted rates in full": found.table},
                found.notes,
            ),
        )
        method += (
            f" Adjusted rates are least-squares means {found.means[0].meaning}, with "
            f"{found.means[0].interval_kind} in each block."
        )
    for name in mappable(fit)[:MOST_MAPS]:
        try:
            drawn = contour_map(fit, name, (partitions_of(fit) or [None])[-1])
        except InputError as reason:
            method += f" There is no map of {spoken(name)}. {reason}"
        else:
            exhibits.append(
                Exhibit(covariates.of_contour(drawn), figure(drawn), numbers={f"Map of {name}": drawn.table})
            )
    return exhibits, method


def _failures(run: Run) -> Found:
    settings = run.settings
    replicates = min(run.resampling.replicates, PREDICTOR_REPLICATES)
    found = meta(
        run.study,
        settings.tails,
        Evaluation(replicates, settings.seed, settings.cohorts, settings.alone),
        run.algorithm,
        settings.partition,
    )
    (one,) = found.algorithms
    finding = f"{failures.of_trade_off(one)} {failures.of_best(one)}"
    method = (
        f"Whether a search's mate is within rank {settings.rank} is predicted from a "
        f"{PREDICTORS[settings.distribution]} fit to its best {one.settings.tail} scores (Scheirer et al. "
        "2011), beside simple baselines and a logistic regression that is cross-validated by subject."
    )
    return [
        Exhibit(finding, figure(found), {"Predictors": found.table}, {"MRET curves": found.curves}, found.notes)
    ], method


BUILDERS: dict[Section, tuple[str, Callable[[Run], Found]]] = {
    "data": ("The data", _data),
    "accuracy": ("Accuracy", _accuracy),
    "compare": ("Comparison", _compare),
    "groups": ("Group differences", _groups),
    "quality": ("Quality", _quality),
    "covariates": ("Conditions that matter", _covariates),
    "failures": ("Failure prediction", _failures),
}
