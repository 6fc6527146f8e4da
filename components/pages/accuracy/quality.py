"""Whether a quality measure predicts failure."""

from typing import Any

from ....analysis.quality import Discards, error_against_discard, quality_columns
from ....server.memory import remembered
from ... import controls
from ...findings import groups as findings
from ...view import View
from ...widgets import caption, empty_state, figure_card, folded, table_card
from ..page import Page
from . import request

_discards = remembered(error_against_discard)

CURVE_EXPLAINED = (
    "Mated pairs are discarded from the lowest quality up, a pair being as good as its worse sample. "
    "The threshold stays "
    "where it is. A useless measure follows the random line, and a perfect one the ideal."
)
GAIN_EXPLAINED = (
    "The gain is how much of the way from random (0%) to ideal (100%) a curve gets, while up to 20% are discarded."
)


def discards(view: View) -> Discards:
    names = tuple(filter(None, [view.settings.get("measure")]))
    about = (request.targets(view), request.resampling(view), view.algorithm, request.scope(view)[1])
    return _discards(view.study, names, view.settings.get("better") == "lower", *about)


def content(view: View) -> list[Any]:
    if not quality_columns(view.study):
        message = "Add a table with a number for each sample, such as a quality score, sharpness or duration."
        return [empty_state("This study has no numeric covariate", message, "Add covariates", view.link("files"))]
    found = discards(view)
    return [
        figure_card(
            found, findings.of_discards(found), view.table_link("discard"), caption(CURVE_EXPLAINED), name="discard"
        ),
        table_card(
            "Which measures predict failure",
            found.table,
            "",
            view.table_link("quality"),
            f"{GAIN_EXPLAINED} {request.intervals_explained(view)}",
            found.notes,
        ),
    ]


def panel(view: View) -> list[Any]:
    names = {controls.EVERY: "Every number"} | {name: name for name in quality_columns(view.study)}
    return [
        controls.choice(view, "measure", "Quality measure", names, searchable=True),
        controls.choice(view, "better", "Better quality is", {"higher": "Higher", "lower": "Lower"}),
        *request.threshold_controls(view),
        folded("Advanced", *request.advanced_controls(view)),
    ]


TAB = Page(
    "Quality",
    content,
    panel,
    {"discard": lambda view: discards(view).curves, "quality": lambda view: discards(view).table},
)
