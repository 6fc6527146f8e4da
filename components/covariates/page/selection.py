"""Letting the data choose the terms, with a log that the user can overrule."""

from typing import Any

import dash_mantine_components as dmc
from dash import Dash, Input, Output, State, dcc, html, no_update

from ....analysis.covariates.selection import KEPT
from ....analysis.declaring import as_tuple
from ....analysis.errors import InputError
from ...cards import Card, Part
from ...exhibit import exhibits
from ...job_status import status
from ...view import View
from ...widgets import caption, card, table
from ..further_exhibits import SELECTION_EXPLAINED
from .request import selection_job

OVERRULING = "Tick or untick any term to overrule the choice. An interaction comes and goes with its main effects."


def content(view: View) -> list[Part]:
    bar, selection = status(view, job := selection_job(view)), job.result()
    if selection is None:
        return [card("Terms chosen step by step", bar, caption(SELECTION_EXPLAINED))]
    (log,), rows = exhibits(selection), selection.log
    boxes = [dmc.Checkbox(value=term, size="xs", radius="xs", **{"aria-label": f"Use {term}"}) for term in rows["term"]]
    saved = [term for term in as_tuple(view.settings.get("selected", ())) if term in set(rows["term"])]
    ticked = saved or selection.ticked(rows.loc[rows["decision"] == KEPT, "term"].tolist())
    group = dmc.CheckboxGroup(table(log.tables[0], leading=("Use", boxes)), id="selected-terms", value=ticked)
    ticks = html.Div([group, dcc.Store("ticked-before", data=ticked)])
    use = dmc.Button("Use the ticked terms", id="use-selection", size="xs")
    return [Card(log, caption(OVERRULING), actions=[use], body=ticks)]


def register(app: Dash) -> None:
    @app.callback(
        Output("selected-terms", "value"),
        Output("ticked-before", "data"),
        Input("selected-terms", "value"),
        State("ticked-before", "data"),
        State("address", "data"),
        prevent_initial_call=True,
    )
    def follow(terms: list[str], before: list[str], address: str) -> tuple[Any, list[str]]:
        selection = selection_job(View.at(address)).result()
        ticked = selection.ticked(terms, set(before) - set(terms)) if selection else terms
        return no_update if set(ticked) == set(terms) else ticked, ticked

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
        if (selection := selection_job(view).result()) is None:
            raise InputError("The selection has not finished yet.")
        return view.saving(formula=str(selection.with_terms(terms)), selected=terms, covariates_tab="rates")
