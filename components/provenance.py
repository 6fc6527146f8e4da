"""What stands above every page of a study: that it has unsaved changes, and what was assumed or lost in reading it."""

import time
from collections.abc import Sequence
from typing import Any

from dash import ALL, Dash, Input, Output, State, dcc, html, no_update

from ..analysis.notes import Assumption, Caveat
from .view import View

MOST_UNFOLDED = 3


def unsaved_notice(view: View) -> Any:
    if not view.handle.has_unsaved_changes:
        return None
    text = (
        "The files or their choices have changes that are not saved. Results, reports and exports use the saved study."
    )
    review = None if view.page == "files" else dcc.Link("Review and save", href=view.link("files"))
    discard = html.Button("Discard", id={"discard": 0}, className="as-link")
    return html.Div([html.Span(text), review, discard], className="unsaved", role="status")


def caveat_list(caveats: Sequence[Caveat]) -> Any:
    """A page has fields in place of the options that overrule an assumption."""
    items = [
        html.Li(
            [html.Strong("Assumed: "), Caveat(note.statement, note.examples)]
            if isinstance(note, Assumption)
            else str(note)
        )
        for note in caveats
    ]
    return html.Ul(items, className="notes caveats") if items else None


def caveats_above(view: View) -> Any:
    caveats = view.study.caveats
    if not caveats:
        return None
    change = dcc.Link("Change", href=view.link("files")) if view.handle.may("edit") else None
    more = html.Details([html.Summary(f"{len(caveats) - MOST_UNFOLDED} more"), caveat_list(caveats[MOST_UNFOLDED:])])
    lists = html.Div([caveat_list(caveats[:MOST_UNFOLDED]), more if len(caveats) > MOST_UNFOLDED else None])
    return html.Div([lists, change], className="reading")


def register(app: Dash) -> None:
    @app.callback(
        Output("refresh", "data", allow_duplicate=True),
        Input({"discard": ALL}, "n_clicks"),
        State("address", "data"),
        prevent_initial_call=True,
    )
    def discard(clicks: list[int | None], address: str) -> Any:
        if not any(clicks):
            return no_update
        View.at(address).handle.discard()
        return time.time()
