"""The bar that follows a background job, with its buttons."""

import time
from typing import Any

import dash_mantine_components as dmc
from dash import ALL, Dash, Input, Output, State, ctx, dcc, html, no_update

from ....analysis.errors import InputError
from ....server.jobs import State as JobState
from ....server.stored_job import StoredJob
from ...view import View
from . import request

POLL_MILLISECONDS = 400


def status(job: StoredJob, working: str, meanwhile: str = "") -> Any:
    """Starts the job, unless it is done, or was cancelled or failed. Nothing is shown once its result is there."""
    job.start_if_new()
    # The state is read first: a job stores its result before it ends.
    state = job.state
    if job.is_stored:
        return None
    if state and state.is_running:
        bar = dmc.Progress(id="job-progress", value=100 * state.progress, animated=True, **{"aria-label": "Progress"})
        parts = [html.Span(f"{working}… {meanwhile}"), bar, dcc.Interval(id="poll", interval=POLL_MILLISECONDS)]
        action = "cancel"
    else:
        parts = [html.Span(f"{(state and state.message) or f'{working} was cancelled.'} {meanwhile}")]
        action = "start"
    button = dmc.Button(
        "Cancel" if action == "cancel" else "Run again", id={"job-action": action}, size="compact-sm", variant="default"
    )
    return html.Div([*parts, button], className="job", role="status")


def bootstrap_status(view: View) -> Any:
    job = request.bootstrap(view)
    return (
        status(job, f"Resampling the subjects {job.count:,} times", "For now the intervals are model-based.")
        if job.count
        else None
    )


def _job(address: str) -> StoredJob:
    view = View.at(address)
    return request.selection(view) if view.settings.get("tab") == "selection" else request.bootstrap(view)


def register(app: Dash) -> None:
    redraw, address = Output("refresh", "data", allow_duplicate=True), State("address", "data")

    @app.callback(
        Output("job-progress", "value"), redraw, Input("poll", "n_intervals"), address, prevent_initial_call=True
    )
    def follow(ticks: int | None, address: str) -> tuple[Any, Any]:
        try:
            job = _job(address)
            state = job.state if ticks else None
        except InputError:  # the address has moved on to a model that cannot be fitted
            state = None
        if state is None:
            return no_update, no_update
        if state.state is JobState.REPLACED:
            # By a job from another window. This one takes its turn again when that has ended.
            if not job.study.jobs.any_running():
                job.start()
            return 0, no_update
        return (100 * state.progress, no_update) if state.is_running else (100, time.time())

    @app.callback(redraw, Input({"job-action": ALL}, "n_clicks"), address, prevent_initial_call=True)
    def press(clicks: list[int | None], address: str) -> Any:
        if not any(clicks):
            return no_update
        job = _job(address)
        job.start() if ctx.triggered_id["job-action"] == "start" else job.cancel()
        return time.time()
