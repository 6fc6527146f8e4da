"""Choosing a model: terms picked from lists, and the formula that they make, each following the other."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import dash_mantine_components as dmc
from dash import ClientsideFunction, Dash, Input, Output, State, ctx, html, no_update

from ....analysis.covariates.family import families
from ....analysis.covariates.pairs import OWN_COLUMNS, RESPONSE, SUBJECT, MatedPairs
from ....analysis.errors import InputError
from ....analysis.glmm.columns import is_number
from ....analysis.glmm.formula import Formula, RandomTerm, Term, Variable, parse
from ....server.memory import remembered
from ...view import View
from . import request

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


@remembered
def _choices(pairs: MatedPairs) -> Choices:
    frame = pairs.frame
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
        [Term((Variable((name,)),)) for name in names],
        [Term((Variable(columns, degree),)) for columns in curved for degree in (2, 3)],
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


def _lists(view: View, formula: Formula) -> dict[str, tuple[list[str], list[dict[str, str]]]]:
    """For each list, what the formula has of it and all that it offers."""
    choices = _choices(request.opening_pairs(view))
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
        "random": (formula.random, choices.random),
    }
    return {
        name: (
            list(map(str, chosen)),
            [{"value": str(part), "label": _label(part)} for part in dict.fromkeys([*offered, *chosen])],
        )
        for name, (chosen, offered) in chosen_and_offered.items()
    }


def model_form(view: View, *before_formula: Any) -> list[Any]:
    try:
        formula = request.formula(view)
        text, error = str(formula), None
    except InputError as fault:
        formula, text, error = request.opening(view)[0], view.settings["formula"], str(fault)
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
        )
        for name, (chosen, offered) in _lists(view, formula).items()
    ]
    editor = dmc.Textarea(
        id="formula",
        label="Formula",
        value=text,
        error=error,
        autosize=True,
        debounce=True,
        size="xs",
        className="formula",
        spellCheck=False,
    )
    drawn: dict[str, Any] = {"data-drawn": text}
    return [
        *pickers,
        *before_formula,
        html.Div([editor, dmc.Button("Fit this model", id="fit")], className="pinned", **drawn),
    ]


def _from_lists(picked: list[list[str]], removed_from: Formula | None) -> str:
    """Taking out a condition also takes out its interactions."""
    formula = parse(f"{RESPONSE} ~ {' + '.join(part for parts in picked for part in parts) or '1'}")
    gone = (
        {term.variables[0] for term in removed_from.terms if len(term.variables) == 1 and term not in formula.terms}
        if removed_from
        else set()
    )
    return str(
        Formula(
            RESPONSE, None, tuple(term for term in formula.terms if gone.isdisjoint(term.variables)), formula.random
        )
    )


def register(app: Dash) -> None:
    app.clientside_callback(ClientsideFunction("address", "fit"), Input("fit", "n_clicks"), prevent_initial_call=True)

    app.clientside_callback(
        ClientsideFunction("address", "asInPaper"), Input("as-in-paper", "n_clicks"), prevent_initial_call=True
    )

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
                text, error = _from_lists(picked, formula), None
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
