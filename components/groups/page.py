"""Error rates by group, and the way from a gap to the model that allows for other covariates."""

from dataclasses import replace
from typing import Any

from dash import dcc

from ...analysis.covariates.model import Model
from ...analysis.covariates.proposal import with_covariates
from ...analysis.covariates.settings import ModelSettings
from ...analysis.errors import InputError
from ...analysis.groups.results import GroupRates
from ...analysis.registry import ANALYSES
from ..cards import Card, Part
from ..exhibit import exhibits
from ..page import Page
from ..view import View


def content(view: View) -> list[Part]:
    rates = view.result("groups")
    first, *others = exhibits(rates)
    return [Card(first, below=_adjusted(view, rates)), *others]


def _adjusted(view: View, rates: GroupRates) -> Any:
    try:
        model = Model(view.study, view.checked(ModelSettings).changed(select=False), view.runner)
        formula = with_covariates(model.asked[0], rates.by, model.opening_pairs.frame)
    except InputError:
        return None
    link = view.link("covariates", formula=str(formula), covariates_tab="rates")
    return dcc.Link("See whether the gap remains once other covariates are allowed for", href=link, className="onward")


TABS = {"groups": replace(Page.of(ANALYSES["groups"]), content=content)}
