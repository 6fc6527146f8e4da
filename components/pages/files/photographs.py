"""The card from which a zip of photographs is matched or measured."""

import time
from typing import Any

import dash_mantine_components as dmc
from dash import Dash, Input, Output, State, html, no_update

from ....server.photographs import PhotographJob
from ...explaining import terms_button
from ...job_status import status
from ...view import View
from ...widgets import caption, icon, notes, options, remove_button

TASKS = {
    "both": "Match with PCA and LRPCA",
    "pca": "Match with PCA",
    "lrpca": "Match with LRPCA",
    "measure": "Only measure them",
}
EXPLAINED = (
    "Half the subjects train the matchers, and the others make the study. Subjects and eyes come from a table in the "
    "zip or beside it. Without one, each folder is a subject and the images count as aligned."
)


def job(view: View) -> PhotographJob:
    return PhotographJob(view.handle)


def card(view: View) -> Any:
    draft = view.handle.draft
    if (photographs := draft.photographs) is None:
        return None
    working, record = status(view, job(view)), job(view).record
    has_other_scores = any(file.file not in photographs.made for file in draft.scores)
    task = photographs.task or ("measure" if has_other_scores else "both")
    form = [
        dmc.Select(
            id="photo-task",
            label="What to do",
            data=options(TASKS),
            value=task,
            allowDeselect=False,
        ),
        dmc.TextInput(
            id="photo-probes",
            label="The probes are",
            value=photographs.probes or "",
            placeholder="All, or such as expression=smiling",
        ),
        dmc.Button("Run", id="photo-run"),
    ]
    remove = remove_button(f"Remove {photographs.file}", id={"act": "remove-photographs", "at": 0})
    body = [working] if working and record and record.is_under_way else [html.Div(form, className="row"), working]
    header = html.Header([icon("file"), html.H2(photographs.file), terms_button(list(TASKS.values()), form), remove])
    return html.Section(
        [header, *body, caption(EXPLAINED), notes(photographs.notes)], className="card file photographs"
    )


def register(app: Dash) -> None:
    @app.callback(
        Output("refresh", "data", allow_duplicate=True),
        Input("photo-run", "n_clicks"),
        State("photo-task", "value"),
        State("photo-probes", "value"),
        State("address", "data"),
        prevent_initial_call=True,
    )
    def run(clicks: int | None, task: str, probes: str, address: str) -> Any:
        if not clicks:
            return no_update
        job(View.at(address)).ask_for(task, probes.strip() or None)
        return time.time()
