"""The ways to add files: uploading them, or choosing them from the server's data folder."""

import time
from typing import Any

import dash_mantine_components as dmc
from dash import Dash, Input, Output, State, html, no_update

from ....analysis.errors import InputError
from ....server import uploads
from ....server.context import current_user, current_workspace, open_study
from ...view import local_path, page_path
from ...widgets import folded, icon, problem


def folder_chooser(study_id: str) -> Any:
    """The list of the data folder's files. With no study's id, those chosen start a new study."""
    if (folder := current_workspace().data_folder) is None:
        return None
    files = dmc.MultiSelect(
        id="folder-files",
        data=uploads.offered(folder),
        searchable=True,
        limit=200,
        placeholder="Choose files",
        **{"aria-label": "Files on the server"},
    )
    row = html.Div(
        [files, dmc.Button("Add", id="folder-add", variant="default", **{"data-study": study_id})], className="row"
    )
    return folded("Or copy large files from the server's data folder", row, html.Div(id="folder-problem"))


def register(app: Dash) -> None:
    @app.callback(
        Output("url", "href", allow_duplicate=True),
        Output("refresh", "data", allow_duplicate=True),
        Output("folder-problem", "children"),
        Input("folder-add", "n_clicks"),
        State("folder-files", "value"),
        State("folder-add", "data-study"),
        running=[(Output("folder-add", "loading"), True, False)],
        prevent_initial_call=True,
    )
    def add(clicks: int | None, names: list[str] | None, study_id: str) -> tuple[Any, Any, Any]:
        workspace = current_workspace()
        if not clicks or not names or workspace.data_folder is None:
            return no_update, no_update, no_update
        study = open_study(study_id) if study_id else workspace.create(current_user())
        try:
            homes = uploads.copy_in(study, workspace.data_folder, names, lambda: workspace.create(current_user()))
        except InputError as error:
            if not study_id:
                study.delete()
            return no_update, no_update, problem(error)
        if any(home is not study for home in homes):  # a whole study, which the list of studies now shows
            return local_path("/"), no_update, None
        return (no_update, time.time(), None) if study_id else (page_path(study.entry.id, "files"), no_update, None)


def drop_zone(study_id: str) -> html.Button:
    """The area that takes uploads, which assets/upload.js drives. With no study's id, they start a new study."""
    words = [
        html.Strong("Drop all your files here, or choose them"),
        html.Span(
            "Scores or embeddings (CSV, Excel, Parquet, NumPy, MATLAB, BEE, bob, Kaldi), covariates, or zipped "
            "photographs."
        ),
    ]
    return html.Button([icon("upload"), html.Span(words, className="words")], className="drop-zone", value=study_id)
