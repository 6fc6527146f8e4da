"""Cutting a number into named bands. They are kept with the study."""

import time
from dataclasses import replace
from typing import Any

import dash_mantine_components as dmc
from dash import Dash, Input, Output, State, no_update

from ....analysis.covariates.false_matches.pairs import MATCHED
from ....analysis.covariates.family import Family
from ....analysis.errors import InputError
from ....analysis.glmm.formula import Formula, Term, parse
from ....analysis.study.covariates import Band
from ....analysis.study.study import Study
from ....analysis.wording import exactly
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
    shown = next((name for name in numbers if any(_as_typed(view, name))), numbers[0])
    ends, names = _as_typed(view, shown)
    return folded(
        "Cut a number into bands",
        dmc.Select(id="band-column", label="Number", data=numbers, value=shown, allowDeselect=False, size="xs"),
        dmc.TextInput(id="band-ends", label="Bands end at", placeholder="Such as 23, 29", value=ends, size="xs"),
        dmc.TextInput(
            id="band-names", label="Names", placeholder="Such as Younger, Typical, Older", value=names, size="xs"
        ),
        dmc.Button("Use these bands", id="cut", variant="default", size="xs"),
    )


def _as_typed(view: View, column: str) -> tuple[str, str]:
    """The ends and the names of the bands that a number already has. Names that only give the ends are left out."""
    for band in view.study.covariates.bands:
        if band.column == column:
            ends = ", ".join(map(exactly, band.up_to))
            return ends, "" if band == Band.typed(column, ends, "") else ", ".join(band.names)
    return "", ""


def with_band(formula: Formula, study: Study, column: str) -> Formula:
    """The formula with the bands in the number's place, in its interactions too."""
    family, band = Family(column), f"{column}_band"
    number = {column, *family.sides, *family.extremes, family.mean}
    has_one_value = band in study.covariates.per_subject and formula.events != MATCHED
    banded = Term.of(band if has_one_value else Family(band).pair)

    def replaced(term: Term) -> Term:
        variables = (each if number.isdisjoint(each.columns) else banded.variables[0] for each in term.variables)
        return Term(tuple(dict.fromkeys(variables)))

    return parse(str(replace(formula, terms=(*map(replaced, formula.terms), banded))))


def register(app: Dash) -> None:
    @app.callback(
        Output("band-ends", "value"),
        Output("band-names", "value"),
        Input("band-column", "value"),
        State("address", "data"),
        prevent_initial_call=True,
    )
    def show(column: str, address: str) -> tuple[str, str]:
        return _as_typed(View.at(address), column)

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
        key = "false_match_formula" if formula.events == MATCHED else "formula"
        return view.saving(**{key: str(with_band(formula, view.study, column))}), time.time(), None
