"""How well each predictor tells right top matches from wrong ones."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..resampling import Resampling, subject_folds
from ..searches.searchable import with_truth
from ..study.scores import Scores, probe_subjects
from ..study.study import Study
from ..wording import listed
from .baselines import BASELINES
from .curves import Curve, PredictorIntervals
from .features import batch_features, clues, companions
from .learned import Predictor, can_learn, cross_validated, train
from .predictions import collect, decide, probe_table, top_matches
from .searches import Columns, SearchBlock, correctness, each_batch, stacked
from .settings import DISTRIBUTIONS, TailSettings
from .trade_offs import LEARNED, MetaRecognition, TradeOff, too_few_to_learn

FEW_FAILURES = 100


@dataclass(frozen=True)
class Evaluation:
    replicates: int = 0
    seed: int = 0
    cohorts: bool = False  # the paper's T-norm
    alone: bool = False  # the learned predictor does without the other algorithms

    def __post_init__(self) -> None:
        Resampling(self.replicates, self.seed)


def meta(
    study: Study,
    settings: TailSettings,
    evaluation: Evaluation,
    algorithm: str | None = None,
    partition: str | None = None,
) -> MetaRecognition:
    chosen = with_truth(study, algorithm, partition)
    each = {name: settings.bounded(partitions) for name, partitions in chosen.items()}
    frames, trade_offs = zip(
        *(_evaluate(study, found, each[name], evaluation) for name, found in chosen.items()), strict=True
    )
    predictions = collect(study, chosen, list(frames), each)
    notes = (*predictions.notes, *(note for found in trade_offs for note in _cautions(found)))
    return MetaRecognition(trade_offs, predictions, notes=notes)


def _evaluate(
    study: Study, partitions: list[Scores], settings: TailSettings, evaluation: Evaluation
) -> tuple[pd.DataFrame, TradeOff]:
    cohorts = np.random.default_rng(evaluation.seed) if evaluation.cohorts else None
    size, predictor = max(map(settings.size, partitions)), None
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
    uncertainty = (
        PredictorIntervals.of(curves, subjects, evaluation.replicates, evaluation.seed)
        if evaluation.replicates
        else None
    )
    return probes, TradeOff(first.algorithm, replace(settings, tail=size), curves, uncertainty, predictor)


def _measure(
    study: Study,
    scores: Scores,
    settings: TailSettings,
    learned_tail: int,
    others: list[str],
    cohorts: np.random.Generator | None,
) -> tuple[pd.DataFrame, ...]:
    """Each probe's decision and outcome, its predictors' values and its features, from one pass over the scores."""
    looks = [top_matches, correctness(settings.rank), clues(study, scores, others)]

    def look(block: SearchBlock) -> Columns:
        seen = {name: values for each in looks for name, values in each(block).items()}
        return seen | {f"baseline: {name}": each.measure(block, cohorts) for name, each in BASELINES.items()}

    decisions, values, features = [], [], []
    for longest, seen in each_batch(scores, replace(settings, tail=learned_tail), look):
        tails = longest.shortened(settings.size(scores))
        fits = {name: settings.fit(scores, tails, name) for name in DISTRIBUTIONS}
        decided = decide(study, scores, tails, seen, fits[settings.distribution], settings.decision)
        decisions.append(decided | {"correct": seen["correct"]})
        hazards = {name: found.log_hazard(tails.top[:, None])[:, 0] for name, found in fits.items()}
        values.append(hazards | {name: seen[f"baseline: {name}"] for name in BASELINES})
        features.append(batch_features(longest, seen, others))
    return probe_table(scores, decisions), pd.DataFrame(stacked(values)), pd.DataFrame(stacked(features))


def _cautions(found: TradeOff) -> list[str]:
    fewest, kind = min((found.chosen.failures, "wrong"), (found.chosen.successes, "right"))
    if not fewest:
        return [f"{found.name}: no top match is {kind}, so there is no trade-off to measure."]
    notes = [] if found.predictor else [too_few_to_learn(found.name)]
    if found.predictor and found.predictor.others:
        notes.append(
            f"{found.name}: the learned predictor also sees how {listed(found.predictor.others)} ranked the top match."
        )
    if fewest < FEW_FAILURES and not found.uncertainty:
        notes.append(
            f"{found.name}: with {fewest} top matches {kind}, differences of a few points between predictors are noise."
        )
    return notes
