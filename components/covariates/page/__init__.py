"""Under which conditions a matcher errs: one model, and a tab for each question about it."""

from dash import Dash

from ...page import Page
from . import bands, carry_over, model_form, numbers, presets, rates, request, selection, trust
from .request import is_of_verification


def _register_panel(app: Dash) -> None:
    for part in (model_form, presets, bands):
        part.register(app)


TABS = {
    "rates": Page("Rates", rates.content, model_form.panel, _register_panel, request.bootstrap_job),
    "differences": Page("Tests and differences", rates.differences, model_form.panel, job=request.bootstrap_job),
    "numbers": Page("What if", numbers.content, model_form.panel, job=request.bootstrap_job),
    "frequent": Page("Subjects", rates.frequent, model_form.panel, is_listed=lambda view: not is_of_verification(view)),
    "sources": Page("Subjects and places", trust.sources, model_form.panel, is_listed=is_of_verification),
    "selection": Page(
        "Select terms",
        selection.content,
        model_form.panel,
        selection.register,
        request.selection_job,
        is_of_verification,
    ),
    "checks": Page("Checks", trust.checks, model_form.panel, is_listed=is_of_verification),
    "carry-over": Page("What carries over", carry_over.content, model_form.panel, is_listed=is_of_verification),
}
