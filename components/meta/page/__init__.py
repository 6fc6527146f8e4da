"""Which single results to distrust."""

from typing import Any

from ....analysis.declaring import AnalysisSettings
from ....analysis.meta.settings import GoodnessOfFitSettings, MetaSettings, TailFitSettings, TailSweepSettings
from ....analysis.shared_settings import InPartition
from ... import controls
from ...cards import Card, Detail, Part
from ...exhibit import exhibits
from ...page import Page
from ...view import View
from ...widgets import caption
from . import learned, probes

# The settings that the learned predictor and its intervals depend on.
LEARNED_WITH = MetaSettings.model_fields.keys() - {"distribution", "decision", "bound", "cohorts"}


def _has_searches(view: View) -> bool:
    return any(scores.is_search for scores in view.study.scores)


def _controls(view: View, *kinds: type[AnalysisSettings]) -> list[Any] | None:
    return controls.panel(view, *kinds) if _has_searches(view) else None


def _panel(view: View) -> list[Any] | None:
    """The controls that change what is shown. A saved predictor has its own algorithm and tail, and leaves few."""
    if probes.has_truth(view):
        return _controls(view, MetaSettings)
    return _controls(view, InPartition if view.handle.predictor else TailFitSettings)


def _tails_panel(view: View) -> list[Any] | None:
    if probes.has_truth(view):
        return _controls(view, GoodnessOfFitSettings, TailSweepSettings)
    return _controls(view, GoodnessOfFitSettings)


def _learned_panel(view: View) -> list[Any] | None:
    if not probes.has_truth(view):
        return _controls(view, InPartition)
    groups = {
        place: [control for control in group if control is not None and control.id["field"] in LEARNED_WITH]
        for place, group in controls.grouped(view, MetaSettings).items()
    }
    return controls.laid_out(view, groups) if _has_searches(view) else None


def _trade_off(view: View) -> list[Part]:
    if probes.has_truth(view):
        evaluated = view.result("meta")
        curves, best, decision, rules, *_ = exhibits(evaluated)
        hint = caption("To move δ, click a point of the chosen distribution's curve above.")
        predictions, parts = evaluated.predictions, [curves, best, Card(decision, below=hint), rules]
    else:  # a predictor that was added to the study then makes the decisions
        predictions = view.result("predict")
        unchecked = caption("No probe has a known mate, so the predictions cannot be checked against the truth.")
        parts = [Card(exhibits(predictions)[0], below=unchecked)]
    return [*parts, probes.grid(view, predictions), Detail(exhibits(probes.fits(view, predictions)), is_narrow=True)]


def _tails(view: View) -> list[Part]:
    names = ["tail_sweep", "goodness_of_fit"] if probes.has_truth(view) else ["goodness_of_fit"]
    return [exhibit for name in names for exhibit in exhibits(view.result(name))]


TABS = {
    "trade-off": Page("Which to distrust", _trade_off, _panel, probes.register),
    "tails": Page("Tail size and fit", _tails, _tails_panel),
    "learned": Page("Learned predictor", learned.content, _learned_panel, learned.register),
}
