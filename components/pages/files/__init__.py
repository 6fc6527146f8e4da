"""Adding a study's files, saying how each is to be read, and seeing at once what that gives."""

import secrets
from typing import Any

import dash_mantine_components as dmc
from dash import ALL, Dash, Input, Output, State, ctx, dcc, html, no_update, set_props
from dash.exceptions import PreventUpdate

from ....analysis.errors import InputError
from ....analysis.exploration.inspection import inspect
from ....analysis.readers.folder import Folder
from ....analysis.readers.settling import settled
from ....analysis.readers.spec import StudySpec
from ....analysis.study.scores import no_mated_pairs
from ....analysis.study.study import Study
from ....analysis.wording import counted, listed
from ....server.open_study import OpenStudy
from ...tables import header
from ...view import View, local_path, page_path
from ...widgets import caption, card, icon, notes, problem, table
from ..page import Page
from . import adding, photographs
from .entered import additions, entries, role, with_fields
from .forms import forms, study_fields

FIELDS = {"file": ALL, "key": ALL}
PREVIEW_COLUMNS = ["algorithm", "partition", "probes", "gallery", "mated", "non_mated"]


def content(view: View) -> list[Any]:
    with view.handle.changing():
        spec, seen = view.handle.draft, dcc.Store(id="seen", data=[secrets.token_hex(8), view.handle.draft_version])
    files = html.Div(
        [
            adding.drop_zone(view.handle.entry.id),
            adding.folder_chooser(view.handle.entry.id),
            html.Div(photographs.card(view), id="photographs"),
            html.Div(forms(spec, view.handle.reader), id="file-forms", className="stack"),
        ],
        className="stack",
    )
    reading = html.Div([dmc.Loader(size="sm"), "Reading the files…"], className="working")
    summary = [
        card(
            "The study",
            html.Div(study_fields(spec), className="stack"),
            actions=[
                html.A(
                    "study.toml",
                    href=local_path(f"/api/studies/{view.handle.entry.id}/study.toml"),
                    download="",
                    title="Download these choices, for the commands",
                )
            ],
        ),
        card(
            "What was read",
            html.Div(id="publish-problem"),
            html.Div(reading, id="preview", className="stack"),
            actions=[
                dmc.Button(
                    "Save and open" if view.handle.is_ready else "Open the study",
                    id="publish",
                    rightSection=icon("arrow"),
                    disabled=True,
                )
            ],
            name="preview",
            drawn_words=" ".join(map(header, PREVIEW_COLUMNS)),
        ),
    ]
    return [html.Div([seen, files, html.Div(summary, className="stack summary")], className="wizard")]


def _preview(study: Study, remarks: list[str]) -> list[Any]:
    found = inspect(study)
    unmated = [no_mated_pairs(scores) for scores in study.scores if not scores.cells.mated]
    warnings = [*remarks, *(f"{message} As it is, only failure prediction is possible." for message in unmated[:1])]
    subjects = counted(found.subjects, "subject") if found.subjects else "The subjects are unknown"
    return [
        *(dmc.Alert(warning, color="yellow", icon=icon("alert")) for warning in warnings),
        table(found.scores[PREVIEW_COLUMNS]),
        caption(f"{subjects}. Covariates: {listed(found.covariates['name'], 40) or 'none'}."),
        notes(note for note in found.notes if note not in unmated),
    ]


def _as_entered(handle: OpenStudy, fields: list[dict[str, Any]], removed: set[str]) -> StudySpec:
    entered = {(field["id"]["file"], field["id"]["key"]): field.get("value") for field in fields}
    return with_fields(handle.draft, entered, removed, handle.reader)


def _shape(spec: StudySpec, folder: Folder) -> object:
    """What the forms must be drawn anew for."""
    files = entries(spec)
    return [
        (owner, role(file, folder), file.header, getattr(file, "holds", None)) for owner, file in files.items()
    ], list(additions(spec))


def _edit(handle: OpenStudy, fields: list[dict[str, Any]], removed: set[str]) -> tuple[list[Any], Study | None, Any]:
    """The preview, the study if it can be read, and the forms if they must be drawn anew."""
    before, reader = handle.draft, handle.reader
    entered = _as_entered(handle, fields, removed)
    handle.save_draft(entered)
    try:
        spec, study, remarks = settled(entered, handle.load)
        preview = _preview(study, remarks)
    except InputError as error:
        spec, study, preview = entered, None, [problem(str(error).replace(f"{handle.files}/", ""))]
    if entered.photographs and not entered.scores:
        preview = [caption("There are no scores yet. Match the photographs, or add scores from elsewhere.")]
    if before.photographs and not entered.photographs:
        set_props("photographs", {"children": None})
    if spec != entered:
        handle.save_draft(spec)
    is_same = spec.scores == entered.scores and _shape(spec, reader) == _shape(before, reader)
    return preview, study, no_update if is_same else forms(spec, reader)


def register(app: Dash) -> None:
    photographs.register(app)

    @app.callback(
        Output("preview", "children"),
        Output("publish", "disabled"),
        Output("file-forms", "children"),
        Output({"joined": ALL, "owner": ALL}, "children"),
        Input(FIELDS, "value"),
        Input({"remove": ALL}, "n_clicks"),
        State("address", "data"),
        State("seen", "data"),
    )
    def edit(values: list[Any], removals: list[int | None], address: str, seen: list[str]) -> tuple[Any, ...]:
        if not values:
            raise PreventUpdate
        handle = View.at(address).handle
        removed = {button["id"]["remove"] for button in ctx.inputs_list[1] if button.get("value")}
        try:
            with handle.editing(seen[0], seen[1]):
                preview, study, redrawn = _edit(handle, ctx.inputs_list[0], removed)
        except InputError as error:
            preview, study, redrawn = [problem(error)], None, no_update
        joins = {found.table: found.summary for found in study.covariates.joins} if study else {}
        return preview, study is None, redrawn, [joins.get(place["id"]["joined"]) for place in ctx.outputs_list[3]]

    @app.callback(
        Output("url", "href", allow_duplicate=True),
        Output("publish-problem", "children"),
        Input("publish", "n_clicks"),
        State(FIELDS, "value"),
        State("address", "data"),
        State("seen", "data"),
        prevent_initial_call=True,
    )
    def publish(clicks: int | None, values: list[Any], address: str, seen: list[str]) -> tuple[Any, Any]:
        if not clicks:
            return no_update, no_update
        handle = View.at(address).handle
        try:
            with handle.editing(seen[0], seen[1]):
                handle.publish(_as_entered(handle, ctx.states_list[0], set()))
        except InputError as error:
            return no_update, problem(error)
        return page_path(handle.entry.id, "data"), None


PAGE = Page("Files", content, register=register, job=photographs.job, is_listed=lambda view: view.handle.may("edit"))
