"""Which effects carry over: between partitions, between algorithms and between studies."""

from collections.abc import Callable
from functools import partial
from typing import Any

import dash_mantine_components as dmc

from ....analysis.covariates.fitting import without_constants
from ....analysis.covariates.means import factors_of
from ....analysis.covariates.pairs import PARTITION, MatedPairs
from ....analysis.covariates.side_by_side import PartitionTable, SideBySide, partition_table, side_by_side
from ....analysis.covariates.universality import Universality, universality
from ....analysis.errors import InputError
from ....analysis.glmm.fit import ModelFit
from ....server.context import current_user, current_workspace, open_study
from ....server.models import fit_of, pairs_of
from ... import controls
from ...findings import covariates as findings
from ...view import SHOWN, View
from ...widgets import caption, detail, empty_state, figure_card, notes, section, stack, table_card
from ..page import Page
from . import request

OTHERS = f"{SHOWN}studies"
UNIVERSALITY_EXPLAINED = (
    "The move is how far a covariate's effect differs between partitions, in points of the verification rate. It is "
    "universal only if that is shown to be under 2 points, and undetermined if the data cannot tell."
)
TERMS_EXPLAINED = (
    "A term carries over if it is significant for each, some two levels differ the same way in all, and none "
    "clearly the opposite way."
)


def _universality(view: View) -> Universality:
    return request.refitted(view, universality)


def _partition_table(view: View) -> PartitionTable:
    return partition_table([request.pairs(view, name) for name in view.study.algorithms])


def content(view: View) -> list[Any]:
    others = [
        {"value": entry.id, "label": entry.name}
        for entry in current_workspace().studies(current_user())
        if entry.summary and entry.id != view.handle.entry.id
    ]
    picker = dmc.MultiSelect(
        id=controls.setting_id(OTHERS, ""),
        data=others,
        value=_other_studies(view),
        placeholder="Add another study",
        size="xs",
        miw=260,
        **{"aria-label": "Other studies"},
    )
    cards: list[Any] = [
        section("Across algorithms and studies", picker if others or _other_studies(view) else None),
        detail(_models(view)),
    ]
    if PARTITION in factors_of(request.fit(view)):
        found = _universality(view)
        cards += [
            section("Across partitions"),
            table_card(
                "Observed verification rates",
                _partition_table(view).table,
                "",
                view.table_link("partitions"),
                "Each algorithm has one threshold for all partitions.",
            ),
            table_card(
                "Which covariates act alike in all",
                found.table,
                findings.of_universality(found),
                view.table_link("universality"),
                UNIVERSALITY_EXPLAINED,
                name="universality",
            ),
        ]
    return cards


def _other_studies(view: View) -> list[str]:
    return list(filter(None, view.settings.get(OTHERS, "").split(",")))


def _fits(view: View) -> tuple[dict[str, ModelFit], list[str]]:
    """Those that the model fits, and why it does not fit the rest."""
    fits: dict[str, ModelFit] = {}
    reasons, fmr = [], request.pairs(view).fmr_target

    def add(label: str, pairs: Callable[[], MatedPairs]) -> None:
        try:
            formula = without_constants(request.formula(view), pairs().frame)
            fits[f"{label} ({len(fits) + 1})" if label in fits else label] = fit_of(
                pairs(), formula, request.method(view)
            )
        except InputError as error:
            reasons.append(f"{label} is left out. {error}")

    for name in view.study.algorithms:
        add(name, partial(request.pairs, view, name))
    for study_id in _other_studies(view):
        try:
            study = open_study(study_id).load()
        except InputError as error:
            reasons.append(f"A chosen study is left out. {error}")
            continue
        for name in study.algorithms:
            add(f"{study.name}: {name}", partial(pairs_of, study, fmr, name, None, None))
    return fits, reasons


def _compared(view: View) -> SideBySide:
    return side_by_side(_fits(view)[0])


def _models(view: View) -> Any:
    fits, reasons = _fits(view)
    if len(fits) < 2:
        return empty_state(
            "Nothing to set beside this model",
            " ".join(reasons) or "Add another algorithm's scores, or another study with the same covariates.",
        )
    found = side_by_side(fits)
    cards = [
        table_card(
            "Which effects carry over",
            found.table,
            findings.of_side_by_side(found),
            view.table_link("terms-compared"),
            TERMS_EXPLAINED,
            name="carry-over",
        )
    ]
    if found.strata:
        explanation = caption("With model-based intervals that hold jointly in each block.")
        cards.insert(
            0,
            figure_card(
                found, "The same model, fitted to each.", view.table_link("means-compared"), explanation, name="strata"
            ),
        )
    return stack(notes(reasons), *cards)


TAB = Page(
    "What carries over",
    content,
    tables={
        "universality": lambda view: _universality(view).table,
        "partitions": lambda view: _partition_table(view).table,
        "terms-compared": lambda view: _compared(view).table,
        "means-compared": lambda view: (_compared(view).strata or _compared(view)).table,
    },
    detail=_models,
)
