"""The first screen: add a study, open the demo, or go back to an earlier study."""

from contextlib import suppress
from typing import Any

import dash_mantine_components as dmc
from dash import ALL, Dash, Input, Output, ctx, dcc, html, no_update

from ...server.context import current_user, current_workspace, open_study
from ...server.demo import open_demo, open_real_demo
from ...server.jobs import queue_of
from ...server.stored_study import Entry
from ...server.workspace import NoSuchStudy
from ..job_status import outlook
from ..view import local_path, page_path
from ..widgets import card, icon, remove_button, synthetic_badge
from .files import adding

EXAMPLES = {
    "matrix.csv": "a score matrix",
    "pairs.csv": "a pair list",
    "samples.csv": "a covariate table",
    "searches.csv": "searches",
    "search-covariates.csv": "their covariates",
}


def content() -> html.Div:
    is_shared = current_workspace().accounts.require_login
    whose = "A study is private until you share it." if is_shared else "Your data stay on this machine."
    introduction = html.Div(
        [
            html.H1("Find out when your matcher fails"),
            html.P(
                "Add the scores of a face, finger, voice or retrieval system, and see under which conditions it fails "
                f"and which single results to distrust. {whose}"
            ),
        ],
        className="introduction",
    )
    demo = card(
        "Or start with the demo",
        html.P(
            "A synthetic study in the design of the Good, the Bad and the Ugly face challenge: "
            "three matchers, 437 subjects and 10 million scores, with known effects planted in it."
        ),
        dmc.Button("Open the synthetic demo", id="open-demo", size="md", rightSection=icon("arrow")),
        html.P(
            [
                html.Button("Or open a real one", id="open-real-demo", className="as-link"),
                ": two classic matchers on the faces of AT&T Laboratories Cambridge.",
            ],
            className="caption",
        ),
        name="demo",
    )
    links = [html.A(label, href=local_path(f"/examples/{name}"), download=name) for name, label in EXAMPLES.items()]
    words = ("Synthetic examples: ", ", ", " and ", ". To learn which results to distrust: ", " and ")
    parts: list[Any] = [part for pair in zip(words, links, strict=True) for part in pair]
    examples = html.P([*parts, "."], className="caption")
    start = html.Div(
        [card("Add a study", adding.drop_zone(""), adding.folder_chooser(""), examples), demo], className="start"
    )
    return html.Div(
        [introduction, start, html.Div(_queue(), id="queue"), html.Div(_study_list(), id="study-list")],
        className="stack home",
        key="home",
    )


def _study_list() -> Any:
    entries = current_workspace().studies(current_user())
    return card("Your studies", html.Ul([_row(entry) for entry in entries], className="studies")) if entries else None


def _queue() -> Any:
    workspace, user = current_workspace(), current_user()
    names = {entry.id: entry.name for entry in workspace.studies(user)}
    rows = [
        html.Div(
            [
                dcc.Link(f"{names[job.study]}: {job.kind.lower()}", href=page_path(job.study, job.address or "data")),
                dmc.Progress(value=100 * job.progress, **{"aria-label": "Progress"}),
                html.Span(outlook(job)),
                dmc.Button("Cancel", id={"cancel": job.id, "study": job.study}, size="compact-sm", variant="default"),
            ],
            className="job",
        )
        for job in queue_of(workspace.database, user)
        if job.study in names
    ]
    return card("Your jobs", *rows, dcc.Interval(id={"queue": "poll"}, interval=1500)) if rows else None


def _row(entry: Entry) -> html.Li:
    badge = synthetic_badge() if entry.synthetic else None
    link = dcc.Link(
        [html.Strong([entry.name, badge]), html.Span(entry.summary or "Unfinished: its files are waiting to be read")],
        href=page_path(entry.id, "data" if entry.summary else "files"),
    )
    delete = dcc.ConfirmDialogProvider(
        remove_button(f"Delete {entry.name}"),
        id={"delete": entry.id},
        message=f"Delete '{entry.name}' with its uploaded files? This cannot be undone.",
    )
    whose = None if entry.may == "own" else html.Span(f"From {entry.owner}, to {entry.may}", className="caption")
    manage = dcc.Link("Manage", href=page_path(entry.id, "manage"), className="quiet") if entry.summary else None
    return html.Li([link, whose, html.Time(entry.created[:10]), manage, delete if entry.may == "own" else None])


def register(app: Dash) -> None:
    @app.callback(
        Output("url", "href", allow_duplicate=True),
        Input("open-demo", "n_clicks"),
        running=[(Output("open-demo", "loading"), True, False)],
        prevent_initial_call=True,
    )
    def demo(clicks: int | None) -> Any:
        return page_path(open_demo(current_workspace(), current_user()), "covariates") if clicks else no_update

    @app.callback(
        Output("url", "href", allow_duplicate=True), Input("open-real-demo", "n_clicks"), prevent_initial_call=True
    )
    def real_demo(clicks: int | None) -> Any:
        return page_path(open_real_demo(current_workspace(), current_user()), "compare") if clicks else no_update

    @app.callback(
        Output("study-list", "children"), Input({"delete": ALL}, "submit_n_clicks"), prevent_initial_call=True
    )
    def delete(clicks: list[int | None]) -> Any:
        if not ctx.triggered[0]["value"]:
            return no_update
        with suppress(NoSuchStudy):  # another window was quicker
            open_study(ctx.triggered_id["delete"]).delete()
        return _study_list()

    @app.callback(
        Output("queue", "children"),
        Input({"queue": ALL}, "n_intervals"),
        Input({"cancel": ALL, "study": ALL}, "n_clicks"),
        prevent_initial_call=True,
    )
    def follow(ticks: list[int | None], clicks: list[int | None]) -> Any:
        for button in ctx.inputs_list[1]:
            if button.get("value"):
                open_study(button["id"]["study"]).jobs.cancel(button["id"]["cancel"])
        return _queue() if any(ticks) or any(clicks) else no_update
