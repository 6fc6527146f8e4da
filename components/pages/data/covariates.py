"""The covariates: their types, missing values and distributions, and the ids that did not join."""

from typing import Any

from ....analysis.exploration.tabulation import Tabulation, tabulate
from ... import controls
from ...findings import data as findings
from ...view import EVERY, View
from ...widgets import (
    caption,
    card,
    csv_link,
    detail,
    figure_card,
    folded,
    needs_covariates,
    section,
    table,
)
from ..page import Page
from .scores import inspection


def _names(view: View) -> list[str]:
    return list(dict.fromkeys(inspection(view.study).covariates["name"]))


def _tabulation(view: View) -> Tabulation:
    names = _names(view) or [EVERY]
    by = view.shown("across", [EVERY, *names])
    return tabulate(view.study, view.shown("column", names), None if by == EVERY else by)


def distribution(view: View) -> Any:
    found = _tabulation(view)
    counts = folded("The counts", table(found.table, as_named=True), is_open=found.by is not None)
    return figure_card(found, findings.of_tabulation(found), view.table_link("counts"), counts, name="counts")


def content(view: View) -> list[Any]:
    found, names = inspection(view.study), _names(view)
    joins = card(
        "How the tables joined",
        *map(caption, found.joins),
        folded("The ids that did not join", table(found.unjoined), is_open=len(found.unjoined) <= 10)
        if len(found.unjoined)
        else None,
        finding=findings.of_joins(found),
        actions=[csv_link(view.table_link("unjoined"))] if len(found.unjoined) else (),
        name="joins",
    )
    if not names:
        return [needs_covariates(view), joins if found.joins else None]
    choices = (
        controls.shown(view, "column", {name: name for name in names}, as_list=True),
        controls.shown(view, "across", {EVERY: "Alone"} | {name: f"by {name}" for name in names}, as_list=True),
    )
    listing = card(
        "All covariates",
        table(found.covariates),
        finding=findings.of_missing(found),
        actions=[csv_link(view.table_link("covariates"))],
    )
    return [section("Distribution", *choices), detail(distribution(view)), listing, joins if found.joins else None]


TAB = Page(
    "Covariates and ids",
    content,
    tables={
        "counts": lambda view: _tabulation(view).table,
        "covariates": lambda view: inspection(view.study).covariates,
        "unjoined": lambda view: inspection(view.study).unjoined,
    },
    detail=distribution,
)
