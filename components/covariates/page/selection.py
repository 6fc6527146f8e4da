"""Letting the data choose the terms, with a log that the user can overrule."""

from typing import Any

import dash_mantine_components as dmc
from dash import Dash, Input, Output, State, html, no_update

from ....analysis.covariates.selection import KEPT
from ....analysis.errors import InputError
from ...cards import Card, Part
from ...exhibit import exhibits
from ...job_status import status
from ...view import View
from ...widgets import caption, card, table
from ..further_exhibits import SELECTION_EXPLAINED
from .request import selection_job


def content(view: View) -> list[Part]:
    bar, selection = status(job := selection_job(view)), job.result()
    if selection is None:
        return [card("Terms chosen step by step", bar, caption(SELECTION_EXPLAINED))]
    (log,), rows = exhibits(selection), selection.log
    boxes = [dmc.Checkbox(value=term, size="xs", radius="xs", **{"aria-label": f"Use {term}"}) for term in rows["term"]]
    kept = rows.loc[rows["decision"] == KEPT, "term"].tolist()
    ticks = html.Div(dmc.CheckboxGroup(table(log.tables[0], leading=("Use", boxes)), id="selected-terms", value=kept))
    use = dmc.Button("Use the ticked terms", id="use-selection", size="xs")
    return [Card(log, caption("Tick or untick any term to overrule the choice."), actions=[use], body=ticks)]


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
        if (selection := selection_job(view).result()) is None:
            raise InputError("The selection has not finished yet.")
        return view.saving(formula=str(selection.with_terms(terms)), selected=terms, covariates_tab="rates")
