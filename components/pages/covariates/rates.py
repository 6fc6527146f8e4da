"""The strata plot, the contour maps and the model behind them."""

from typing import Any

import pandas as pd
from dash import html

from ....analysis.covariates.contours import contour_map, mappable, partitions_of
from ....analysis.covariates.means import Strata
from ....analysis.covariates.selection import OPTIMISTIC
from ....analysis.errors import InputError
from ....analysis.glmm.fit import ModelFit
from ....server.memory import remembered
from ... import controls
from ...findings import covariates as findings
from ...view import View
from ...widgets import (
    beside,
    caption,
    card,
    csv_link,
    detail,
    empty_state,
    figure_card,
    folded,
    notes,
    problem,
    section,
    table,
)
from ...wording import heading
from ..page import Page
from . import request
from .request import bootstrap_status

_contour_map = remembered(contour_map)

MAPS_AT_ONCE = 2
WHISKERS_EXPLAINED = (
    "The bars hold at this study's own levels of {0}. The thin whiskers allow for new ones, and decide which bars "
    "are heavy."
)
MAP_EXPLAINED = "The cross is both samples at the median. Blank areas have too few pairs."
NO_FACTOR = ("No factor to compare", "Rates are compared between the levels of factors. Add one under Conditions.")


def content(view: View) -> list[Any]:
    fit = request.fit(view)
    return [_strata_card(view), *_maps_section(view, fit), _model_card(view, fit)]


def _strata_card(view: View) -> Any:
    bootstrap = request.bootstrap(view)
    if bootstrap.strata() is None:
        return empty_state(*NO_FACTOR)
    # The status comes first: if the job ends in between, the next poll draws the page again.
    status, strata = bootstrap_status(view), strata_of(view)
    return figure_card(
        strata,
        findings.of_strata(strata),
        view.table_link("means"),
        caption(_explanation(strata, bootstrap.fit)),
        notes([*strata.notes, *([OPTIMISTIC] if "selected" in view.settings else [])]),
        name="strata",
        above=status,
        log_odds=view.settings.get("scale") == "log-odds",
    )


def strata_of(view: View) -> Strata:
    strata = request.bootstrap(view).strata()
    if strata is None:
        raise InputError(NO_FACTOR[1])
    return strata


def _explanation(strata: Strata, fit: ModelFit) -> str:
    first = strata.means[0]
    parts = [
        "Each point is the rate with all other conditions at this study's own mix, "
        f"with {first.interval_kind} in each block."
    ]
    if first.rows["wide_lower"].notna().any():
        crossed = [
            term.name
            for term in fit.formula.random
            if not any(fit.data.subject_name in names for names in term.groupings)
        ]
        parts.append(WHISKERS_EXPLAINED.format(" and ".join(crossed)))
    if any(means.factor.endswith("_pair") for means in strata.means):
        parts.append("Pairs of levels read gallery/probe.")
    return " ".join(parts)


def _map_sets(fit: ModelFit) -> dict[str, list[str]]:
    covariates = mappable(fit)
    return {
        covariates[start]: covariates[start : start + MAPS_AT_ONCE] for start in range(0, len(covariates), MAPS_AT_ONCE)
    }


def _map_partition(view: View, fit: ModelFit) -> str | None:
    """The last partition at first: in the paper's study, Ugly."""
    return view.shown("partition", partitions_of(fit)[::-1]) if partitions_of(fit) else None


def _maps_section(view: View, fit: ModelFit) -> list[Any]:
    if not (sets := _map_sets(fit)):
        return []
    partitions = partitions_of(fit)
    choices = [
        controls.shown(view, "maps", {first: " and ".join(map(heading, names)) for first, names in sets.items()}),
        controls.shown(view, "partition", {name: name for name in partitions}, partitions[-1]) if partitions else None,
    ]
    return [section("Contour maps", *choices), detail(_maps(view))]


def _maps(view: View) -> Any:
    fit, cards = request.fit(view), []
    for covariate in _map_sets(fit)[view.shown("maps", list(_map_sets(fit)))]:
        try:
            found = _contour_map(fit, covariate, _map_partition(view, fit))
            link = view.table_link("map", covariate=covariate)
            cards.append(figure_card(found, findings.of_contour(found), link, caption(MAP_EXPLAINED), name="map"))
        except InputError as error:
            cards.append(problem(error))
    return beside(*cards)


def _model_card(view: View, fit: ModelFit) -> Any:
    opening, skipped = request.opening(view)
    return card(
        "The model",
        html.Code(str(fit.formula)),
        notes([*fit.notes, *(skipped if request.formula(view) == opening else ())]),
        folded(
            f"{len(fit.table)} coefficients ({fit.method}, log-likelihood {fit.log_likelihood:,.2f})", table(fit.table)
        ),
        finding=request.pairs(view).summary,
        actions=[
            csv_link(view.table_link("coefficients"), "Coefficients"),
            csv_link(view.table_link("mated-pairs"), "Mated pairs"),
        ],
        name="model",
    )


def _map_table(view: View) -> pd.DataFrame:
    fit = request.fit(view)
    return contour_map(fit, view.settings.get("covariate", ""), _map_partition(view, fit)).table


TAB = Page(
    "Rates",
    content,
    tables={
        "means": lambda view: strata_of(view).table,
        "map": _map_table,
        "coefficients": lambda view: request.fit(view).table,
        "mated-pairs": lambda view: request.pairs(view).table,
    },
    detail=_maps,
    job=request.bootstrap,
)
