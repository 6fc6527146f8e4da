"""The tail's size, and how well the distributions fit it."""

from typing import Any

from ....analysis.meta.tail_checks import GoodnessOfFit, TailSweep, goodness_of_fit, sweep
from ....server.memory import remembered
from ...findings import failures as findings
from ...view import View
from ...widgets import beside, caption, figure_card
from ..page import Page
from . import request

SWEEP_EXPLAINED = "The lowest point flatters itself, since it was picked on these same searches."
FIT_EXPLAINED = (
    "The median over all probes of the fitted share below each quantile of the tail. "
    "A perfect fit lies on the diagonal."
)

_sweep_of = remembered(sweep)
_fit_of = remembered(goodness_of_fit)


def _sweep(view: View) -> TailSweep:
    return _sweep_of(view.study, request.fit_settings(view), 0, view.algorithm, view.partition)


def _fit(view: View) -> GoodnessOfFit:
    return _fit_of(view.study, request.fit_settings(view), view.algorithm, view.partition)


def content(view: View) -> list[Any]:
    cards = [
        figure_card(
            _fit(view),
            findings.of_goodness(_fit(view)),
            view.table_link("goodness-of-fit"),
            caption(FIT_EXPLAINED),
            name="goodness",
        )
    ]
    if request.has_truth(view):
        cards.insert(
            0,
            figure_card(
                _sweep(view),
                findings.of_sweep(_sweep(view)),
                view.table_link("sweep"),
                caption(SWEEP_EXPLAINED),
                name="sweep",
            ),
        )
    return [beside(*cards)]


TAB = Page(
    "Tail size and fit",
    content,
    tables={"sweep": lambda view: _sweep(view).table, "goodness-of-fit": lambda view: _fit(view).table},
)
