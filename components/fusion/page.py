"""All algorithms on one plot, and their fusion."""

from typing import Any

import dash_mantine_components as dmc
from dash import Dash, Input, Output, State, no_update

from ...analysis.fusion.settings import Fusing, FusionSettings
from ...analysis.meta.settings import TailSettings
from .. import controls
from ..cards import Card, Part
from ..exhibit import exhibits
from ..page import Page
from ..view import View
from ..widgets import caption, card, empty_state


def _has_truth(view: View) -> bool:
    return any(scores.has_mate.any() for scores in view.study.scores)


def content(view: View) -> list[Part]:
    if len(view.study.algorithms) - len(view.study.fusions) < 2:
        message = "Add a second algorithm's scores for the same probes."
        return [empty_state("Nothing to fuse yet", message, "Add scores", view.link("files"))]
    add = dmc.Button("Add it to the study", id="add-fusion", disabled=not view.handle.may("edit"), size="xs")
    if not _has_truth(view):
        finding = "Without ground truth the algorithms weigh equally."
        return [card("The fused algorithm", finding=finding, actions=[add], name="fusion offer")]
    (fusion,) = exhibits(view.result("fusion"))
    onward = caption("Once it is added, Compare sets its error rates beside the others' too.")
    return [Card(fusion, below=onward, actions=[add]), *exhibits(view.result("meta", algorithm=None))]


def register(app: Dash) -> None:
    @app.callback(
        Output("url", "href", allow_duplicate=True),
        Input("add-fusion", "n_clicks"),
        State("address", "data"),
        running=[(Output("add-fusion", "loading"), True, False)],
        prevent_initial_call=True,
    )
    def add(clicks: int | None, address: str) -> Any:
        if not clicks:
            return no_update
        view = View.at(address)
        view.handle.set_fusion(spec := view.checked(FusionSettings).spec)
        return view.saving(algorithm=spec.algorithm, failures_tab="trade-off")


def panel(view: View) -> list[Any]:
    return controls.panel(view, FusionSettings, TailSettings) if _has_truth(view) else controls.panel(view, Fusing)


TABS = {"algorithms": Page("Algorithms and fusion", content, panel, register)}
