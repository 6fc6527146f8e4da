"""What was read."""

from typing import Any

from dash import Dash

from ... import controls
from ...view import View
from ..page import Page, Tabs
from . import covariates, matrix, regions, scores, subset

TABS = Tabs("look", {"scores": scores.TAB, "matrix": matrix.TAB, "covariates": covariates.TAB, "regions": regions.TAB})


def panel(view: View) -> list[Any] | None:
    parts = [controls.one_of(view, "algorithm", view.study.algorithms), subset.form(view)]
    return [part for part in parts if part is not None] or None


def register(app: Dash) -> None:
    matrix.register(app)
    subset.register(app)


PAGE = Page("Data", TABS.content, panel, TABS.tables, register, TABS.detail)
