"""The learned predictor: how far to rely on it, saving it, and using a saved one."""

import base64
import time
from typing import Any

import dash_mantine_components as dmc
from dash import Dash, Input, Output, State, dcc, html, no_update

from ....analysis.errors import InputError
from ....analysis.meta.learned import MAX_FILE_BYTES, MIN_EXAMPLES, Predictor
from ....analysis.meta.predictions import predict
from ....analysis.meta.reliability import Reliability, reliability
from ....server.memory import remembered
from ...findings import failures as findings
from ...view import View
from ...widgets import beside, caption, card, empty_state, figure_card, notes, problem, table_card
from ..page import Page
from . import request

_assessed = remembered(reliability)

CROSS_VALIDATED = "Every probability comes from a model that never saw the probe's subject."


def _reliability(view: View) -> Reliability:
    return _assessed(request.evaluated(view))


def content(view: View) -> list[Any]:
    if not request.has_truth(view):
        return [_apply_card(view)]
    if request.evaluated(view).algorithms[0].predictor is None:
        needs = f"It takes at least {MIN_EXAMPLES} right and {MIN_EXAMPLES} wrong top matches, of several subjects."
        return [empty_state("Too little to learn from", needs)]
    found, rank = _reliability(view), request.settings(view).rank
    save = dmc.Button("Save this predictor", id="save-predictor", size="xs")
    return [
        table_card(
            "Searches that a person should check",
            found.doubtful,
            findings.of_doubtful(found),
            view.table_link("to-check"),
            CROSS_VALIDATED + f" A search counts as right if its mate is within rank {rank}." * (rank > 1),
            name="to-check",
        ),
        beside(
            figure_card(
                found,
                findings.of_referral(found),
                view.table_link("referral"),
                name="referral",
                referral=True,
            ),
            figure_card(
                found,
                findings.of_reliability(found),
                view.table_link("reliability"),
                caption("On the diagonal, a probability means what it says. The bars are 95% intervals."),
                name="reliability",
            ),
        ),
        card(
            "Use it on searches without ground truth",
            notes(request.evaluated(view).notes),
            dcc.Download(id="predictor-file"),
            finding="Save it, upload the new scores as a study, and add the file on this tab there.",
            actions=[save],
            name="offer",
        ),
    ]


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
        return (
            {"content": request.evaluated(View.at(address)).predictor.to_json(), "filename": "predictor.json"}
            if clicks
            else no_update
        )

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
            predict(view.study, request.settings(view), view.algorithm, predictor=predictor)
            view.handle.set_predictor(predictor)
        except InputError as error:
            return no_update, problem(error)
        return time.time(), None


TAB = Page(
    "Learned predictor",
    content,
    tables={
        "to-check": lambda view: _reliability(view).doubtful,
        "referral": lambda view: _reliability(view).referral,
        "reliability": lambda view: _reliability(view).bins,
    },
    register=register,
)
