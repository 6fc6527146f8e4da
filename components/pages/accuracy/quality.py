"""Whether a quality measure predicts failure."""

from typing import Any

from ....analysis.quality import Discards, error_against_discard, quality_columns
from ....server.memory import remembered
from ... import controls
from ...findings import groups as findings
from ...view import EVERY, View
from ...widgets import caption, empty_state, figure_card, folded, table_card
from .. import thresholds
from ..page import Page

_discards = remembered(error_against_discard)

CURVE_EXPLAINED = (
    "Mated pairs are discarded from the lowest quality up, a pair being as good as its worse sample. "
    "The threshold stays where it is. A useless measure follows the random line, and a perfect one the ideal."
)
GAIN_EXPLAINED = (
    "The gain is how much of the way from random (0%) to ideal (100%) a curve gets, while up to 20% are discarded."
)


def discards(view: View) -> Discards:
    names = tuple(filter(None, [view.settings.get("quality")]))
    about = (thresholds.targets(view), thresholds.resampling(view), view.algorithm, view.partition)
    return _discards(view.study, names, view.settings.get("lower_is_better") == "yes", *about)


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
            f"{GAIN_EXPLAINED} {thresholds.intervals_explained(view)}",
            found.notes,
        ),
    ]


def panel(view: View) -> list[Any]:
    names = {EVERY: "Every number"} | {name: name for name in quality_columns(view.study)}
    return [
        controls.choice(view, "quality", "Quality measure", names, searchable=True),
        controls.choice(view, "lower_is_better", "Better quality is", {"no": "Higher", "yes": "Lower"}),
        *thresholds.threshold_controls(view),
        folded("Advanced", *thresholds.advanced_controls(view)),
    ]


TAB = Page(
    "Quality",
    content,
    panel,
    {"discard": lambda view: discards(view).curves, "quality": lambda view: discards(view).table},
)
