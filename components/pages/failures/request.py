"""The predictions that an address asks for."""

from dataclasses import replace

from ....analysis.defaults import DEFAULT_DECISION, DEFAULT_DISTRIBUTION, PREDICTOR_REPLICATES
from ....analysis.meta.evaluation import Evaluation, meta
from ....analysis.meta.predictions import Predictions, predict
from ....analysis.meta.settings import TailSettings
from ....analysis.meta.trade_offs import MetaRecognition
from ....server.memory import remembered
from ...view import View

_meta = remembered(meta)
_deciding_at = remembered(MetaRecognition.deciding_at)
_predict = remembered(predict)


def settings(view: View) -> TailSettings:
    return TailSettings(
        tail=view.number("tail", 0) if "tail" in view.settings else None,
        distribution=view.settings.get("distribution", DEFAULT_DISTRIBUTION),
        rank=view.number("rank", 1),
        decision=view.number("decision", DEFAULT_DECISION),
        bound=view.number("bound", 0.0) if "bound" in view.settings else None,
    )


def fit_settings(view: View) -> TailSettings:
    """Moving the decision point changes no fit."""
    return replace(settings(view), decision=DEFAULT_DECISION)


def has_truth(view: View) -> bool:
    return any(scores.has_mate.any() for scores in view.study.select(view.algorithm, view.partition)[view.algorithm])


def evaluation(view: View) -> Evaluation:
    cohorts, alone = (view.settings.get(name) == "yes" for name in ("cohorts", "alone"))
    return Evaluation(PREDICTOR_REPLICATES, view.number("seed", 0), cohorts, alone)


def evaluated(view: View, every_algorithm: bool = False) -> MetaRecognition:
    how = replace(evaluation(view), replicates=0) if every_algorithm else evaluation(view)
    algorithm = None if every_algorithm else view.algorithm
    found = _meta(view.study, fit_settings(view), how, algorithm, view.partition)
    return _deciding_at(found, settings(view).decision)


def predictions(view: View) -> Predictions:
    """Without ground truth, a predictor that was added to the study makes the decisions."""
    if has_truth(view):
        return evaluated(view).predictions
    return _predict(view.study, settings(view), view.algorithm, view.partition, view.handle.predictor)
