"""The learned predictor: how far to rely on it, saving it, and using a saved one."""

import base64
import time
from typing import Any

import dash_mantine_components as dmc
from dash import Dash, Input, Output, State, dcc, html, no_update

from ....analysis.errors import InputError
from ....analysis.meta.learned import MAX_FILE_BYTES, MIN_EXAMPLES, Predictor
from ....analysis.meta.reliability import reliability
from ...cards import Part
from ...exhibit import exhibits
from ...view import View
from ...widgets import card, empty_state, notes, problem
from .probes import has_truth


def content(view: View) -> list[Part]:
    if not has_truth(view):
        return [_apply_card(view)]
    evaluated = view.result("meta")
    if evaluated.algorithms[0].predictor is None:
        needs = f"It takes at least {MIN_EXAMPLES} right and {MIN_EXAMPLES} wrong top matches, of several subjects."
        return [empty_state("Too little to learn from", needs)]
    offer = card(
        "Use it on searches without ground truth",
        notes(evaluated.notes),
        dcc.Download(id="predictor-file"),
        finding="Save it, upload the new scores as a study, and add the file on this tab there.",
        actions=[dmc.Button("Save this predictor", id="save-predictor", size="xs")],
        name="offer",
    )
    return [*exhibits(view.recall(reliability, evaluated)), offer]


def _apply_card(view: View) -> Any:
    current = view.handle.predictor
    finding = (
        f"The predictor that was learned on {current.algorithm} makes this study's decisions. "
        "They are listed under Which to distrust."
        if current
        else "This study has no ground truth to learn from. Add a predictor that was saved from one that has."
    )
    button = dmc.Button("Replace the predictor" if current else "Add a saved predictor", size="xs")
    upload = dcc.Upload(button, id="predictor-upload", accept=".json", max_size=MAX_FILE_BYTES)
    return card(
        "A learned predictor", html.Div(id="predictor-problem"), finding=finding, actions=[upload], name="offer"
    )


def register(app: Dash) -> None:
    address = State("address", "data")

    @app.callback(
        Output("predictor-file", "data"), Input("save-predictor", "n_clicks"), address, prevent_initial_call=True
    )
    def save(clicks: int | None, address: str) -> Any:
        if not clicks:
            return no_update
        return {"content": View.at(address).result("meta").predictor.to_json(), "filename": "predictor.json"}

    @app.callback(
        Output("refresh", "data", allow_duplicate=True),
        Output("predictor-problem", "children"),
        Input("predictor-upload", "contents"),
        State("predictor-upload", "filename"),
        address,
        prevent_initial_call=True,
    )
    def add(contents: str | None, name: str, address: str) -> tuple[Any, Any]:
        if not contents:
            return no_update, no_update
        view = View.at(address)
        try:
            predictor = Predictor.from_json(base64.b64decode(contents.partition(",")[2]), name)
            view.result("predict", predictor=predictor)
            view.handle.set_predictor(predictor)
        except InputError as error:
            return no_update, problem(error)
        return time.time(), None
