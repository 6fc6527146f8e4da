"""How well each predictor tells right top matches from wrong ones."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from ..defaults import DEFAULT_DECISION
from ..notes import Hint
from ..parallel import Runner
from ..searches.searchable import with_truth
from ..study.scores import Scores, probe_subjects
from ..study.study import Study
from ..wording import counted, joined
from .baselines import BASELINES
from .curves import Curve, EerIntervals, band
from .deployment import LEARNED, LEARNED_ALONE, Deployment
from .distributions import DISTRIBUTIONS, fit_tails, size_of_tail, with_bound
from .features import companions, look_beyond_tail, with_own_features
from .learning import learn, scores_of
from .mix import Mix
from .predictions import collect, decide, probe_table, top_matches
from .probe_covariates import ProbeCovariate, covariate_features
from .searches import Columns, Look, SearchBlock, correctness, each_batch, stacked
from .settings import MetaSettings, TailSettings
from .trade_offs import MetaRecognition, TradeOff, restated, too_few_to_learn

FEW_FAILURES = 100


def meta(study: Study, settings: MetaSettings, runner: Runner | None = None) -> MetaRecognition:
    # Moving the decision point or the risk changes no fit.
    recall = (runner or Runner()).memory.recall
    evaluated = recall(_evaluate_all, study, settings.changed(decision=DEFAULT_DECISION, risk=None))
    return recall(restated, evaluated, settings)


def _evaluate_all(study: Study, settings: MetaSettings) -> MetaRecognition:
    chosen = with_truth(study, settings.algorithm, settings.partition)
    bounded = {name: with_bound(settings.tails, partitions) for name, partitions in chosen.items()}
    frames, trade_offs = zip(*(_evaluate(study, chosen[name], bounded[name], settings) for name in chosen), strict=True)
    predictions = collect(study, chosen, list(frames), bounded)
    notes = (
        *predictions.notes,
        *(note for trade_off in trade_offs for note in _cautions(trade_off, chosen[trade_off.name])),
    )
    return MetaRecognition(trade_offs, predictions, settings, notes=notes)


def _evaluate(
    study: Study, partitions: list[Scores], settings: TailSettings, evaluation: MetaSettings
) -> tuple[pd.DataFrame, TradeOff]:
    cohorts = np.random.default_rng(evaluation.seed) if evaluation.cohorts else None
    size = max(size_of_tail(settings, scores) for scores in partitions)
    others = [] if evaluation.alone else companions(study, partitions)
    covariates = [ProbeCovariate.of(study, partitions, name) for name in dict.fromkeys(evaluation.probe_covariates)]
    measured, removed = [], []
    for scores in partitions:
        look = partial(look_beyond_tail, study, scores, others, covariate_features(study, scores, covariates, False))
        measured.append(_measure(study, scores, settings, size, look(), cohorts))
        removed.append(_without_mates(scores, settings, size, look(without_mates=True)))
    tables, measures, features = zip(*measured, strict=True)
    probes, values, seen = pd.concat(tables, ignore_index=True), stacked(measures), stacked([*features, *removed])
    subjects, correct = np.unique(probe_subjects(partitions), return_inverse=True)[1], probes["correct"].to_numpy()
    has_mate = np.concatenate([scores.has_mate for scores in partitions])
    mix = Mix.of(subjects, correct, has_mate, evaluation.non_mated_share)
    learned = learn(study, partitions, mix, seen, others, covariates, evaluation)
    values[LEARNED] = learned.chances[: mix.searches] if learned else np.full(mix.searches, np.nan)
    if learned and others:
        values[LEARNED_ALONE] = learned.examples.cross_validated(list(map(scores_of, others)))[: mix.searches]
    # The table already has the top score, in the algorithm's own units.
    probes = probes.join(pd.DataFrame(values).drop(columns="top_score"))
    curves = {name: Curve.of(own, correct) for name, own in values.items()}
    deployment = Deployment(mix, seen["log_hazard"], np.maximum(seen["top_match"], 0), learned, evaluation)
    trade_off = TradeOff(partitions[0].algorithm, settings.changed(tail=size), curves, subjects, deployment)
    if evaluation.bootstrap:
        ends = band(trade_off.chosen, subjects, evaluation) if 0 < correct.mean() < 1 else None
        intervals = EerIntervals.of(curves, [trade_off.like_predictors, (LEARNED, LEARNED_ALONE)], subjects, evaluation)
        trade_off = replace(trade_off, intervals=intervals, band=ends)
    return probes, trade_off


def _measure(
    study: Study,
    scores: Scores,
    settings: TailSettings,
    learned_tail: int,
    for_features: Look,
    cohorts: np.random.Generator | None,
) -> tuple[pd.DataFrame, Columns, Columns]:
    """Each probe's decision and outcome, its predictors' values and its features, from one pass over the scores."""
    looks = [top_matches, correctness(settings.rank), for_features]

    def look(block: SearchBlock) -> Columns:
        seen = {name: values for each in looks for name, values in each(block).items()}
        return seen | {f"baseline: {name}": each.measure(block, cohorts) for name, each in BASELINES.items()}

    decisions, values, features = [], [], []
    for longest, seen in each_batch(scores, settings.changed(tail=learned_tail), look):
        tails = longest.shortened(size_of_tail(settings, scores))
        fits = {name: fit_tails(settings, scores.distance, tails, name) for name in DISTRIBUTIONS}
        decided = decide(study, scores, tails, seen, fits[settings.distribution], settings.decision)
        decisions.append(decided | {"correct": seen.pop("correct")})
        hazards = {name: fit.log_hazard(tails.top[:, None])[:, 0] for name, fit in fits.items()}
        values.append(hazards | {name: seen.pop(f"baseline: {name}") for name in BASELINES})
        features.append(with_own_features(longest, seen) | {"log_hazard": decided["log_hazard"]})
    return probe_table(scores, decisions), stacked(values), stacked(features)


def _without_mates(scores: Scores, settings: TailSettings, learned_tail: int, for_features: Look) -> Columns:
    """The features and the log H that each search with a mate would have without it."""

    def look(block: SearchBlock) -> Columns:
        return for_features(block) | top_matches(block)

    features = []
    for longest, seen in each_batch(scores, settings.changed(tail=learned_tail), look, without_mates=True):
        fit = fit_tails(settings, scores.distance, longest.shortened(size_of_tail(settings, scores)))
        features.append(with_own_features(longest, seen) | {"log_hazard": fit.log_hazard(longest.top[:, None])[:, 0]})
    return {name: values[scores.has_mate] for name, values in stacked(features).items()}


def _cautions(trade_off: TradeOff, partitions: list[Scores]) -> Iterator[str]:
    name, predictor = trade_off.name, trade_off.predictor
    if without_mate := sum(np.count_nonzero(~scores.has_mate) for scores in partitions):
        yield f"{name}: the failures include {counted(int(without_mate), 'probe')} with no mate in the gallery."
    fewest, verb = min((trade_off.chosen.failures, "fail"), (trade_off.chosen.successes, "succeed"))
    if not fewest:
        yield f"{name}: no search {verb}s, so there is no trade-off to measure."
        return
    if predictor is None:
        yield too_few_to_learn(name)
    elif predictor.others:
        yield Hint(
            f"{name}: the learned predictor also sees how {joined(list(predictor.others))} ranked the top match, "
            "and once saved it needs those scores too",
            advice="For one that does not, add --alone (alone=True).",
        )
    if predictor and predictor.probe_covariates:
        known = joined([covariate.name for covariate in predictor.probe_covariates])
        yield f"{name}: the learned predictor also sees the probe's {known}, and once saved it needs that too."
    if fewest < FEW_FAILURES and not trade_off.intervals:
        few = f"only {fewest} of the searches {verb}"
        yield f"{name}: {few}, so differences of a few points between predictors may be chance."
