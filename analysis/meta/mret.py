"""How well each predictor tells right top matches from wrong ones."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Ints
from ..errors import InputError, listed
from ..resampling import check_replicates, check_seed, subject_folds
from ..result import Result
from ..searches.identification import searchable
from ..searches.outcomes import Outcomes
from ..study.inspection import no_mated_pairs
from ..study.scores import Scores
from ..study.study import Study
from .curves import Curve, Uncertainty
from .features import batch_features, clues, companions
from .learned import MIN_EXAMPLES, Predictor, can_learn, cross_validated, train
from .predictions import Predictions, collect, decide, probe_table, top_matches
from .searches import Columns, Look, SearchBlock, each_batch, stacked
from .settings import DISTRIBUTIONS, TailSettings

LEARNED = "learned"
BASELINES = ("top_score", "t_norm", "gap")
FEW_FAILURES = 100


@dataclass(frozen=True, eq=False)
class TradeOff:
    name: str
    settings: TailSettings
    curves: dict[str, Curve]  # by predictor
    uncertainty: Uncertainty | None
    predictor: Predictor | None  # learned from all probes; its curve is cross-validated

    @property
    def chosen(self) -> Curve:
        return self.curves[self.settings.distribution]

    @property
    def counts(self) -> dict[str, int]:
        """The paper's four cases, at the decision point."""
        curve, rung = self.chosen, self.chosen.rung(self.settings.decision)
        false_accepts, misses = int(curve.false_accepts[rung]), int(curve.misses[rung])
        return {
            "true_accepts": curve.successes - misses,
            "misses": misses,
            "false_accepts": false_accepts,
            "true_rejects": curve.failures - false_accepts,
        }

    def contents(self) -> dict[str, Any]:
        found = self.uncertainty
        return {
            "name": self.name,
            **vars(self.settings),
            "successes": self.chosen.successes,
            "failures": self.chosen.failures,
            **self.counts,
            "eer": {predictor: curve.eer for predictor, curve in self.curves.items()},
            **({"eer_intervals": found.eers, "differences": found.differences, "best": found.best} if found else {}),
        }


@dataclass(frozen=True, eq=False)
class MetaRecognition(Result):
    algorithms: tuple[TradeOff, ...]
    predictions: Predictions

    @property
    def table(self) -> pd.DataFrame:
        rows = []
        for found in self.algorithms:
            for predictor, curve in found.curves.items():
                interval = found.uncertainty.eers.get(predictor, ()) if found.uncertainty else ()
                ends = dict(zip(("eer_lower", "eer_upper"), interval, strict=False))
                rows.append({"algorithm": found.name, "predictor": predictor, "eer": curve.eer, **ends})
        return pd.DataFrame(rows)

    @property
    def outcomes(self) -> pd.DataFrame:
        """The paper's Table I, and the four counts at the decision point."""
        return pd.DataFrame(
            {
                "algorithm": found.name,
                "right": found.chosen.successes,
                "wrong": found.chosen.failures,
                "searches": len(found.chosen.correct),
                "tail": found.settings.tail,
                **found.counts,
            }
            for found in self.algorithms
        )

    @property
    def curves(self) -> pd.DataFrame:
        keys = ("thresholds", "false_accepts", "misses", "mrfar", "mrmdr")
        return pd.concat(
            pd.DataFrame(
                {"algorithm": found.name, "predictor": predictor, **{key: getattr(curve, key) for key in keys}}
            )
            for found in self.algorithms
            for predictor, curve in found.curves.items()
        )

    @property
    def predictor(self) -> Predictor:
        """The learned predictor, to save and to apply to searches without ground truth."""
        if len(self.algorithms) > 1:
            raise InputError(
                f"A predictor is for one algorithm. Choose one of {listed(found.name for found in self.algorithms)}."
            )
        if self.algorithms[0].predictor is None:
            raise InputError(_too_few(self.algorithms[0].name))
        return self.algorithms[0].predictor

    def sections(self) -> list[tuple[list[str], pd.DataFrame]]:
        return [([], self.outcomes), ([], self.table)]

    def contents(self) -> dict[str, Any]:
        return {"algorithms": [found.contents() for found in self.algorithms]}


@dataclass(frozen=True)
class Evaluation:
    replicates: int = 0
    seed: int = 0
    cohorts: bool = False  # the paper's T-norm
    alone: bool = False  # the learned predictor does without the other algorithms


def with_truth(study: Study, algorithm: str | None, partition: str | None) -> dict[str, list[Scores]]:
    chosen = searchable(study, algorithm, partition)
    for partitions in chosen.values():
        if not any(scores.has_mate.any() for scores in partitions):
            raise InputError(no_mated_pairs(partitions[0]))
    return chosen


def correctness(rank: int) -> Look:
    def look(block: SearchBlock) -> Columns:
        ranks = Outcomes.of(block.scores, block.candidates).ranks()
        return {"correct": (ranks > 0) & (ranks <= rank)}

    return look


def probe_subjects(partitions: list[Scores]) -> Ints:
    return np.concatenate([scores.probes.subjects for scores in partitions])


def meta(
    study: Study,
    settings: TailSettings,
    evaluation: Evaluation,
    algorithm: str | None = None,
    partition: str | None = None,
) -> MetaRecognition:
    check_replicates(evaluation.replicates, evaluation.seed) if evaluation.replicates else check_seed(evaluation.seed)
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
    probes, table = (pd.concat(tables, ignore_index=True) for tables in zip(*measured, strict=True))
    subjects = probe_subjects(partitions)
    correct, folds, first = probes["correct"].to_numpy(), subject_folds(subjects, evaluation.seed), partitions[0]
    probes[LEARNED] = np.nan
    if can_learn(correct, folds):
        probes[LEARNED] = cross_validated(table, correct, folds)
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
    values = probes[[*DISTRIBUTIONS, *BASELINES, LEARNED]].assign(
        top_score=probes["top_score"] * (-1 if first.distance else 1)
    )
    curves = {name: Curve.of(values[name].to_numpy(), correct) for name in values.columns}
    uncertainty = (
        Uncertainty.of(curves, subjects, evaluation.replicates, evaluation.seed) if evaluation.replicates else None
    )
    return probes, TradeOff(first.algorithm, replace(settings, tail=size), curves, uncertainty, predictor)


def _measure(
    study: Study,
    scores: Scores,
    settings: TailSettings,
    learned_tail: int,
    others: list[str],
    cohorts: np.random.Generator | None,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each probe's predictions and outcome, and its features, from one pass over the scores."""
    looks = [top_matches, correctness(settings.rank), clues(study, scores, others)]

    def look(block: SearchBlock) -> Columns:
        seen = {name: values for each in looks for name, values in each(block).items()}
        return seen | {"baseline": block.t_norm(cohorts) if cohorts else seen["t_norm"]}

    predictions, features = [], []
    for longest, seen in each_batch(scores, replace(settings, tail=learned_tail), look):
        tails = longest.shortened(settings.size(scores))
        fits = {name: settings.fit(scores, tails, name) for name in DISTRIBUTIONS}
        predictions.append(
            decide(study, scores, tails, seen, fits[settings.distribution], settings.decision)
            | {name: found.log_hazard(tails.top[:, None])[:, 0] for name, found in fits.items()}
            | {"t_norm": seen["baseline"], "gap": tails.gap, "correct": seen["correct"]}
        )
        features.append(batch_features(longest, seen, others))
    return probe_table(scores, predictions), pd.DataFrame(stacked(features))


def _too_few(name: str) -> str:
    return (
        f"{name}: learning a predictor takes at least {MIN_EXAMPLES} right and {MIN_EXAMPLES} wrong top matches, "
        f"of several subjects."
    )


def _cautions(found: TradeOff) -> list[str]:
    fewest, kind = min((found.chosen.failures, "wrong"), (found.chosen.successes, "right"))
    if not fewest:
        return [f"{found.name}: no top match is {kind}, so there is no trade-off to measure."]
    notes = [] if found.predictor else [_too_few(found.name)]
    if found.predictor and found.predictor.others:
        notes.append(
            f"{found.name}: the learned predictor also sees how {listed(found.predictor.others)} ranked the top match."
        )
    if fewest < FEW_FAILURES and not found.uncertainty:
        notes.append(
            f"{found.name}: with {fewest} top matches {kind}, differences of a few points between predictors are noise."
        )
    return notes
