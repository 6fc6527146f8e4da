"""Letting the data choose the terms, with a log that the user can overrule."""

from typing import Any

import dash_mantine_components as dmc
from dash import Dash, Input, Output, State, html, no_update

from ....analysis.covariates.selection import KEPT, Selection
from ....analysis.errors import InputError
from ...findings import covariates as findings
from ...job_status import status
from ...view import View
from ...widgets import caption, card, csv_link, notes, table
from ..page import Page
from . import request

TITLE = "Terms chosen step by step"
EXPLAINED = (
    "Subject, setting and image covariates are tried in turn, then their interactions. A term is kept if it is "
    "significant, allowing for how many are tried in its block, and moves a verification rate by at least 2 points."
)


def content(view: View) -> list[Any]:
    if (working := status(request.selection(view))) is not None:
        return [card(TITLE, working, caption(EXPLAINED))]
    found = _selection(view)
    terms, kept = found.log["term"].tolist(), found.log.loc[found.log["decision"] == KEPT, "term"].tolist()
    boxes = [dmc.Checkbox(value=term, size="xs", radius="xs", **{"aria-label": f"Use {term}"}) for term in terms]
    log = dmc.CheckboxGroup(table(found.log, leading=("Use", boxes)), id="selected-terms", value=kept)
    actions = [
        csv_link(view.table_link("selection")),
        dmc.Button("Use the ticked terms", id="use-selection", size="xs"),
    ]
    return [
        card(
            TITLE,
            caption(EXPLAINED),
            html.Div(log),
            notes(found.notes),
            finding=findings.of_selection(found),
            actions=actions,
            name="offer",
        )
    ]


def _selection(view: View) -> Selection:
    job = request.selection(view)
    if not job.is_stored:
        raise InputError("The selection has not finished yet.")
    return job.result()


def register(app: Dash) -> None:
    @app.callback(
        Output("url", "href", allow_duplicate=True),
        Input("use-selection", "n_clicks"),
        State("selected-terms", "value"),
        State("address", "data"),
        prevent_initial_call=True,
    )
    def use(clicks: int | None, terms: list[str], address: str) -> Any:
        if not clicks:
            return no_update
        view = View.at(address)
        return view.link(
            view.page, formula=str(_selection(view).with_terms(terms)), selected="1", covariates_tab="rates"
        )


TAB = Page(
    "Select terms",
    content,
    tables={"selection": lambda view: _selection(view).log},
    register=register,
    job=request.selection,
)
