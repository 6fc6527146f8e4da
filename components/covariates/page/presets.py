"""The controls that change more than one setting. Each says what it changed."""

from dataclasses import replace
from typing import Any

import dash_mantine_components as dmc
from dash import Dash, Input, Output, Patch, State, html, no_update

from ....analysis.covariates.pairs import PARTITION
from ....analysis.covariates.selection import BY_PARTITION
from ....analysis.covariates.settings import METHODS, ModelSettings, references
from ....analysis.defaults import DEFAULT_FMR
from ....analysis.glmm.formula import Term, parse
from ....analysis.wording import joined
from ...view import EVERY, RULE, View
from ...widgets import options
from ...wording import target

PAPERS_METHOD = "rmpl"


def as_in_paper(view: View) -> list[Any]:
    return [dmc.Button("As in the paper", id="as-in-paper", variant="default", size="xs"), _said(view, "paper")]


def made_partitions(view: View) -> Any:
    about, chosen = ModelSettings.about("partition_by"), view.settings.get("partition_by")
    if not references(view.study) and not chosen:
        return None
    labels = {EVERY: about.empty, **references(view.study)}
    choice = dmc.Select(
        id="partition_by", label=about.label, data=options(labels), value=chosen or EVERY, allowDeselect=False
    )
    return html.Div([choice, _said(view, "partitions")], id={"setting": "partition_by"})


def _said(view: View, preset: str) -> Any:
    return html.P(view.pending[preset], className="caption said", role="status") if preset in view.pending else None


def paper_settings(view: View) -> tuple[str, str]:
    """Save the paper's method and operating point. This gives the address, and what has changed."""
    now, changes = view.usable(ModelSettings), []
    if now.method != PAPERS_METHOD:
        changes.append(f"the method to “{METHODS[PAPERS_METHOD]}”")
    if now.fmr != (DEFAULT_FMR,):
        changes.append(f"the target false match rate to {target(DEFAULT_FMR)}")
    address = view.saving(method=PAPERS_METHOD, fmr=target(DEFAULT_FMR), **{RULE: "fmr"})
    return address, f"Changed {joined(changes)}." if changes else "The settings were already the paper's."


def partition_settings(view: View, reference: str) -> tuple[str, str]:
    """Save what the partitions are made from, and add them to a model of the user's own, as a proposed one has them."""
    changes = {"partition_by": "" if reference == EVERY else reference}
    text = view.settings.get("formula") or view.study.formula
    if not text or reference == EVERY or PARTITION in (formula := parse(text)).fixed_columns:
        return view.saving(**changes), ""
    fuller = replace(formula, terms=(*formula.terms, Term((BY_PARTITION,))))
    return view.saving(**changes, formula=str(fuller)), "Added the partition to the model."


def register(app: Dash) -> None:
    outputs = [Output("url", "href", allow_duplicate=True), Output("pending", "data", allow_duplicate=True)]
    address = State("address", "data")

    def telling(link: str, preset: str, said: str) -> tuple[str, Patch]:
        pending = Patch()
        pending["said"] = {"address": link, preset: said}
        return link, pending

    @app.callback(*outputs, Input("as-in-paper", "n_clicks"), address, prevent_initial_call=True)
    def paper(clicks: int | None, address: str) -> Any:
        if not clicks:
            return no_update, no_update
        link, said = paper_settings(View.at(address))
        return telling(link, "paper", said)

    @app.callback(*outputs, Input("partition_by", "value"), address, prevent_initial_call=True)
    def partitions(reference: str, address: str) -> Any:
        view = View.at(address)
        if reference == view.settings.get("partition_by", EVERY):
            return no_update, no_update
        link, said = partition_settings(view, reference)
        return telling(link, "partitions", said)
