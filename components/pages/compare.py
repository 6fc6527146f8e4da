"""Which algorithm is better, and where two disagree."""

from typing import Any

import pandas as pd
from dash import html

from ...analysis.comparison.compare import compare
from ...analysis.comparison.results import Comparison, Duel
from ...server.memory import remembered
from .. import controls
from ..findings import accuracy as findings
from ..view import View
from ..widgets import caption, detail, empty_state, figure_card, folded, notes, section, side_by_side, table, table_card
from .accuracy import request
from .page import Page

_compare = remembered(compare)

DIFFERENCES_EXPLAINED = (
    "Both algorithms are measured on the pairs that both have, each at its own threshold for the target FMR, and "
    "on the "
    "same resamples. One is better where the interval of the difference leaves out zero."
)


def comparison(view: View) -> Comparison:
    return _compare(view.study, request.targets(view, "fmr"), request.resampling(view), (), request.scope(view)[1])


def _duels(view: View) -> dict[str, Duel]:
    return {str(place + 1): duel for place, duel in enumerate(comparison(view).duels)}


def _duel(view: View) -> Duel:
    return _duels(view)[view.shown("pair", list(_duels(view)))]


def two_algorithms(view: View) -> Any:
    duel = _duel(view)
    rows = duel.differences.rename(columns={"first_rate": f"rate: {duel.first}", "second_rate": f"rate: {duel.second}"})
    explanation = f"{DIFFERENCES_EXPLAINED} {request.intervals_explained(view)}"
    cards = [
        table_card(
            f"{duel.first} less {duel.second}",
            rows,
            duel.verdict,
            view.table_link("differences"),
            explanation,
            name="differences",
        )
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
    pairs = {key: f"{duel.first} and {duel.second}" for key, duel in _duels(view).items()}
    return [
        side_by_side(
            figure_card(
                found, findings.of_comparison(found), view.table_link("differences"), notes(found.notes), name="verdict"
            ),
            figure_card(
                found.rates,
                findings.of_verification(found.rates),
                view.table_link("det"),
                caption("Lower is better. Each marker is that algorithm's threshold."),
                name="det",
            ),
        ),
        section("Two at a time", controls.shown(view, "pair", pairs)) if len(pairs) > 1 else None,
        detail(two_algorithms(view)),
    ]


def panel(view: View) -> list[Any] | None:
    if len(view.study.algorithms) < 2:
        return None
    partition = controls.one_of(view, "partition", view.study.partitions, "All partitions")
    return [partition, controls.target_fmr(view), folded("Advanced", *request.advanced_controls(view))]


PAGE = Page(
    "Compare",
    content,
    panel,
    {
        "differences": lambda view: comparison(view).table,
        "det": lambda view: comparison(view).rates.curves,
        "disagreement": lambda view: found.table if (found := _duel(view).disagreement) else pd.DataFrame(),
    },
    detail=two_algorithms,
)
