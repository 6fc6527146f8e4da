"""The predictions that an address asks for."""

from ....analysis.defaults import DEFAULT_DECISION
from ....analysis.meta.evaluation import Evaluation, meta
from ....analysis.meta.predictions import Predictions, predict
from ....analysis.meta.settings import TailSettings
from ....analysis.meta.trade_offs import MetaRecognition
from ....server.memory import remembered
from ...view import View

REPLICATES = 500

_meta = remembered(meta)
_predict = remembered(predict)


def settings(view: View) -> TailSettings:
    return TailSettings(
        tail=view.number("tail", 0) if "tail" in view.settings else None,
        distribution=view.settings.get("distribution", "weibull"),
        rank=view.number("rank", 1),
        decision=view.number("decision", DEFAULT_DECISION),
        bound=view.number("bound", 0.0) if "bound" in view.settings else None,
    )


def partition(view: View) -> str | None:
    return view.settings.get("partition")


def has_truth(view: View) -> bool:
    return any(scores.has_mate.any() for scores in view.study.select(view.algorithm, partition(view))[view.algorithm])


def evaluated(view: View, every_algorithm: bool = False) -> MetaRecognition:
    options = {name: view.settings.get(name) == "yes" for name in ("cohorts", "alone")}
    evaluation = Evaluation(0 if every_algorithm else REPLICATES, 0, **options)
    return _meta(view.study, settings(view), evaluation, None if every_algorithm else view.algorithm, partition(view))


def predictions(view: View) -> Predictions:
    """Without ground truth, a predictor that was added to the study makes the decisions."""
    if has_truth(view):
        return evaluated(view).predictions
    return _predict(view.study, settings(view), view.algorithm, partition(view), view.handle.predictor)
