"""All algorithms on one plot, and their fusion."""

from typing import Any

import dash_mantine_components as dmc
from dash import Dash, Input, Output, State, html, no_update

from ....analysis.fusion.fuse import Fusion, compare_fusion
from ....analysis.fusion.rules import RULES
from ....analysis.fusion.spec import AUTO, FusionSpec
from ....server.memory import remembered
from ... import controls
from ...findings import failures as findings
from ...view import View
from ...widgets import caption, card, csv_link, detail, empty_state, figure_card, notes, section, table, table_card
from ..page import Page
from . import request

RULE_NAMES = {AUTO: "Automatic"} | {name: rule.title for name, rule in RULES.items()}
OUTCOMES_EXPLAINED = (
    "A true accept is a right match that is trusted, and a miss one that is doubted. "
    "A tie with the mate counts as wrong."
)

_compare = remembered(compare_fusion)


def content(view: View) -> list[Any]:
    cards: list[Any] = []
    if len(view.study.algorithms) - len(view.study.fusions) > 1:
        cards += [section("Fusion", controls.shown(view, "rule", RULE_NAMES)), detail(_fusion_card(view))]
    else:
        cards.append(
            empty_state(
                "Nothing to fuse yet",
                "Add a second algorithm's scores for the same probes.",
                "Add scores",
                view.link("files"),
            )
        )
    if request.has_truth(view):
        found = request.evaluated(view, every_algorithm=True)
        cards += [
            figure_card(
                found,
                findings.of_algorithms(found),
                view.table_link("all-mret"),
                caption("Click a name in the legend to show its curve."),
                name="all-mret",
            ),
            table_card("Right and wrong searches", found.outcomes, "", view.table_link("outcomes"), OUTCOMES_EXPLAINED),
        ]
    return cards


def _spec(view: View) -> FusionSpec:
    return FusionSpec(rule=view.shown("rule", list(RULE_NAMES)), tail=request.settings(view).tail)


def _fusion(view: View) -> Fusion:
    return _compare(view.study, _spec(view), view.partition)


def _fusion_card(view: View) -> Any:
    add = dmc.Button("Add it to the study", id="add-fusion", disabled=not view.handle.may("edit"), size="xs")
    if not request.has_truth(view):
        return card(
            "The fused algorithm",
            finding="Without ground truth the algorithms weigh equally.",
            actions=[add],
            name="fusion offer",
        )
    found = _fusion(view)
    actions = [csv_link(view.table_link("fusion")), add]
    return card(
        "The fusion beside its inputs",
        table(found.table),
        caption("Once it is added, Compare says whether its gain is more than chance."),
        html.Div(notes(found.notes)),
        finding=findings.of_fusion(found),
        actions=actions,
        name="fusion offer",
    )


def register(app: Dash) -> None:
    @app.callback(
        Output("url", "href", allow_duplicate=True),
        Input("add-fusion", "n_clicks"),
        [State("url", part) for part in ("pathname", "search")],
        running=[(Output("add-fusion", "loading"), True, False)],
        prevent_initial_call=True,
    )
    def add(clicks: int | None, path: str, query: str | None) -> Any:
        if not clicks:
            return no_update
        view = View.at(path + (query or ""))
        view.handle.set_fusion(_spec(view))
        return view.link(view.page, algorithm=_spec(view).algorithm, failures_tab="trade-off")


TAB = Page(
    "Algorithms and fusion",
    content,
    tables={
        "all-mret": lambda view: request.evaluated(view, every_algorithm=True).curves,
        "outcomes": lambda view: request.evaluated(view, every_algorithm=True).outcomes,
        "fusion": lambda view: _fusion(view).table,
    },
    register=register,
    detail=_fusion_card,
)
