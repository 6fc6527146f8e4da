"""Where a model's variation comes from, and whether the fit can be trusted."""

from dash import html

from ....analysis.covariates.fit import Fit
from ... import controls
from ...cards import Card, Detail, Part
from ...exhibit import exhibits
from ...view import View
from ...widgets import icon, section
from ...wording import heading
from ..further_exhibits import ranking
from .request import model_of


def sources(view: View) -> list[Part]:
    fit = model_of(view).fit
    shares = exhibits(view.recall(Fit.variation, fit))
    if not fit.groupings:
        return list(shares)
    effects = view.recall(Fit.random_effects, fit)
    groupings = {grouping.name: heading(grouping.name) for grouping in fit.groupings}
    return [
        *shares,
        *(exhibit for exhibit in exhibits(effects) if not exhibit.names_samples),
        section("The hardest and the easiest", controls.shown(view, "grouping", groupings)),
        Detail(list(ranking(effects, view.shown("grouping", list(groupings))))),
    ]


def checks(view: View) -> list[Part]:
    diagnostics = view.recall(Fit.diagnostics, model_of(view).fit)
    items = [
        html.Li([html.Span(icon(verdict), title=verdict), html.Strong(name), html.Span(finding)], className=verdict)
        for name, verdict, finding in diagnostics.checks.itertuples(index=False)
    ]
    first, *others = exhibits(diagnostics)
    return [Card(first, body=html.Ul(items, className="checklist")), *others]
