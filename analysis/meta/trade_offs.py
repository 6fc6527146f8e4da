"""Each predictor's MRET curve, and the counts at the decision point."""

from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from ..errors import InputError
from ..result import Result
from ..wording import listed
from .curves import Curve, PredictorIntervals
from .learned import MIN_EXAMPLES, Predictor
from .predictions import Predictions
from .settings import TailSettings

LEARNED = "learned"


@dataclass(frozen=True, eq=False)
class TradeOff:
    name: str
    settings: TailSettings
    curves: dict[str, Curve]  # by predictor
    uncertainty: PredictorIntervals | None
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
            raise InputError(too_few_to_learn(self.algorithms[0].name))
        return self.algorithms[0].predictor

    def deciding_at(self, decision: float) -> "MetaRecognition":
        algorithms = (replace(found, settings=replace(found.settings, decision=decision)) for found in self.algorithms)
        probes = self.predictions.probes
        predictions = replace(
            self.predictions,
            probes=probes.assign(predicted_success=probes["log_hazard"] > decision),
            settings={name: replace(own, decision=decision) for name, own in self.predictions.settings.items()},
        )
        return replace(self, algorithms=tuple(algorithms), predictions=predictions)

    def sections(self) -> list[tuple[list[str], pd.DataFrame]]:
        return [([], self.outcomes), ([], self.table)]

    def contents(self) -> dict[str, Any]:
        return {"algorithms": [found.contents() for found in self.algorithms]}


def too_few_to_learn(name: str) -> str:
    return (
        f"{name}: learning a predictor takes at least {MIN_EXAMPLES} right and {MIN_EXAMPLES} wrong top matches, "
        "of several subjects."
    )
