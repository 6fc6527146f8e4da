"""The bar that follows a background job, with its buttons."""

import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import dash_mantine_components as dmc
from dash import ALL, Dash, Input, Output, State, ctx, dcc, html, no_update
from flask import Flask, g

from ..analysis.errors import InputError
from ..server.jobs import Job, interrupted
from ..server.jobs import State as JobState
from ..server.study_jobs import StudyJob
from ..server.turns import Work
from .view import View

POLL_MILLISECONDS = 400


def outlook(job: Job) -> str:
    if job.state is JobState.QUEUED:
        return "Waits for an earlier job"
    left = job.seconds_left
    return (
        "" if left is None else f"About {left / 60:.0f} min left" if left > 90 else f"About {max(left, 1):.0f} s left"
    )


def status(view: View, job: StudyJob, working: str = "", meanwhile: str = "") -> Any:
    """Starts the job, unless it is done, or was cancelled or failed. Nothing is shown once its result is there."""
    job.start_if_new(view.whole_address)
    working = working or job.title
    # The state is read first: a job stores its result before it ends.
    record = job.record
    if job.is_stored:
        return None
    if record and record.is_under_way:
        bar = dmc.Progress(id="job-progress", value=100 * record.progress, animated=True, **{"aria-label": "Progress"})
        parts = [
            html.Span(f"{working}… {meanwhile}"),
            bar,
            html.Span(outlook(record), id="job-outlook"),
            dcc.Interval(id="poll", interval=POLL_MILLISECONDS),
        ]
        action = "cancel" if record.owner == job.study.user else None
    else:
        parts = [html.Span(f"{(record and record.message) or f'{working} was cancelled.'} {meanwhile}")]
        action = "start"
    label = "Cancel" if action == "cancel" else "Run again"
    button = action and dmc.Button(label, id={"job-action": action}, size="compact-sm", variant="default")
    return html.Div([*parts, button], className="job", role="status")


def resume(server: Flask, job_of: Callable[[View], StudyJob]) -> None:
    """Start again the jobs that a restart interrupted, as if their users had opened their pages."""
    database = server.extensions["workspace"].database
    for job in interrupted(database):
        # Its row goes, since other code or another study would give the job another id.
        database.run("DELETE FROM jobs WHERE study = ? AND id = ? AND state = ?", job.study, job.id, job.state)
        page, _, query = job.address.partition("?")
        with server.test_request_context(), Work(job.owner).running(), suppress(InputError):
            g.user = job.owner
            job_of(View.of(job.study, page, query)).start_if_new(job.address)


def register(app: Dash, job_of: Callable[[View], StudyJob]) -> None:
    redraw, address = Output("refresh", "data", allow_duplicate=True), State("address", "data")

    @app.callback(
        Output("job-progress", "value"),
        Output("job-outlook", "children"),
        redraw,
        Input("poll", "n_intervals"),
        address,
        prevent_initial_call=True,
    )
    def follow(ticks: int | None, address: str) -> tuple[Any, Any, Any]:
        if not ticks:
            return no_update, no_update, no_update
        try:
            job = job_of(View.at(address))
            record = job.record
        except InputError:
            record = None
        if record is None:  # the study has changed, or is gone
            return no_update, no_update, time.time()
        if job.is_stored and record.is_under_way:  # it is just ending, or another job has made the same result
            job.cancel()
            return 100, "", time.time()
        if record.state is JobState.REPLACED:
            # By a job from another window. This one takes its turn again when that has ended.
            if not job.study.jobs.any_under_way():
                job.start(record.address)
            return 0, "Waits for another window's job", no_update
        return (100 * record.progress, outlook(record), no_update) if record.is_under_way else (100, "", time.time())

    @app.callback(redraw, Input({"job-action": ALL}, "n_clicks"), address, prevent_initial_call=True)
    def press(clicks: list[int | None], address: str) -> Any:
        if not any(clicks):
            return no_update
        view = View.at(address)
        if ctx.triggered_id["job-action"] == "start":
            job_of(view).start(view.whole_address)
        else:
            job_of(view).cancel()
        return time.time()
