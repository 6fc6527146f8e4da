"""The rate along a number, and at any values that the user chooses."""

from typing import Any

from dash import html

from ....analysis.covariates.curves import EffectCurve, Rates, effect_curve, numbers_of, what_if
from ....analysis.glmm.columns import Factor
from ....analysis.glmm.fit import ModelFit
from ... import controls
from ...findings import covariates as findings
from ...view import EVERY, SHOWN, View
from ...widgets import beside, caption, card, detail, empty_state, figure_card, table_card
from ...wording import heading, level_name
from ..page import Page
from . import request
from .request import bootstrap_status

CHOSEN = f"{SHOWN}if_"
ANY = "As in the study"
WHAT_IF_EXPLAINED = (
    "The rate is that {0}, with a 95% interval. The average rate also takes in how subjects and places differ."
)


def content(view: View) -> list[Any]:
    fit = request.fit(view)
    if not fit.formula.terms:
        return [empty_state("Nothing to vary", "The model has no covariates. Add one under Conditions.")]
    curve = (
        controls.choice(
            view, f"{SHOWN}curve", "Curve to draw", {name: heading(name) for name in numbers_of(fit)}, size="xs"
        )
        if numbers_of(fit)
        else None
    )
    fields = html.Div([*(_field(view, fit, name) for name in fit.formula.fixed_columns), curve], className="fields")
    form = card(
        "What if…", fields, finding="Choose any conditions. The others keep this study's own mix.", name="what-if"
    )
    return [bootstrap_status(view), form, detail(_results(view))]


def _field(view: View, fit: ModelFit, name: str) -> Any:
    column, setting = fit.data.columns[name], f"{CHOSEN}{name}"
    if isinstance(column, Factor):
        levels = {EVERY: ANY} | {level: level_name(name, level) for level in column.levels}
        return controls.choice(view, setting, heading(name), levels, size="xs")
    seen = f"{column.min():.4g} to {column.max():.4g}"
    return controls.number(view, setting, heading(name), placeholder=seen, debounce=400, size="xs")


def _what_if(view: View) -> Rates:
    fit = request.fit(view)
    chosen = {
        name: view.settings[key] for name in fit.formula.fixed_columns if (key := f"{CHOSEN}{name}") in view.settings
    }
    return what_if(fit, chosen, request.bootstrap(view).replicates())


def _curve(view: View) -> EffectCurve:
    fit = request.fit(view)
    return effect_curve(fit, view.shown("curve", numbers_of(fit) or [""]), request.bootstrap(view).replicates())


def _results(view: View) -> Any:
    rates = _what_if(view)
    cards = [
        table_card(
            "The rate under those conditions",
            rates.table,
            "",
            view.table_link("what-if"),
            WHAT_IF_EXPLAINED.format(rates.meaning),
            rates.notes,
            name="rate",
        )
    ]
    if numbers_of(request.fit(view)):
        curve = _curve(view)
        explanation = caption("All other conditions keep the study's mix. The bands are 95% intervals at each value.")
        cards.append(figure_card(curve, findings.of_curve(curve), view.table_link("curve"), explanation, name="curve"))
    return beside(*cards)


TAB = Page(
    "What if",
    content,
    tables={"what-if": lambda view: _what_if(view).table, "curve": lambda view: _curve(view).table},
    detail=_results,
    job=request.bootstrap,
)
