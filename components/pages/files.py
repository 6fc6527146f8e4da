"""Adding a study's files, saying how each is to be read, and seeing at once what that gives."""

from functools import reduce
from typing import Any

import dash_mantine_components as dmc
from dash import ALL, Dash, Input, Output, State, ctx, html, no_update

from ...analysis.errors import InputError, counted, listed
from ...analysis.readers.spec import StudySpec
from ...analysis.study.classify import LooksLikeDistance
from ...analysis.study.inspection import inspect, no_mated_pairs
from ...analysis.study.study import Study
from ...server.workspace import OpenStudy
from ..view import View, page_path
from ..widgets import caption, card, icon, notes, problem, table
from .file_forms import forms, study_fields, with_fields
from .page import Page

FIELDS = {"file": ALL, "key": ALL}
PREVIEW_COLUMNS = ["algorithm", "partition", "probes", "gallery", "mated", "non_mated"]


def drop_zone(study_id: str) -> html.Button:
    """assets/upload.js gives it life. With no study's id, the files start a new study."""
    words = [
        html.Strong("Drop score and covariate files here, or choose them"),
        html.Span("CSV or TSV, gzipped or not. Matrices or lists of pairs."),
    ]
    return html.Button([icon("upload"), html.Span(words, className="words")], className="drop-zone", value=study_id)


def content(view: View) -> list[Any]:
    spec = view.handle.draft
    files = html.Div(
        [drop_zone(view.handle.entry.id), html.Div(forms(spec, view.handle.files), id="file-forms", className="stack")],
        className="stack",
    )
    reading = html.Div([dmc.Loader(size="sm"), "Reading the files…"], className="working")
    summary = [
        card("The study", html.Div(study_fields(spec), className="stack")),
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
        ),
    ]
    return [html.Div([files, html.Div(summary, className="stack")], className="wizard")]


def _read(handle: OpenStudy, spec: StudySpec) -> tuple[StudySpec, Study, list[str]]:
    """The study, with "lower is better" proposed for each file whose scores look like distances."""
    remarks: list[str] = []
    while True:
        try:
            return spec, handle.load(spec), remarks
        except LooksLikeDistance as finding:
            scores = tuple(
                file.model_copy(update={"distance": True}) if file.file == finding.source else file
                for file in spec.scores
            )
            spec = spec.model_copy(update={"scores": scores})
            remarks.append(
                f"In {finding.source} mated pairs score lower than non-mated ones, so “lower is better” was "
                f"chosen. Change it if that is wrong."
            )


def _preview(study: Study, remarks: list[str]) -> list[Any]:
    found = inspect(study)
    unmated = [no_mated_pairs(scores) for scores in study.scores if not scores.cells.mated]
    warnings = [*remarks, *(f"{message} As it is, only failure prediction is possible." for message in unmated[:1])]
    subjects = counted(found.subjects, "subject") if found.subjects else "The subjects are unknown"
    return [
        *(dmc.Alert(warning, color="yellow", icon=icon("alert")) for warning in warnings),
        table(found.scores[PREVIEW_COLUMNS]),
        caption(f"{subjects}. Covariates: {listed(found.covariates['name'], 40) or 'none'}. {' '.join(found.joins)}"),
        notes(note for note in found.notes if note not in unmated),
    ]


def _as_entered(handle: OpenStudy, fields: list[dict[str, Any]]) -> StudySpec:
    return with_fields(
        handle.draft, {(field["id"]["file"], field["id"]["key"]): field.get("value") for field in fields}
    )


def _shape(spec: StudySpec) -> object:
    """What the forms must be drawn anew for."""
    return (
        [(file.file, bool(file.distance)) for file in spec.score_files()],
        [file.file for file in spec.covariates],
        spec.fusions,
    )


def register(app: Dash) -> None:
    @app.callback(
        Output("preview", "children"),
        Output("publish", "disabled"),
        Output("file-forms", "children"),
        Input(FIELDS, "value"),
        Input({"remove": ALL}, "n_clicks"),
        State("address", "data"),
    )
    def edit(values: list[Any], removals: list[int | None], address: str) -> tuple[Any, Any, Any]:
        if not values:
            return no_update, no_update, no_update
        handle = View.at(address).handle
        before = handle.draft
        removed = {button["id"]["remove"]: None for button in ctx.inputs_list[1] if button.get("value")}
        entered = _as_entered(handle, ctx.inputs_list[0]).with_file_names(removed)
        entered = reduce(StudySpec.without_fusion, removed, entered)
        handle.save_draft(entered)
        try:
            spec, study, remarks = _read(handle, entered)
            preview = _preview(study, remarks)
        except InputError as error:
            spec, study, preview = entered, None, [problem(str(error).replace(f"{handle.files}/", ""))]
        if spec != entered:
            handle.save_draft(spec)
        return preview, study is None, no_update if _shape(spec) == _shape(before) else forms(spec, handle.files)

    @app.callback(
        Output("url", "href", allow_duplicate=True),
        Output("publish-problem", "children"),
        Input("publish", "n_clicks"),
        State(FIELDS, "value"),
        State("address", "data"),
        prevent_initial_call=True,
    )
    def publish(clicks: int | None, values: list[Any], address: str) -> tuple[Any, Any]:
        if not clicks:
            return no_update, no_update
        view = View.at(address)
        try:
            view.handle.publish(_as_entered(view.handle, ctx.states_list[0]))
        except InputError as error:
            return no_update, problem(error)
        return page_path(view.handle.entry.id, "data"), None


PAGE = Page("Files", content, register=register)
