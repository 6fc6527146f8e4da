"""What was read."""

from typing import Any

from ... import controls
from ...view import View
from ..page import Tabs
from . import covariates, matrix, regions, scores, subset

TABS = Tabs(
    "data_tab", {"scores": scores.TAB, "matrix": matrix.TAB, "covariates": covariates.TAB, "regions": regions.TAB}
)


def panel(view: View) -> list[Any] | None:
    parts = [controls.one_of(view, "algorithm", view.study.algorithms), subset.form(view)]
    return [part for part in parts if part is not None] or None


PAGE = TABS.page("Data", panel, subset.register)
