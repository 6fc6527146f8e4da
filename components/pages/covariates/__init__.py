"""Under which conditions verification fails: one model, and a tab for each question about it."""

from typing import Any

import dash_mantine_components as dmc
from dash import Dash

from ....analysis.covariates.pairs import OWN_COLUMNS, PARTITION
from ....analysis.covariates.partitions import FUSION, references
from ....analysis.defaults import DEFAULT_REPLICATES
from ....analysis.errors import InputError, unknown
from ....analysis.resampling import MAX_REPLICATES
from ... import controls
from ...view import View
from ...widgets import folded, problem
from ..data import needs_covariates
from ..page import Page
from . import bands, checks, comparison, differences, job_status, model_form, numbers, rates, selection, sources
from .request import opening_pairs

TABS = {
    "rates": rates.TAB,
    "differences": differences.TAB,
    "numbers": numbers.TAB,
    "sources": sources.TAB,
    "selection": selection.TAB,
    "checks": checks.TAB,
    "comparison": comparison.TAB,
}
METHODS = {
    "auto": "Automatic",
    "laplace": "Laplace",
    "quadrature": "Adaptive quadrature",
    "rspl": "Pseudo-likelihood (RSPL)",
    "rmpl": "Marginal pseudo-likelihood (RMPL)",
}


def _tab(view: View) -> Page:
    name = view.settings.get("tab", "rates")
    if name not in TABS:
        raise unknown("tab", name, TABS)
    return TABS[name]


def _has_covariates(view: View) -> bool:
    frame = opening_pairs(view).frame
    return len(frame.columns) > len(OWN_COLUMNS) + 1 or frame[PARTITION].nunique() > 1


def panel(view: View) -> list[Any] | None:
    if not _has_covariates(view):
        return None
    made = {
        name: "From all algorithms' scores" if name == FUSION else f"From {name}" for name in references(view.study)
    }
    estimation = folded(
        "Estimation",
        controls.choice(view, "method", "Method", METHODS),
        dmc.Button("As in the paper", id="as-in-paper", variant="default", size="xs"),
        controls.whole_number(view, "replicates", "Bootstrap replicates", DEFAULT_REPLICATES, max=MAX_REPLICATES),
        controls.whole_number(view, "seed", "Seed", 0),
        controls.choice(view, "scale", "Scale of the strata plot", {"rate": "Rate", "log-odds": "Log-odds"}),
        is_open="method" in view.settings,
    )
    partitions = folded(
        "Make partitions",
        controls.choice(
            view, "partition_by", "Good, Bad and Ugly", {controls.EVERY: "None", **made}, redraws_panel=True
        ),
        is_open="partition_by" in view.settings,
    )
    return [
        controls.one_of(view, "algorithm", view.study.algorithms),
        controls.target_fmr(view),
        *model_form.model_form(view, bands.form(view), partitions if made else None, estimation),
    ]


def content(view: View) -> list[Any]:
    if not _has_covariates(view):
        return [needs_covariates(view)]
    names = dmc.TabsList([dmc.TabsTab(tab.title, value=name) for name, tab in TABS.items()])
    tabs = dmc.Tabs(
        names,
        id=controls.setting_id("tab", "rates"),
        value=view.settings.get("tab", "rates"),
        variant="pills",
        activateTabWithKeyboard=False,
        className="tabs",
    )
    try:
        return [tabs, *_tab(view).content(view)]
    except InputError as error:
        return [tabs, problem(error)]


def register(app: Dash) -> None:
    for module in (model_form, bands, job_status, selection):
        module.register(app)


PAGE = Page(
    "Covariates",
    content,
    panel,
    {name: table for tab in TABS.values() for name, table in tab.tables.items()},
    register,
    lambda view: _tab(view).detail(view),
)
