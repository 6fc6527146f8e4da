"""The scores: their distributions, the kinds of cell, and the pairs whose labels are in doubt."""

from typing import Any

from ....analysis.exploration.inspection import inspect
from ....analysis.exploration.suspects import suspects
from ....analysis.verification.distributions import distributions
from ....server.memory import remembered
from ... import thumbnails
from ...findings import data as findings
from ...view import View
from ...widgets import beside, caption, card, csv_link, figure_card, notes, table, table_card
from ..page import Page

inspection = remembered(inspect)
_distributions = remembered(distributions)
_suspects = remembered(suspects)

CELLS_EXPLAINED = (
    "A mated pair is two samples of one subject. Each cell of probes × gallery is of exactly one kind, and only "
    "mated and non-mated pairs enter the rates. A comparison with no score counts as failed, and so as a rejection."
)
ALWAYS_SHOWN = ("mated", "non_mated")


def content(view: View) -> list[Any]:
    found = inspection(view.study)
    histogram = _distributions(view.study, view.algorithm)
    cells = found.scores[[name for name, column in found.scores.items() if name in ALWAYS_SHOWN or column.any()]]
    return [
        figure_card(histogram, findings.of_scores(histogram, found), view.table_link("scores"), name="scores"),
        card(
            "Cells",
            table(cells),
            caption(CELLS_EXPLAINED),
            notes(found.notes),
            actions=[csv_link(view.table_link("cells"))],
            name="cells",
        ),
        _suspect_cards(view) if view.study.has_ids else None,
    ]


def _suspect_cards(view: View) -> Any:
    found, link = _suspects(view.study, view.algorithm), view.table_link("suspects")
    best = table_card(
        "Non-mated pairs that look most alike",
        found.non_mated.rename(columns={"share": "beats_mated"}),
        findings.of_best_non_mated(found),
        link,
        "Such a pair may be one person under two ids, or twins.",
        leading=thumbnails.of_pairs(view, found.non_mated),
        name="suspects",
    )
    worst = table_card(
        "Mated pairs that look least alike",
        found.mated.rename(columns={"share": "beaten_by_non_mated"}),
        findings.of_worst_mated(found),
        link,
        "A sample that keeps coming up here may be filed under the wrong subject, or be unusable.",
        leading=thumbnails.of_pairs(view, found.mated),
        name="suspects",
    )
    return beside(best if len(found.non_mated) else None, worst if len(found.mated) else None)


TAB = Page(
    "Scores",
    content,
    tables={
        "scores": lambda view: _distributions(view.study, view.algorithm).table,
        "cells": lambda view: inspection(view.study).scores,
        "suspects": lambda view: _suspects(view.study, view.algorithm).table,
    },
)
