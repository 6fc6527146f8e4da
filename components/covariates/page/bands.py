"""Cutting a number into named bands. They are kept with the study."""

import time
from dataclasses import replace
from typing import Any

import dash_mantine_components as dmc
from dash import Dash, Input, Output, State, no_update

from ....analysis.covariates.family import Family
from ....analysis.errors import InputError
from ....analysis.glmm.formula import Formula, Term, Variable, parse
from ....analysis.study.covariates import Band
from ...view import View
from ...widgets import folded


def form(view: View) -> Any:
    covariates = view.study.covariates
    numbers = [
        name
        for frame in (covariates.per_subject, covariates.per_sample)
        for name in frame.columns
        if frame[name].dtype.kind in "iuf"
    ]
    if not numbers or not view.handle.may("edit"):
        return None
    return folded(
        "Cut a number into bands",
        dmc.Select(id="band-column", label="Number", data=numbers, value=numbers[0], allowDeselect=False, size="xs"),
        dmc.TextInput(id="band-ends", label="Bands end at", placeholder="Such as 23, 29", value="", size="xs"),
        dmc.TextInput(
            id="band-names", label="Names", placeholder="Such as Younger, Typical, Older", value="", size="xs"
        ),
        dmc.Button("Use these bands", id="cut", variant="default", size="xs"),
    )


def _with_band(formula: Formula, view: View, column: str) -> Formula:
    """The bands take the number's place."""
    family, band = Family(column), f"{column}_band"
    number = {column, *family.sides, *family.extremes}
    name = band if band in view.study.covariates.per_subject else Family(band).pair
    kept = [term for term in formula.terms if number.isdisjoint(term.columns)]
    return replace(formula, terms=tuple(dict.fromkeys([*kept, Term((Variable((name,)),))])))


def register(app: Dash) -> None:
    @app.callback(
        Output("url", "href", allow_duplicate=True),
        Output("refresh", "data", allow_duplicate=True),
        Output("band-ends", "error"),
        Input("cut", "n_clicks"),
        [State(f"band-{field}", "value") for field in ("column", "ends", "names")],
        State("formula", "value"),
        State("address", "data"),
        prevent_initial_call=True,
    )
    def cut(clicks: int | None, column: str, ends: str, names: str, text: str, address: str) -> tuple[Any, Any, Any]:
        if not clicks:
            return no_update, no_update, no_update
        view = View.at(address)
        try:
            formula = parse(text)
            view.handle.set_band(Band.typed(column, ends, names))
        except InputError as error:
            return no_update, no_update, str(error)
        return view.saving(formula=str(_with_band(formula, view, column))), time.time(), None
