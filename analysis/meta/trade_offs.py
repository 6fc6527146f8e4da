"""Each predictor's MRET curve, and the counts at the decision point."""

from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from ..errors import InputError
from ..result import Result, one_or_each
from ..wording import listed
from .curves import Curve, PredictorIntervals
from .learned import MIN_EXAMPLES, Predictor
from .predictions import Predictions
from .settings import MetaSettings, TailSettings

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
        curve, place = self.chosen, self.chosen.place_of(self.settings.decision)
        false_accepts, misses = int(curve.false_accepts[place]), int(curve.misses[place])
        return {
            "true_accepts": curve.successes - misses,
            "misses": misses,
            "false_accepts": false_accepts,
            "true_rejects": curve.failures - false_accepts,
        }

    def contents(self) -> dict[str, Any]:
        about = {
            "name": self.name,
            **dict(self.settings),
            "successes": self.chosen.successes,
            "failures": self.chosen.failures,
            **self.counts,
            "eer": {predictor: curve.eer for predictor, curve in self.curves.items()},
        }
        if intervals := self.uncertainty:
            about |= {"eer_intervals": intervals.eers, "differences": intervals.differences, "best": intervals.best}
        return about


@dataclass(frozen=True, eq=False)
class MetaRecognition(Result):
    algorithms: tuple[TradeOff, ...]
    predictions: Predictions
    settings: MetaSettings

    @property
    def table(self) -> pd.DataFrame:
        rows = []
        for trade_off in self.algorithms:
            for predictor, curve in trade_off.curves.items():
                interval = trade_off.uncertainty.eers.get(predictor, ()) if trade_off.uncertainty else ()
                ends = dict(zip(("eer_lower", "eer_upper"), interval, strict=False))
                rows.append({"algorithm": trade_off.name, "predictor": predictor, "eer": curve.eer, **ends})
        return pd.DataFrame(rows)

    @property
    def outcomes(self) -> pd.DataFrame:
        """The paper's Table I, and the four counts at the decision point."""
        return pd.DataFrame(
            {
                "algorithm": trade_off.name,
                "right": trade_off.chosen.successes,
                "wrong": trade_off.chosen.failures,
                "searches": len(trade_off.chosen.correct),
                "tail": trade_off.settings.tail,
                **trade_off.counts,
            }
            for trade_off in self.algorithms
        )

    @property
    def curves(self) -> pd.DataFrame:
        keys = ("thresholds", "false_accepts", "misses", "mrfar", "mrmdr")
        return pd.concat(
            pd.DataFrame(
                {"algorithm": trade_off.name, "predictor": predictor, **{key: getattr(curve, key) for key in keys}}
            )
            for trade_off in self.algorithms
            for predictor, curve in trade_off.curves.items()
        )

    @property
    def predictor(self) -> Predictor:
        """The learned predictor, to save and to apply to searches without ground truth."""
        if len(self.algorithms) > 1:
            raise InputError(
                f"A predictor is for one algorithm. Choose one of {listed(each.name for each in self.algorithms)}."
            )
        if self.algorithms[0].predictor is None:
            raise InputError(too_few_to_learn(self.algorithms[0].name))
        return self.algorithms[0].predictor

    @property
    def eer(self) -> "float | pd.Series[float]":
        """The equal error rate with which the chosen distribution tells right top matches from wrong ones."""
        return one_or_each(self.algorithms, lambda trade_off: trade_off.chosen.eer)

    def deciding_at(self, decision: float) -> "MetaRecognition":
        """Give the same fits with another decision point, as a log H."""
        moved = self.settings.of(**{**dict(self.settings), "decision": decision})
        probes = self.predictions.probes
        predictions = replace(
            self.predictions,
            probes=probes.assign(predicted_success=probes["log_hazard"] > moved.decision),
            settings={name: own.changed(decision=moved.decision) for name, own in self.predictions.settings.items()},
        )
        algorithms = tuple(
            replace(each, settings=each.settings.changed(decision=moved.decision)) for each in self.algorithms
        )
        return replace(self, algorithms=algorithms, predictions=predictions, settings=moved)

    def _contents(self) -> dict[str, Any]:
        return {"algorithms": [trade_off.contents() for trade_off in self.algorithms]}


def too_few_to_learn(name: str) -> str:
    return (
        f"{name}: learning a predictor takes at least {MIN_EXAMPLES} right and {MIN_EXAMPLES} wrong top matches, "
        "of several subjects."
    )
