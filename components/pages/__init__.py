"""A study's pages, by their name in the address."""

from ...analysis.errors import unknown
from ..view import View
from . import accuracy, compare, covariates, data, failures, files, manage, report
from .page import Page

PAGES = {
    "files": files.PAGE,
    "data": data.PAGE,
    "accuracy": accuracy.PAGE,
    "covariates": covariates.PAGE,
    "failures": failures.PAGE,
    "compare": compare.PAGE,
    "report": report.PAGE,
    "manage": manage.PAGE,
}


def page_of(view: View) -> Page:
    if view.page not in PAGES:
        raise unknown("page", view.page, PAGES)
    return PAGES[view.page if view.handle.is_ready else "files"]
