"""Which single results to distrust."""

from dataclasses import replace
from typing import Any

from ....analysis.defaults import DEFAULT_DECISION
from ....analysis.errors import InputError
from ....analysis.meta.settings import DISTRIBUTIONS
from ....analysis.meta.tails import MIN_TAIL
from ....analysis.searches.searchable import searchable
from ... import controls
from ...view import View
from ...widgets import empty_state, folded
from ...wording import PREDICTORS
from ..page import Tabs
from . import algorithms, learned, tails, trade_off

TABS = Tabs(
    "failures_tab",
    {"trade-off": trade_off.TAB, "tails": tails.TAB, "learned": learned.TAB, "algorithms": algorithms.TAB},
)


def panel(view: View) -> list[Any] | None:
    if not any(scores.is_search for scores in view.study.scores):
        return None
    tail_hint = "How many of each search's best candidates are fitted. By default 15% of them, from 5 to 200"
    decision_hint = "Success is predicted above it. Click the curve to set it. The default is the paper's δ = 1 − 10⁻⁸"
    return [
        controls.one_of(view, "algorithm", view.study.algorithms),
        controls.one_of(view, "partition", view.study.partitions, "All partitions"),
        controls.choice(view, "distribution", "Distribution", {name: PREDICTORS[name] for name in DISTRIBUTIONS}),
        controls.whole_number(
            view, "tail", "Tail size", None, min=MIN_TAIL, placeholder="Automatic", description=tail_hint
        ),
        controls.number(
            view, "decision", "Decision point (log H)", placeholder=f"{DEFAULT_DECISION:.2f}", description=decision_hint
        ),
        folded(
            "Advanced",
            controls.whole_number(view, "rank", "A search succeeds within rank", 1, min=1),
            controls.number(view, "bound", "Bound of the reversed Weibull", placeholder="Automatic"),
            controls.choice(
                view, "cohorts", "T-norm against", {"no": "All other candidates", "yes": "Ten random cohorts"}
            ),
            controls.choice(
                view,
                "alone",
                "The learned predictor sees",
                {"no": "The other algorithms too", "yes": "This algorithm alone"},
            ),
        ),
    ]


def content(view: View) -> list[Any]:
    try:
        searchable(view.study, view.algorithm, None)
    except InputError as reason:
        return [empty_state("Failures cannot be predicted here", str(reason))]
    return TABS.content(view)


PAGE = replace(TABS.page("Failure prediction", panel), content=content)
