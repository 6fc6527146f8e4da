"""Which algorithm is better, and where two disagree."""

from typing import Any

import pandas as pd
from dash import html

from ...analysis.comparison.compare import compare
from ...analysis.comparison.results import Comparison, Duel
from ...analysis.covariates.observed import Conditions, ObservedRates
from ...analysis.errors import InputError
from ...server.memory import remembered
from .. import controls
from ..findings import comparison as findings
from ..findings.accuracy import of_verification
from ..view import View
from ..widgets import beside, caption, detail, empty_state, figure_card, folded, notes, section, table, table_card
from ..wording import heading
from . import thresholds
from .page import Page

_compare = remembered(compare)
_conditions_of = remembered(Conditions.of)
_rates = remembered(Conditions.rates)

DIFFERENCES_EXPLAINED = (
    "Both algorithms are measured on the pairs that both have, each at its own threshold for the target FMR, "
    "and on the same resamples. One is better where the interval of the difference leaves out zero."
)


CONDITIONS_EXPLAINED = (
    "Plain rates with 95% intervals, each algorithm at its own threshold. Other conditions are not allowed for: "
    "the Covariates page does that."
)


def comparison(view: View) -> Comparison:
    return _compare(view.study, thresholds.targets(view, "fmr"), thresholds.resampling(view), (), view.partition)


def _conditions(view: View) -> Conditions:
    return _conditions_of(view.study, thresholds.targets(view, "fmr"), (), view.partition)


def _by_condition(view: View) -> ObservedRates:
    conditions = _conditions(view)
    return _rates(conditions, view.shown("condition", conditions.names or [""]), thresholds.resampling(view))


def _conditions_cards(view: View) -> list[Any]:
    try:
        found, names = _by_condition(view), _conditions(view).names
    except InputError as reason:
        return [section("Where each fails"), caption(str(reason))]
    labels = {name: heading(name) for name in sorted(names, key=heading)}
    return [
        section("Where each fails", controls.shown(view, "condition", labels, names[0], as_list=True)),
        figure_card(
            found,
            findings.of_conditions(found),
            view.table_link("conditions"),
            caption(CONDITIONS_EXPLAINED),
            notes(found.notes),
            name="conditions-compared",
        ),
    ]


def _duels(view: View) -> dict[str, Duel]:
    return {str(place + 1): duel for place, duel in enumerate(comparison(view).duels)}


def _duel(view: View) -> Duel:
    return _duels(view)[view.shown("pair", list(_duels(view)))]


def _closer_look(view: View) -> Any:
    duel = _duel(view)
    rows = duel.differences.rename(columns={"first_rate": f"rate: {duel.first}", "second_rate": f"rate: {duel.second}"})
    explanation = f"{DIFFERENCES_EXPLAINED} {thresholds.intervals_explained(view)}"
    pairs = {key: f"{duel.first} and {duel.second}" for key, duel in _duels(view).items()}
    cards = [
        *_conditions_cards(view),
        section("Two at a time", controls.shown(view, "pair", pairs)),
        table_card(
            f"{duel.first} less {duel.second}",
            rows,
            duel.verdict,
            view.table_link("differences"),
            explanation,
            name="differences",
        ),
    ]
    if duel.disagreement:
        listing = folded("The mated pairs that only one accepts", table(duel.disagreement.table))
        finding = findings.of_disagreement(duel, duel.disagreement.counts)
        cards.append(
            figure_card(duel.disagreement, finding, view.table_link("disagreement"), listing, name="disagreement")
        )
    return html.Div(cards, className="stack")


def content(view: View) -> list[Any]:
    if len(view.study.algorithms) < 2:
        message = "Add a second algorithm's scores on the same samples, to see which is better and where they disagree."
        return [empty_state("This study has one algorithm", message, "Add scores", view.link("files"))]
    found = comparison(view)
    return [
        beside(
            figure_card(
                found, findings.of_comparison(found), view.table_link("differences"), notes(found.notes), name="verdict"
            ),
            figure_card(
                found.rates,
                of_verification(found.rates),
                view.table_link("det"),
                caption("Lower is better. Each marker is that algorithm's threshold."),
                name="det",
            ),
        ),
        detail(_closer_look(view)),
    ]


def panel(view: View) -> list[Any] | None:
    if len(view.study.algorithms) < 2:
        return None
    partition = controls.one_of(view, "partition", view.study.partitions, "All partitions")
    return [partition, controls.target_fmr(view), folded("Advanced", *thresholds.advanced_controls(view))]


PAGE = Page(
    "Compare",
    content,
    panel,
    {
        "differences": lambda view: comparison(view).table,
        "conditions": lambda view: _by_condition(view).table,
        "det": lambda view: comparison(view).rates.curves,
        "disagreement": lambda view: found.table if (found := _duel(view).disagreement) else pd.DataFrame(),
    },
    detail=_closer_look,
)
