"""The rate along a number, and at any values that the user chooses."""

from typing import Any

import dash_mantine_components as dmc
from dash import html

from ....analysis.covariates.curves import effect_curve, numbers_of, what_if
from ....analysis.errors import InputError
from ....analysis.glmm.columns import Factor
from ....analysis.glmm.fit import ModelFit
from ... import controls
from ...cards import Detail, Part
from ...exhibit import exhibits
from ...view import EVERY, SHOWN, View
from ...widgets import card, empty_state, problem
from ...wording import heading, level_name
from .request import summary_of

CHOSEN = f"{SHOWN}if_"


def content(view: View) -> list[Part]:
    bar, summary = summary_of(view)
    fit, numbers = summary.fit, numbers_of(summary.fit)
    if not fit.formula.terms:
        return [empty_state("Nothing to vary", "The model has no covariates. Add one under Conditions.")]
    chosen = {name: view.settings[key] for name in fit.formula.fixed_columns if (key := CHOSEN + name) in view.settings}
    fields = [_field(fit, name, chosen.get(name)) for name in fit.formula.fixed_columns]
    try:
        results: list[Part] = [*exhibits(what_if(fit, chosen, summary.replicates))]
    except InputError as error:
        results = [problem(error)]
    if numbers:
        number, labels = view.shown("curve", numbers), {name: heading(name) for name in numbers}
        fields.append(controls.select(f"{SHOWN}curve", "Curve to draw", labels, number, size="xs"))
        results += exhibits(view.recall(effect_curve, fit, number, summary.replicates))
    finding = "Choose any conditions. The others keep this study's own mix."
    return [
        bar,
        card("What if…", html.Div(fields, className="fields"), finding=finding, name="what-if"),
        Detail(results),
    ]


def _field(fit: ModelFit, name: str, value: str | None) -> Any:
    column, key, label = fit.data.columns[name], CHOSEN + name, heading(name)
    if isinstance(column, Factor):
        levels = {EVERY: "As in the study"} | {level: level_name(name, level) for level in column.levels}
        return controls.select(key, label, levels, value or EVERY, size="xs")
    seen = f"{column.min():.4g} to {column.max():.4g}"
    return dmc.TextInput(
        id=controls.control_id(key), label=label, value=value or "", placeholder=seen, debounce=400, size="xs"
    )
