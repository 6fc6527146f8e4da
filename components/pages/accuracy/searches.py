"""Ranks and open-set error rates of one-to-many search."""

from typing import Any

from ....analysis.errors import InputError
from ....analysis.searches.identification import TIES, Identification, identify
from ....analysis.searches.open_set import OpenSetTargets
from ....server.memory import remembered
from ... import controls
from ...findings import accuracy as findings
from ...view import View
from ...widgets import beside, caption, empty_state, figure_card, folded, table_card
from .. import thresholds
from ..page import Page

_identify = remembered(identify)

FPIR_CHOICES, DEFAULT_FPIR = (0.3, 0.1, 0.03, 0.01, 0.001), 0.1
OPEN_SET_EXPLAINED = (
    "FPIR is the share of searches with no mate that return any candidate above the threshold. FNIR is the share of "
    "searches with a mate that do not return it above the threshold and within the rank."
)


def identification(view: View) -> Identification:
    targets = OpenSetTargets(
        (view.number("fpir", DEFAULT_FPIR),), (), view.number("within", 1), view.settings.get("strangers") == "all"
    )
    return _identify(
        view.study,
        view.settings.get("ties", TIES[0]),
        view.choice("algorithm"),
        view.partition,
        targets,
        thresholds.resampling(view),
    )


def content(view: View) -> list[Any]:
    try:
        found = identification(view)
    except InputError as reason:
        return [empty_state("No ranks to show", str(reason))]
    cmc = figure_card(found, findings.of_identification(found), view.table_link("cmc"), name="cmc")
    ranks = table_card(
        "Ranks",
        found.table,
        "",
        view.table_link("ranks"),
        thresholds.intervals_explained(view),
        [note for note in found.notes if "--without-mates" not in note],
        name="ranks",
    )
    if found.open_set.empty:
        missing = empty_state(
            "Every probe has a mate",
            "So these searches cannot show how often a stranger raises a false alarm. Searching each probe again with "
            "its mate taken out of the gallery can.",
            "Search without the mates",
            view.link("accuracy", strangers="all"),
        )
        return [beside(cmc, missing), ranks]
    curve = figure_card(
        found,
        findings.of_open_set(found),
        view.table_link("open-set-curve"),
        caption("Lower is better."),
        name="open-set",
        open_set=True,
    )
    return [
        beside(cmc, curve),
        ranks,
        table_card("Open set", found.open_set, "", view.table_link("open-set"), OPEN_SET_EXPLAINED),
    ]


def panel(view: View) -> list[Any]:
    alone = {"own": "Probes that have none", "all": "All probes, with mates taken out"}
    return [
        controls.target_rate(view, "fpir", "Target false positive rate (FPIR)", FPIR_CHOICES, DEFAULT_FPIR),
        controls.choice(view, "strangers", "Searches with no mate", alone),
        folded(
            "Advanced",
            controls.whole_number(view, "within", "The mate must be within rank", 1, min=1),
            controls.choice(
                view, "ties", "A tie with the mate counts", {rule: f"{rule} it".capitalize() for rule in TIES}
            ),
        ),
    ]


TAB = Page(
    "Searches",
    content,
    panel,
    {
        "cmc": lambda view: identification(view).curves,
        "ranks": lambda view: identification(view).table,
        "open-set": lambda view: identification(view).open_set,
        "open-set-curve": lambda view: identification(view).open_set_curves,
    },
)
