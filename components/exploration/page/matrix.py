"""The matrix as a picture. Dragging over it asks the server for that window in more detail."""

import re

from dash import ClientsideFunction, Dash, Input, html

from ....analysis.exploration.heat_map import heat_map
from ....analysis.exploration.settings import DistributionsSettings
from ... import controls
from ...cards import Card, Detail, Part
from ...exhibit import exhibits
from ...view import SHOWN, View
from ...widgets import caption, section

ORDERS = {"subject": "By subject", "file": "As in the file"}


def content(view: View) -> list[Part]:
    scope = view.checked(DistributionsSettings)
    partitions = {scores.partition: scores for scores in view.study.first(scope.algorithm, scope.partition)[1]}
    ends = re.fullmatch(r"(\d{1,12})-(\d{1,12}),(\d{1,12})-(\d{1,12})", str(view.address.get(f"{SHOWN}window")))
    rows, columns = ((int(ends[1]), int(ends[2])), (int(ends[3]), int(ends[4]))) if ends else (None, None)
    scores, order = partitions[view.shown("partition", list(partitions))], view.shown("order", list(ORDERS))
    tiles = view.recall(heat_map, view.study, scores, rows, columns, order == "subject")
    is_zoomed = any(len(side.samples) < side.size for side in (tiles.probes, tiles.gallery))
    back = html.Button("Show the whole matrix", className="zoom-out") if is_zoomed else None
    picture = Card(exhibits(tiles)[0], back, caption("Drag over an area to zoom in."), graph_id="matrix")
    choices = (
        controls.shown(view, "partition", {name: name for name in partitions}),
        controls.shown(view, "order", ORDERS),
    )
    return [section("Every probe against the gallery", *choices), Detail([picture])]


def register(app: Dash) -> None:
    app.clientside_callback(
        ClientsideFunction("address", "zoom"), Input("matrix", "relayoutData"), prevent_initial_call=True
    )
