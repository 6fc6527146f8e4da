"""How well each predictor tells right top matches from wrong ones."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from ..defaults import DEFAULT_DECISION
from ..notes import Hint
from ..parallel import Runner
from ..resampling import subject_folds
from ..searches.searchable import with_truth
from ..study.scores import Scores, probe_subjects
from ..study.study import Study
from ..wording import counted, joined
from .baselines import BASELINES
from .curves import Curve, EerIntervals, band
from .distributions import DISTRIBUTIONS, fit_tails, size_of_tail, with_bound
from .features import OWN_FEATURES, batch_features, companions, look_beyond_tail
from .learned import Predictor, can_learn, cross_validated, train
from .predictions import collect, decide, probe_table, top_matches
from .score_profile import ScoreProfile
from .searches import Columns, SearchBlock, correctness, each_batch, stacked
from .settings import MetaSettings, TailSettings
from .trade_offs import LEARNED, LEARNED_ALONE, MetaRecognition, TradeOff, too_few_to_learn

FEW_FAILURES = 100


def meta(study: Study, settings: MetaSettings, runner: Runner | None = None) -> MetaRecognition:
    # Moving the decision point changes no fit.
    recall = (runner or Runner()).memory.recall
    evaluated = recall(_evaluate_all, study, settings.changed(decision=DEFAULT_DECISION))
    return recall(MetaRecognition.deciding_at, evaluated, settings.decision)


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
    size, predictor = max(size_of_tail(settings, scores) for scores in partitions), None
    others = [] if evaluation.alone else companions(study, partitions)
    measured = [_measure(study, scores, settings, size, others, cohorts) for scores in partitions]
    probes, values, table = (pd.concat(tables, ignore_index=True) for tables in zip(*measured, strict=True))
    subjects, first = probe_subjects(partitions), partitions[0]
    correct, folds = probes["correct"].to_numpy(), subject_folds(subjects, evaluation.seed)
    values[LEARNED] = np.nan
    if can_learn(correct, folds):
        values[LEARNED] = cross_validated(table, correct, folds)
        if others:
            values[LEARNED_ALONE] = cross_validated(table[OWN_FEATURES], correct, folds)
        intercept, weights = train(table, correct)
        seen = [[study.select(name, scores.partition)[name][0] for scores in partitions] for name in others]
        predictor = Predictor(
            algorithm=first.algorithm,
            distance=first.distance,
            others=tuple(others),
            tail=size,
            rank=settings.rank,
            intercept=intercept,
            weights=weights,
            learned_on=tuple(map(ScoreProfile.of, [partitions, *seen])),
        )
    # The table already has the top score, in the algorithm's own units.
    probes = probes.join(values.drop(columns="top_score"))
    curves = {name: Curve.of(values[name].to_numpy(), correct) for name in values.columns}
    subjects = np.unique(subjects, return_inverse=True)[1]
    trade_off = TradeOff(first.algorithm, settings.changed(tail=size), curves, subjects, predictor)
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
    others: list[str],
    cohorts: np.random.Generator | None,
) -> tuple[pd.DataFrame, ...]:
    """Each probe's decision and outcome, its predictors' values and its features, from one pass over the scores."""
    looks = [top_matches, correctness(settings.rank), look_beyond_tail(study, scores, others)]

    def look(block: SearchBlock) -> Columns:
        seen = {name: values for each in looks for name, values in each(block).items()}
        return seen | {f"baseline: {name}": each.measure(block, cohorts) for name, each in BASELINES.items()}

    decisions, values, features = [], [], []
    for longest, seen in each_batch(scores, settings.changed(tail=learned_tail), look):
        tails = longest.shortened(size_of_tail(settings, scores))
        fits = {name: fit_tails(settings, scores, tails, name) for name in DISTRIBUTIONS}
        decided = decide(study, scores, tails, seen, fits[settings.distribution], settings.decision)
        decisions.append(decided | {"correct": seen["correct"]})
        hazards = {name: fit.log_hazard(tails.top[:, None])[:, 0] for name, fit in fits.items()}
        values.append(hazards | {name: seen[f"baseline: {name}"] for name in BASELINES})
        features.append(batch_features(longest, seen, others))
    return probe_table(scores, decisions), pd.DataFrame(stacked(values)), pd.DataFrame(stacked(features))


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
    if fewest < FEW_FAILURES and not trade_off.intervals:
        few = f"only {fewest} of the searches {verb}"
        yield f"{name}: {few}, so differences of a few points between predictors may be chance."
