"""The matrix as a picture. Dragging over it asks the server for that window in more detail."""

import re
from typing import Any

from dash import ClientsideFunction, Dash, Input, html

from ....analysis.exploration.heat_map import HeatMap, heat_map
from ....server.memory import remembered
from ... import controls
from ...findings import data as findings
from ...view import SHOWN, View
from ...widgets import caption, detail, figure_card, section
from ..page import Page

_heat_map = remembered(heat_map)

ORDERS = {"subject": "By subject", "file": "As in the file"}
EXPLAINED = (
    "Drag over an area to zoom in. A blank tile has no score: its comparisons failed, were not made, or are of a "
    "sample with itself."
)


def _window(view: View) -> HeatMap:
    partitions = {scores.partition: scores for scores in view.study.select(view.algorithm)[view.algorithm]}
    ends = re.fullmatch(r"(\d{1,12})-(\d{1,12}),(\d{1,12})-(\d{1,12})", view.settings.get(f"{SHOWN}window", ""))
    rows, columns = ((int(ends[1]), int(ends[2])), (int(ends[3]), int(ends[4]))) if ends else (None, None)
    scores = partitions[view.shown("partition", list(partitions))]
    return _heat_map(view.study, scores, rows, columns, view.shown("order", list(ORDERS)) == "subject")


def picture(view: View) -> Any:
    found = _window(view)
    is_zoomed = any(len(side.samples) < side.size for side in (found.probes, found.gallery))
    back = html.Button("Show the whole matrix", className="zoom-out") if is_zoomed else None
    return figure_card(
        found,
        findings.of_heat_map(found),
        view.table_link("matrix"),
        caption(EXPLAINED),
        above=back,
        name="matrix",
        graph_id="matrix",
    )


def content(view: View) -> list[Any]:
    partitions = {scores.partition: scores.partition for scores in view.study.select(view.algorithm)[view.algorithm]}
    choices = (controls.shown(view, "partition", partitions), controls.shown(view, "order", ORDERS))
    return [section("Every probe against the gallery", *choices), detail(picture(view))]


def register(app: Dash) -> None:
    app.clientside_callback(
        ClientsideFunction("address", "zoom"), Input("matrix", "relayoutData"), prevent_initial_call=True
    )


TAB = Page("Matrix", content, tables={"matrix": lambda view: _window(view).table}, register=register, detail=picture)
