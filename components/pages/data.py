"""What was read."""

from functools import lru_cache
from typing import Any

from ...analysis.study.inspection import inspect
from ...analysis.verification.distributions import distributions
from .. import controls
from ..findings import accuracy as findings
from ..view import View
from ..widgets import caption, card, csv_link, empty_state, figure_card, notes, table
from .page import Page

_inspect = lru_cache(maxsize=8)(inspect)
_distributions = lru_cache(maxsize=8)(distributions)

CELLS_EXPLAINED = (
    "A mated pair is two samples of one subject. Each cell of probes × gallery is of exactly one kind, and only "
    "mated and "
    "non-mated pairs enter the rates. A comparison with no score counts as failed, and so as a rejection."
)
ALWAYS_SHOWN = ("mated", "non_mated")


def panel(view: View) -> list[Any] | None:
    algorithm = controls.one_of(view, "algorithm", view.study.algorithms)
    return None if algorithm is None else [algorithm]


def content(view: View) -> list[Any]:
    found = _inspect(view.study)
    histogram = _distributions(view.study, view.algorithm)
    cells = found.scores[[name for name, column in found.scores.items() if name in ALWAYS_SHOWN or column.any()]]
    covariates = card(
        "Covariates",
        table(found.covariates),
        caption(" ".join(found.joins)),
        actions=[csv_link(view.table_link("covariates"))],
    )
    return [
        figure_card(histogram, findings.of_scores(histogram, found), view.table_link("scores"), name="scores"),
        card(
            "Cells",
            table(cells),
            caption(CELLS_EXPLAINED),
            notes(found.notes),
            actions=[csv_link(view.table_link("cells"))],
        ),
        covariates if len(found.covariates) else needs_covariates(view),
    ]


def needs_covariates(view: View) -> Any:
    return empty_state(
        "This study has no covariates yet",
        "To learn under which conditions the matcher fails, add a table with a row for each sample or each subject, "
        "and columns such as pose, lighting or age.",
        "Add covariates",
        view.link("files"),
    )


PAGE = Page(
    "Data",
    content,
    panel,
    {
        "scores": lambda view: _distributions(view.study, view.algorithm).table,
        "cells": lambda view: _inspect(view.study).scores,
        "covariates": lambda view: _inspect(view.study).covariates,
    },
)
