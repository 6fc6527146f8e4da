"""Adding a study's files, saying how each is to be read, and seeing at once what that gives."""

import os
import secrets
from typing import Any

import dash_mantine_components as dmc
from dash import ALL, Dash, Input, Output, State, ctx, dcc, html, no_update, set_props
from dash.exceptions import PreventUpdate

from ....analysis.errors import InputError
from ....analysis.exploration.inspection import inspect
from ....analysis.exploration.settings import InspectSettings
from ....analysis.reading.detect.decisions import Question
from ....analysis.reading.spec import Place
from ....analysis.study.scores import no_mated_pairs
from ....analysis.wording import counted, listed
from ...exploration.exhibits import CELLS
from ...page import Page
from ...provenance import caveat_list, unsaved_notice
from ...tables import Table
from ...view import View, local_path, page_path
from ...widgets import caption, card, icon, notes, problem, table
from . import adding, photographs
from .actions import act, enter, listing_version
from .forms import MOST_CHOICES, Fields, file_form, keys_of, study_fields
from .listing import files_table
from .questions import question_cards
from .state import Draft

PREVIEW_COLUMNS = ["algorithm", "partition", "probes", "gallery", "mated", "non_mated"]


def content(view: View) -> list[Any]:
    handle = view.handle
    with handle.changing():
        spec, seen = handle.draft, dcc.Store(id="seen", data=[secrets.token_hex(8), handle.draft_version])
    files = [
        html.Div(id="questions", className="stack"),
        html.Div(photographs.card(view), id="photographs"),
        html.Div(id="file-table"),
        html.Div(id="file-form"),
        adding.drop_zone(handle.entry.id),
        adding.folder_chooser(handle.entry.id),
    ]
    save = dmc.Button(
        "Save and open" if handle.is_ready else "Open the study",
        id="publish",
        rightSection=icon("arrow"),
        disabled=True,
    )
    link = local_path(f"/api/studies/{handle.entry.id}/study.toml")
    summary = [
        card(
            "What was read",
            html.Div(id="publish-problem"),
            html.Div(
                html.Div([dmc.Loader(size="sm"), "Reading the files…"], className="working"),
                id="preview",
                className="stack",
            ),
            actions=[save],
            name="preview",
            drawn_words="Partition, probes, gallery, mated, non-mated",
        ),
        card(
            "The study",
            html.Div(study_fields(spec), className="stack"),
            actions=[html.A("study.toml", href=link, download="", title="Download these choices, for the commands")],
        ),
    ]
    # What the page's buttons and fields refer to by their places. A lone file's form is open from the start.
    lone = spec.scores[0].file if len(spec.entries) == len(spec.scores) == 1 else None
    drawn = dcc.Store(id="drawn", data={"opened": lone and ("scores", 0), "file": lone, "columns": [], "form": None})
    return [
        html.Div(
            [seen, drawn, html.Div(files, className="stack"), html.Div(summary, className="stack summary")],
            className="wizard",
        )
    ]


def _preview(draft: Draft) -> list[Any]:
    if draft.spec.photographs and not draft.spec.scores:
        return [caption("There are no scores yet. Match the photographs, or add scores from elsewhere.")]
    if draft.missing or isinstance(draft.attempt.outcome, Question):
        return [caption("The files can be read once the question is answered.")]
    study = draft.handle.load(draft.proposed)
    inspection = inspect(study, InspectSettings())
    unmated = [no_mated_pairs(scores) for scores in study.scores if not scores.cells.mated]
    warnings = [f"{message} As it is, only failure prediction is possible." for message in unmated[:1]]
    if deleted := draft.unused_files:
        warnings.append(f"Saving deletes what the study no longer uses: {listed(deleted)}.")
    subjects = counted(inspection.subjects, "subject") if inspection.subjects else "The subjects are unknown"
    return [
        *(dmc.Alert(warning, color="yellow", icon=icon("alert")) for warning in warnings),
        table(Table("", inspection.scores[PREVIEW_COLUMNS], *CELLS)),
        caption(f"{subjects}. Covariates: {listed(inspection.covariates['name'], 40) or 'none'}."),
        caveat_list(study.caveats),
        notes(note for note in inspection.notes if note not in unmated),
    ]


def _drawn(draft: Draft, place: Place | None) -> dict[str, Any]:
    """What is on screen. The form is drawn anew only if `form` changes, so that what is being typed stays."""
    drawn: dict[str, Any] = {"version": listing_version(draft), "opened": place, "form": None}
    if place:
        file, read = draft.spec.entries[place], draft.attempt.files.get(place)
        columns = read.columns[:MOST_CHOICES] if read else []
        drawn |= {
            "file": file.file,
            "columns": columns,
            "form": repr((place, file.file, keys_of(place, file, read), columns)),
        }
    return drawn


def _values(fields: list[dict[str, Any]], owner: str) -> dict[str, Any]:
    return {field["id"][owner]: field.get("value") for field in fields}


def register(app: Dash) -> None:
    photographs.register(app)

    @app.callback(
        Output("preview", "children"),
        Output("publish", "disabled"),
        Output("questions", "children"),
        Output("file-table", "children"),
        Output("file-form", "children"),
        Output({"file": ALL}, "placeholder"),
        Output("drawn", "data"),
        Output("unsaved", "children"),
        Input({"study": ALL}, "value"),
        Input({"file": ALL}, "value"),
        Input({"act": ALL, "at": ALL}, "n_clicks"),
        State("drawn", "data"),
        State("address", "data"),
        State("seen", "data"),
    )
    def edit(study_values: list[Any], _fields: Any, _clicks: Any, drawn: Any, address: str, seen: list[str]) -> Any:
        if not study_values:
            raise PreventUpdate
        view, (study_fields, file_fields, buttons) = View.at(address), ctx.inputs_list
        handle, unchanged = view.handle, [no_update] * len(file_fields)
        clicked = next((button["id"] for button in buttons if button.get("value")), None)
        try:
            with handle.editing(seen[0], seen[1]):
                opened = enter(handle, drawn, _values(study_fields, "study"), _values(file_fields, "file"))
                opened = act(handle, drawn, clicked["act"], clicked["at"], opened) if clicked else opened
                draft = Draft.of(handle)
        except InputError as error:
            return [problem(error)], True, no_update, no_update, no_update, unchanged, no_update, no_update
        if not draft.spec.photographs:
            set_props("photographs", {"children": None})
        try:
            preview, can_be_saved = _preview(draft), draft.is_answered
        except InputError as error:
            preview, can_be_saved = [problem(str(error).replace(f"{handle.files}{os.sep}", ""))], False
        now = _drawn(draft, opened)
        form: Any = no_update
        placeholders: list[Any] = unchanged
        if clicked or now["form"] != drawn["form"]:
            form = opened and file_form(draft.spec, opened, draft.attempt.files.get(opened), handle.reader)
        elif opened:
            fields = Fields("file", draft.spec.entries[opened], draft.attempt.files.get(opened))
            placeholders = [
                fields.placeholder(key) or (no_update if key == "role" else "") for key in _values(file_fields, "file")
            ]
        return (
            preview,
            not can_be_saved,
            question_cards(draft),
            files_table(draft, opened),
            form,
            placeholders,
            now,
            unsaved_notice(view),
        )

    @app.callback(
        Output("url", "href", allow_duplicate=True),
        Output("publish-problem", "children"),
        Input("publish", "n_clicks"),
        State({"study": ALL}, "value"),
        State({"file": ALL}, "value"),
        State("drawn", "data"),
        State("address", "data"),
        State("seen", "data"),
        prevent_initial_call=True,
    )
    def publish(clicks: int | None, _study: Any, _file: Any, drawn: Any, address: str, seen: list[str]) -> Any:
        if not clicks:
            return no_update, no_update
        handle = View.at(address).handle
        try:
            with handle.editing(seen[0], seen[1]):
                enter(handle, drawn, _values(ctx.states_list[0], "study"), _values(ctx.states_list[1], "file"))
                handle.publish(Draft.of(handle).proposed)
        except InputError as error:
            return no_update, problem(error)
        return page_path(handle.entry.id, "data"), None


PAGE = Page("Files", content, register=register, job=photographs.job, is_listed=lambda view: view.handle.may("edit"))
