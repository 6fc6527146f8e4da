"""Meta-recognition error trade-off curves: how well each predictor tells right top matches from wrong ones."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Bools, Floats, Ints
from ..errors import InputError
from ..identification import searchable
from ..result import Result
from ..study.inspection import no_mated_pairs
from ..study.study import Study
from ..verification.decisions import equal_error_rate
from .predictions import Predictions, collect, score_probes

PREDICTOR_COLUMNS = {"weibull": "log_hazard", "top_score": "top_score", "t_norm": "t_norm", "gap": "gap"}
FEW_FAILURES = 100


@dataclass(frozen=True, eq=False)
class Curve:
    """At rising thresholds, above which success is predicted. A probe with no value is always predicted to fail."""

    false_accepts: Ints  # failures predicted to succeed
    misses: Ints  # successes predicted to fail
    failures: int
    successes: int

    @classmethod
    def of(cls, values: Floats, correct: Bools) -> "Curve":
        values = np.fmax(values, -np.inf)
        thresholds = np.unique(np.append(values, -np.inf))
        failures, successes = np.sort(values[~correct]), np.sort(values[correct])
        rejected = np.searchsorted(failures, thresholds, side="right")
        return cls(
            len(failures) - rejected,
            np.searchsorted(successes, thresholds, side="right"),
            len(failures),
            len(successes),
        )

    @property
    def mrfar(self) -> Floats:
        return self.false_accepts / (self.failures or np.nan)

    @property
    def mrmdr(self) -> Floats:
        return self.misses / (self.successes or np.nan)

    @property
    def eer(self) -> float:
        return equal_error_rate(self.mrfar, self.mrmdr)


@dataclass(frozen=True, eq=False)
class TradeOff:
    name: str
    tail: int
    curves: dict[str, Curve]  # by predictor
    decision: Curve  # the Weibull's one point at the default δ


@dataclass(frozen=True, eq=False)
class MetaRecognition(Result):
    algorithms: tuple[TradeOff, ...]
    predictions: Predictions

    @property
    def table(self) -> pd.DataFrame:
        return pd.DataFrame(
            {
                "algorithm": found.name,
                "predictor": predictor,
                "eer": curve.eer,
                "successes": curve.successes,
                "failures": curve.failures,
                "tail": found.tail,
            }
            for found in self.algorithms
            for predictor, curve in found.curves.items()
        )

    @property
    def curves(self) -> pd.DataFrame:
        return pd.concat(
            pd.DataFrame(
                {
                    "algorithm": found.name,
                    "predictor": predictor,
                    **{key: getattr(curve, key) for key in ("false_accepts", "misses", "mrfar", "mrmdr")},
                }
            )
            for found in self.algorithms
            for predictor, curve in found.curves.items()
        )

    def contents(self) -> dict[str, Any]:
        algorithms = [
            {
                "name": found.name,
                "tail": found.tail,
                "successes": found.decision.successes,
                "failures": found.decision.failures,
                "false_accepts": found.decision.false_accepts[0],
                "misses": found.decision.misses[0],
                "eer": {predictor: curve.eer for predictor, curve in found.curves.items()},
            }
            for found in self.algorithms
        ]
        return {"algorithms": algorithms}


def meta(
    study: Study, tail: int | None = None, algorithm: str | None = None, partition: str | None = None
) -> MetaRecognition:
    chosen = searchable(study, algorithm, partition)
    for partitions in chosen.values():
        if not any(scores.has_mate.any() for scores in partitions):
            raise InputError(no_mated_pairs(partitions[0]))
    frames = [score_probes(study, scores, tail, evaluate=True) for found in chosen.values() for scores in found]
    predictions = collect(study, chosen, frames, tail)
    trade_offs = tuple(
        _trade_off(
            name, predictions.table[predictions.table["algorithm"] == name], predictions.tails[name], found[0].distance
        )
        for name, found in chosen.items()
    )
    return MetaRecognition(
        trade_offs, predictions, notes=(*predictions.notes, *filter(None, map(_caution, trade_offs)))
    )


def _trade_off(name: str, probes: pd.DataFrame, tail: int, distance: bool) -> TradeOff:
    correct = probes["correct"].to_numpy()
    values = {predictor: probes[column].to_numpy() for predictor, column in PREDICTOR_COLUMNS.items()}
    if distance:
        values["top_score"] = -values["top_score"]
    decision = Curve.of(np.where(probes["predicted_success"], 0.0, -np.inf), correct)
    return TradeOff(name, tail, {predictor: Curve.of(found, correct) for predictor, found in values.items()}, decision)


def _caution(found: TradeOff) -> str | None:
    fewest, kind = min((found.decision.failures, "wrong"), (found.decision.successes, "right"))
    if not fewest:
        return f"{found.name}: no top match is {kind}, so there is no trade-off to measure."
    if fewest < FEW_FAILURES:
        return (
            f"{found.name}: with {fewest} top matches {kind}, differences of a few points between predictors are noise."
        )
    return None
