"""How well each predictor tells right top matches from wrong ones."""

import numpy as np
import pandas as pd

from ..defaults import DEFAULT_DECISION
from ..parallel import Runner
from ..resampling import subject_folds
from ..searches.searchable import with_truth
from ..study.scores import Scores, probe_subjects
from ..study.study import Study
from ..wording import listed
from .baselines import BASELINES
from .curves import Curve, PredictorIntervals
from .distributions import DISTRIBUTIONS, fit_tails, size_of_tail, with_bound
from .features import batch_features, companions, look_beyond_tail
from .learned import Predictor, can_learn, cross_validated, train
from .predictions import collect, decide, probe_table, top_matches
from .searches import Columns, SearchBlock, correctness, each_batch, stacked
from .settings import MetaSettings, TailSettings
from .trade_offs import LEARNED, MetaRecognition, TradeOff, too_few_to_learn

FEW_FAILURES = 100


def meta(study: Study, settings: MetaSettings, runner: Runner | None = None) -> MetaRecognition:
    # Moving the decision point changes no fit.
    recall = (runner or Runner()).memory.recall
    evaluated = recall(_evaluate_all, study, settings.changed(decision=DEFAULT_DECISION))
    return recall(MetaRecognition.deciding_at, evaluated, settings.decision)


def _evaluate_all(study: Study, settings: MetaSettings) -> MetaRecognition:
    chosen = with_truth(study, settings.algorithm, settings.partition)
    bounded = {name: with_bound(settings.part(TailSettings), partitions) for name, partitions in chosen.items()}
    frames, trade_offs = zip(*(_evaluate(study, chosen[name], bounded[name], settings) for name in chosen), strict=True)
    predictions = collect(study, chosen, list(frames), bounded)
    notes = (*predictions.notes, *(note for trade_off in trade_offs for note in _cautions(trade_off)))
    return MetaRecognition(trade_offs, predictions, settings, notes=notes)


def _evaluate(
    study: Study, partitions: list[Scores], settings: TailSettings, evaluation: MetaSettings
) -> tuple[pd.DataFrame, TradeOff]:
    cohorts = np.random.default_rng(evaluation.seed) if evaluation.cohorts else None
    size, predictor = max(size_of_tail(settings, scores) for scores in partitions), None
    others = [] if evaluation.alone else companions(study, partitions)
    measured = [_measure(study, scores, settings, size, others, cohorts) for scores in partitions]
    probes, values, table = (pd.concat(tables, ignore_index=True) for tables in zip(*measured, strict=True))
    subjects = probe_subjects(partitions)
    correct, folds, first = probes["correct"].to_numpy(), subject_folds(subjects, evaluation.seed), partitions[0]
    values[LEARNED] = np.nan
    if can_learn(correct, folds):
        values[LEARNED] = cross_validated(table, correct, folds)
        intercept, weights = train(table, correct)
        predictor = Predictor(
            algorithm=first.algorithm,
            distance=first.distance,
            others=tuple(others),
            tail=size,
            rank=settings.rank,
            intercept=intercept,
            weights=weights,
        )
    # The table already has the top score, in the algorithm's own units.
    probes = probes.join(values.drop(columns="top_score"))
    curves = {name: Curve.of(values[name].to_numpy(), correct) for name in values.columns}
    uncertainty = None
    if evaluation.bootstrap:
        uncertainty = PredictorIntervals.of(curves, subjects, evaluation.bootstrap, evaluation.seed)
    return probes, TradeOff(first.algorithm, settings.changed(tail=size), curves, uncertainty, predictor)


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


def _cautions(trade_off: TradeOff) -> list[str]:
    fewest, kind = min((trade_off.chosen.failures, "wrong"), (trade_off.chosen.successes, "right"))
    if not fewest:
        return [f"{trade_off.name}: no top match is {kind}, so there is no trade-off to measure."]
    notes = [] if trade_off.predictor else [too_few_to_learn(trade_off.name)]
    if trade_off.predictor and trade_off.predictor.others:
        others = listed(trade_off.predictor.others)
        notes.append(f"{trade_off.name}: the learned predictor also sees how {others} ranked the top match.")
    if fewest < FEW_FAILURES and not trade_off.uncertainty:
        notes.append(
            f"{trade_off.name}: with {fewest} top matches {kind}, differences of a few points "
            "between predictors are noise."
        )
    return notes
