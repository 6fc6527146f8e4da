"""Choosing a model: terms picked from lists, and the formula that they make, each following the other."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import dash_mantine_components as dmc
import pandas as pd
from dash import ClientsideFunction, Dash, Input, Output, Patch, State, ctx, html, no_update

from ....analysis.covariates.false_matches.model import FalseMatchModel
from ....analysis.covariates.false_matches.pairs import MATCHED
from ....analysis.covariates.family import families
from ....analysis.covariates.model import Model
from ....analysis.covariates.pairs import OWN_COLUMNS, RESPONSE, SUBJECT
from ....analysis.covariates.settings import (
    ERRORS,
    ESTIMATION,
    FALSE_MATCHES,
    FALSE_NON_MATCHES,
    MAKE_PARTITIONS,
    ModelSettings,
)
from ....analysis.errors import InputError
from ....analysis.glmm.columns import is_number
from ....analysis.glmm.formula import Formula, RandomTerm, Term, parse
from ... import controls
from ...view import View
from . import bands, presets
from .request import either_model, is_of_verification

LISTS = {
    "effects": ("Conditions", "Add a covariate"),
    "surfaces": ("Curved effects of numbers", "Add a surface"),
    "interactions": ("Interactions", "Add an interaction"),
    "random": ("Random effects", "Add a grouping"),
}
DEGREES = {1: "straight", 2: "quadratic", 3: "cubic"}

Part = Term | RandomTerm


@dataclass(frozen=True)
class Choices:
    """What a study's pairs offer for each list but the interactions, which follow from the chosen conditions."""

    effects: list[Part]
    surfaces: list[Part]
    random: list[Part]


def _choices(frame: pd.DataFrame) -> Choices:
    names = [
        name
        for name in frame.columns
        if name not in OWN_COLUMNS and frame[name].dtype.kind != "M" and frame[name].nunique() > 1
    ]
    numbers = [name for name in names if is_number(frame[name])]
    groups = [name for name in names if name not in numbers and frame[name].nunique() > 4]
    sides = [parents for family in families(names) if (parents := family.parents(names))]
    curved = [*(pair for pair in sides if pair[0] in numbers), *((name,) for name in numbers)]
    shared = [((gallery,), (probe,)) for probe, gallery in sides if probe in groups]
    return Choices(
        [Term.of(name) for name in names],
        [Term.of(*columns, degree=degree) for columns in curved for degree in (2, 3)],
        [RandomTerm(groupings) for groupings in (((SUBJECT,),), *shared, *(((name,),) for name in groups))],
    )


def _label(part: Part) -> str:
    if isinstance(part, RandomTerm):
        return part.name
    labels = []
    for variable in part.variables:
        related = list(families(variable.columns).items())
        name = (
            related[0][0].stem
            if len(related) == 1 and len(related[0][1]) == len(variable.columns) > 1
            else ", ".join(variable.columns)
        )
        labels.append(
            f"{name}, {DEGREES.get(variable.degree, f'degree {variable.degree}')}" if variable.degree else name
        )
    return " × ".join(labels)


def _model(view: View) -> Model | FalseMatchModel:
    return either_model(view, view.usable(ModelSettings))


def _response(view: View) -> str:
    return RESPONSE if is_of_verification(view) else MATCHED


def _given_text(view: View) -> str | None:
    return view.usable(ModelSettings).own_formula


def _lists(view: View, formula: Formula) -> dict[str, tuple[list[str], list[dict[str, str]]]]:
    """For each list, what the formula has of it and all that it offers."""
    choices = view.recall(_choices, _model(view).example_pairs)
    single = [term for term in formula.terms if len(term.variables) == 1]
    interactions = [term for term in formula.terms if len(term.variables) > 1]
    taken = {frozenset(term.variables) for term in interactions}
    crossed = [
        Term(pair)
        for pair in combinations((term.variables[0] for term in single[:40]), 2)
        if frozenset(pair) not in taken
    ]
    chosen_and_offered: dict[str, tuple[Iterable[Part], Iterable[Part]]] = {
        "effects": ([term for term in single if not term.variables[0].degree], choices.effects),
        "surfaces": ([term for term in single if term.variables[0].degree], choices.surfaces),
        "interactions": (interactions, crossed),
        "random": (formula.random, choices.random if is_of_verification(view) else []),
    }
    return {
        name: (
            list(map(str, chosen)),
            [{"value": str(part), "label": _label(part)} for part in dict.fromkeys([*offered, *chosen])],
        )
        for name, (chosen, offered) in chosen_and_offered.items()
    }


def _edited(view: View) -> list[str]:
    """Stands for the model that an edit is of. The edit ends when another is fitted."""
    return [view.handle.entry.id, _response(view), str(_given_text(view))]


def _fitted_text(view: View) -> str | None:
    """The formula as the user has it, with any terms that the partition in view has no use for."""
    with suppress(InputError):
        return str(_given_text(view) or _model(view).asked[0])
    return None


def _has_pairs(view: View) -> bool:
    with suppress(InputError):
        return not _model(view).example_pairs.empty
    return False


def _is_same(text: str, other: str) -> bool:
    with suppress(InputError):
        return parse(text) == parse(other)
    return text == other


def _switch(view: View) -> Any:
    kind = FALSE_NON_MATCHES if is_of_verification(view) else FALSE_MATCHES
    return controls.select("errors", ModelSettings.about("errors").label, ERRORS, kind, field="errors", redraws=True)


def panel(view: View) -> list[Any] | None:
    if (fitted := _fitted_text(view)) is None or not _has_pairs(view):
        # A threshold that gives no false match must stay at hand.
        return _with_settings(view) if view.study.covariates.names else None
    edit = view.pending.get("edit")
    text, formula, error = (
        edit["text"] if edit and edit["of"] == _edited(view) else fitted,
        parse(f"{_response(view)} ~ 1"),
        None,
    )
    try:
        formula = parse(text)
    except InputError as fault:
        error = str(fault)
    pickers = [
        dmc.MultiSelect(
            id=f"terms-{name}",
            label=LISTS[name][0],
            placeholder=LISTS[name][1],
            value=chosen,
            data=offered,
            searchable=True,
            hidePickedOptions=True,
            size="xs",
            limit=300,
            className="terms",
            display="none" if name == "random" and not offered else None,
        )
        for name, (chosen, offered) in _lists(view, formula).items()
    ]
    editor = dmc.Textarea(
        id="formula",
        name="formula" if is_of_verification(view) else "false_match_formula",
        label="Formula",
        value=text,
        error=error,
        autosize=True,
        debounce=600,
        size="xs",
        className="formula",
        spellCheck=False,
    )
    pinned = html.Div([editor, dmc.Button("Fit this model", id="fit")], className="pinned")
    return [*_with_settings(view, *pickers, bands.form(view)), pinned]


def _with_settings(view: View, *terms: Any) -> list[Any]:
    """The controls of the settings that this kind of error has, around those of the terms."""
    groups = controls.grouped(view, ModelSettings, own={"partition_by": presets.made_partitions(view)})
    groups[""] = [_switch(view), *groups[""], *terms]
    groups[ESTIMATION] += presets.as_in_paper(view)
    if not is_of_verification(view):
        del groups[ESTIMATION], groups[MAKE_PARTITIONS]
    return controls.laid_out(view, groups)


def _from_lists(picked: list[list[str]], removed_from: Formula | None, response: str = RESPONSE) -> str:
    """Taking out a condition also takes out its interactions."""
    formula = parse(f"{response} ~ {' + '.join(part for parts in picked for part in parts) or '1'}")
    gone = (
        {term.variables[0] for term in removed_from.terms if len(term.variables) == 1 and term not in formula.terms}
        if removed_from
        else set()
    )
    return str(
        Formula(
            response, None, tuple(term for term in formula.terms if gone.isdisjoint(term.variables)), formula.random
        )
    )


def register(app: Dash) -> None:
    app.clientside_callback(ClientsideFunction("address", "fit"), Input("fit", "n_clicks"), prevent_initial_call=True)

    @app.callback(
        Output("not-applied", "hidden"),
        Output("pending", "data", allow_duplicate=True),
        Input("formula", "value", allow_optional=True),
        Input("address", "data"),
        Input("fit", "id", allow_optional=True),  # which is there again whenever the panel is drawn
        prevent_initial_call=True,
    )
    def keep(text: str | None, address: str, _drawn: object) -> tuple[Any, Any]:
        """An edit that is not fitted yet is marked, and outlasts the panel's being drawn anew."""
        fitted = None
        with suppress(InputError):  # the page that is being left may still have its editor
            fitted = None if text is None else _fitted_text(view := View.at(address))
        if text is None or fitted is None:
            return True, no_update
        pending, is_fitted = Patch(), _is_same(text, fitted)
        if ctx.triggered_id == "formula":
            pending["edit"] = None if is_fitted else {"of": _edited(view), "text": text}
        return is_fitted, pending

    @app.callback(
        Output("formula", "value"),
        Output("formula", "error"),
        [Output(f"terms-{name}", "value") for name in LISTS],
        [Output(f"terms-{name}", "data") for name in LISTS],
        Input("formula", "value"),
        [Input(f"terms-{name}", "value") for name in LISTS],
        State("address", "data"),
        prevent_initial_call=True,
    )
    def follow(text: str, *picked_and_address: Any) -> list[Any]:
        *picked, address = picked_and_address
        typed, formula, error = ctx.triggered_id == "formula", None, None
        try:
            formula = parse(text)
        except InputError as fault:
            error = str(fault)
        if not typed:
            try:
                text, error = _from_lists(picked, formula, _response(View.at(address))), None
                formula = parse(text)
            except InputError as fault:
                error = str(fault)
        if error or formula is None:
            return [no_update, error, *[no_update] * (2 * len(LISTS))]
        lists = _lists(View.at(address), formula).values()
        return [
            no_update if typed else text,
            None,
            *(chosen for chosen, _ in lists),
            *(offered for _, offered in lists),
        ]
