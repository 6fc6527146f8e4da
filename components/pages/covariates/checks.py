"""Whether the fit can be trusted."""

from typing import Any

from dash import html

from ....analysis.covariates.diagnostics import Diagnostics, diagnose
from ...findings import covariates as findings
from ...view import View
from ...widgets import beside, card, figure_card, icon, table_card
from ..page import Page
from . import request


def _diagnostics(view: View) -> Diagnostics:
    return diagnose(request.fit(view))


def content(view: View) -> list[Any]:
    found = _diagnostics(view)
    items = [
        html.Li([html.Span(icon(verdict), title=verdict), html.Strong(name), html.Span(finding)], className=verdict)
        for name, verdict, finding in found.checks.itertuples(index=False)
    ]
    return [
        card(
            "Can this fit be trusted?",
            html.Ul(items, className="checklist"),
            finding=findings.of_diagnostics(found),
            name="checks",
        ),
        beside(
            figure_card(
                found,
                "Pairs are grouped by their predicted rate. A good model puts every group on the line.",
                view.table_link("calibration"),
                name="calibration",
            ),
            figure_card(
                found,
                "A curve or a run of points outside the band would show something that the model misses.",
                view.table_link("residuals"),
                name="residuals",
                residuals=True,
            ),
        ),
        beside(
            table_card(
                "Thin cells",
                found.thin_cells,
                "",
                view.table_link("thin-cells"),
                "Merging levels, or dropping an interaction, gives them more pairs.",
            )
            if len(found.thin_cells)
            else None,
            table_card(
                "Covariates that go together",
                found.confounded,
                "",
                view.table_link("confounded"),
                "At a correlation of 1, one follows from the other.",
            )
            if len(found.confounded)
            else None,
        ),
    ]


TAB = Page(
    "Checks",
    content,
    tables={
        "calibration": lambda view: _diagnostics(view).calibration,
        "residuals": lambda view: _diagnostics(view).residuals,
        "thin-cells": lambda view: _diagnostics(view).thin_cells,
        "confounded": lambda view: _diagnostics(view).confounded,
    },
)
