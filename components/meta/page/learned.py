"""The learned predictor: how far to rely on it, saving it, and using a saved one."""

import base64
import time
from typing import Any

import dash_mantine_components as dmc
from dash import ALL, Dash, Input, Output, State, ctx, dcc, html, no_update

from ....analysis.errors import InputError
from ....analysis.meta.learned import Predictor, as_percent
from ....analysis.meta.predictions import predict
from ....analysis.meta.reliability import reliability
from ....analysis.meta.settings import MetaSettings, PredictSettings
from ....analysis.meta.suitability import Unlike
from ....analysis.meta.trade_offs import too_few_to_learn
from ....analysis.wording import listed
from ....server.uploads import CHUNK_BYTES
from ...cards import Card, Part
from ...exhibit import exhibits
from ...view import View
from ...widgets import caption, card, empty_state, problem
from .probes import has_truth


def content(view: View) -> list[Part]:
    return [*(_learned_here(view) if has_truth(view) else []), *_saved(view)]


def _learned_here(view: View) -> list[Part]:
    evaluated = view.result("meta")
    (trade_off,) = evaluated.algorithms
    if (predictor := trade_off.predictor) is None:
        return [empty_state("Too little to learn from", too_few_to_learn(trade_off.name))]
    finding = (
        "Save it for scorelens.load_predictor, or upload new scores as a study and add the file on this tab there. "
        "The file has the gallery's ids."
    )
    buttons = [dmc.Button("Save this predictor", id={"save-predictor": "this"}, size="xs")]
    if predictor.others:
        finding += (
            f" That study must also have the scores of {listed(predictor.others)}. If it will not, save the predictor "
            f"that sees {predictor.algorithm} alone."
        )
        label = f"Save one for {predictor.algorithm} alone"
        buttons.append(dmc.Button(label, id={"save-predictor": "alone"}, size="xs", variant="default"))
    share = dmc.TextInput(
        id="predictor-share",
        label="What share of its searches will have no mate?",
        description="Those of people who are not enrolled. It is learned, and any promise is made, for this share.",
        value=_share_shown(predictor),
        size="xs",
    )
    asked = html.Div([share, dmc.Group(buttons), dcc.Download(id="predictor-file")], className="asked")
    outcome = html.Div(id="predictor-saved", role="status")
    offer = card("Use it on searches without ground truth", asked, outcome, finding=finding, name="offer")
    *_, rules, features = exhibits(evaluated)
    to_check, referral, calibration = exhibits(view.recall(reliability, evaluated))
    hint = caption("To promise an error rate, click the plot at that height.")
    return [rules, Card(referral, below=hint), calibration, offer, features, to_check]


def _share_shown(predictor: Predictor) -> str:
    return as_percent(predictor.non_mated_share or 0)


def _to_save(view: View, share: str, is_alone: bool) -> Predictor:
    """The predictor on the page, unless it is to be learned for another share or from one algorithm alone."""
    changes: dict[str, Any] = {"alone": True} if is_alone else {}
    if share != _share_shown(view.result("meta").predictor):
        changes["non_mated_share"] = MetaSettings.of(non_mated_share=share).non_mated_share
    predictor: Predictor = view.result("meta", **(changes | {"bootstrap": 0} if changes else {})).predictor
    return predictor


def _saved(view: View) -> list[Part]:
    """The card on which a saved predictor is added and removed, and that predictor's decisions."""
    is_locked = not view.handle.may("edit")
    look = {"size": "xs", "disabled": is_locked}
    label = "Replace the predictor" if view.handle.predictor else "Add a saved predictor"
    upload: dict[str, Any] = {"id": "predictor-upload", "accept": ".json", "max_size": CHUNK_BYTES}
    actions, decisions, fault = [dcc.Upload(dmc.Button(label, **look), disabled=is_locked, **upload)], [], None
    if predictor := view.handle.predictor:
        finding = f"This study has a saved predictor, {predictor}."
        actions.append(dmc.Button("Remove the predictor", id="remove-predictor", variant="default", **look))
        try:
            decisions = exhibits(view.result("predict"))
        except InputError as error:
            fault = _refusal(view, predictor, error)
    elif has_truth(view):
        finding = "A predictor that was saved from another study can decide on these searches too."
    else:
        finding = "This study has no ground truth to learn from. Add a predictor that was saved from one that has."
    problems = html.Div(fault, id="predictor-problem", className="stack")
    return [card("A saved predictor", problems, finding=finding, actions=actions, name="offer saved"), *decisions]


def _refusal(view: View, predictor: Predictor, error: InputError) -> list[Any]:
    """Why the predictor cannot be used, with a button for each way in which it still could."""
    algorithms, buttons = view.study.algorithms, []
    for place, name in enumerate(algorithms):
        if isinstance(error, Unlike) and name == error.algorithm:
            buttons.append((f"Use it on {name} all the same", place, True))
        elif predictor.algorithm not in algorithms and name not in predictor.others and len(algorithms) > 1:
            buttons.append((f"It is for {name}", place, False))
    choices = [
        dmc.Button(label, id={"apply-predictor": place, "forced": forced}, size="xs", variant="default")
        for label, place, forced in buttons
    ]
    held = dcc.Store(id="refused-predictor", data=predictor.to_json())
    return [problem(error.reasons if isinstance(error, Unlike) else error), dmc.Group(choices), held]


def _add(view: View, predictor: Predictor) -> tuple[Any, Any]:
    """Make it the study's predictor if it can decide, and give what to refresh or why it cannot."""
    view.handle.require("edit")
    try:
        view.recall(predict, view.study, PredictSettings.of(predictor=predictor))
    except InputError as error:
        return no_update, _refusal(view, predictor, error)
    view.handle.set_predictor(predictor)
    return time.time(), None


def register(app: Dash) -> None:
    address, refresh = State("address", "data"), Output("refresh", "data", allow_duplicate=True)
    outcome = (refresh, Output("predictor-problem", "children", allow_duplicate=True))

    saved = (
        Output("predictor-file", "data"),
        Output("predictor-saved", "children"),
        Output("predictor-share", "error"),
    )
    asked = (Input({"save-predictor": ALL}, "n_clicks"), State("predictor-share", "value"))

    @app.callback(*saved, *asked, address, prevent_initial_call=True)
    def save(clicks: list[int | None], share: str | None, address: str) -> tuple[Any, Any, Any]:
        if not any(clicks):
            return no_update, no_update, no_update
        try:
            predictor = _to_save(View.at(address), share or "", ctx.triggered_id["save-predictor"] == "alone")
        except InputError as error:
            return no_update, None, str(error)
        file = {"content": predictor.to_json(), "filename": predictor.file_name}
        return file, caption(" ".join([f"Saved as {predictor.file_name}.", *predictor.terms])), None

    upload = (Input("predictor-upload", "contents"), State("predictor-upload", "filename"))

    @app.callback(*outcome, *upload, address, prevent_initial_call=True)
    def add(contents: str | None, name: str, address: str) -> tuple[Any, Any]:
        if not contents:
            return no_update, no_update
        try:
            predictor = Predictor.from_json(base64.b64decode(contents.partition(",")[2]), name)
        except InputError as error:
            return no_update, problem(error)
        return _add(View.at(address), predictor.changed(applied_to="", forced=False))

    choice = (
        Input({"apply-predictor": ALL, "forced": ALL}, "n_clicks"),
        State("refused-predictor", "data", allow_optional=True),
    )

    @app.callback(*outcome, *choice, address, prevent_initial_call=True)
    def overrule(clicks: list[int | None], held: str, address: str) -> tuple[Any, Any]:
        if not any(clicks):
            return no_update, no_update
        view, predictor = View.at(address), Predictor.from_json(held.encode(), "The file")
        algorithm = dict(enumerate(view.study.algorithms)).get(ctx.triggered_id["apply-predictor"], "")
        return _add(view, predictor.changed(applied_to=algorithm, forced=ctx.triggered_id["forced"] is True))

    @app.callback(refresh, Input("remove-predictor", "n_clicks"), address, prevent_initial_call=True)
    def remove(clicks: int | None, address: str) -> Any:
        if not clicks:
            return no_update
        View.at(address).handle.remove_predictor()
        return time.time()
