"""A study's pages, by their name in the address. Those of the analyses are made from the registry."""

from importlib import import_module
from importlib.util import find_spec

from ...analysis.errors import unknown
from ...analysis.registry import ANALYSES, Analysis
from ..page import Page
from ..view import View
from . import files, manage, report

TITLES = {
    "data": "Data",
    "accuracy": "Accuracy",
    "covariates": "Covariates",
    "failures": "Failure prediction",
    "compare": "Compare",
    "requirements": "Requirements",
}


def _tabs(analysis: Analysis) -> dict[str, Page]:
    """An analysis's tabs: those in its topic's `page` module, if it needs more than controls and exhibits."""
    module = f"{__package__.rpartition('.')[0]}.{analysis.topic}.page"
    return import_module(module).TABS if find_spec(module) else {analysis.name: Page.of(analysis)}


def _of_analyses() -> dict[str, Page]:
    tabs: dict[str, dict[str, Page]] = {name: {} for name in TITLES}
    for analysis in ANALYSES.values():
        tabs.setdefault(analysis.page, {}).update(_tabs(analysis))
    return {name: Page(TITLES.get(name, name.title()), tabs=tabs[name]) for name in tabs}


PAGES = {"files": files.PAGE, **_of_analyses(), "report": report.PAGE, "manage": manage.PAGE}


def page_of(view: View) -> Page:
    if view.page not in PAGES:
        raise unknown("page", view.page, PAGES)
    return PAGES[view.page if view.handle.is_ready else "files"]
