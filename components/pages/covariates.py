"""Under which conditions verification fails."""

from typing import Any

import dash_mantine_components as dmc
import pandas as pd
from dash import ALL, Dash, Input, Output, State, ctx, dcc, html, no_update

from ...analysis.covariates.contours import contour_map, mappable, partitions_of
from ...analysis.covariates.means import Strata, factors_of
from ...analysis.covariates.pairs import OWN_COLUMNS, MatedPairs
from ...analysis.defaults import DEFAULT_FMR, DEFAULT_REPLICATES
from ...analysis.errors import InputError
from ...analysis.glmm.fit import ModelFit
from ...analysis.glmm.formula import parse
from ...analysis.resampling import MAX_REPLICATES
from ...server.jobs import State as JobState
from ...server.models import Bootstrap, fit_of, opening_model, pairs_of
from .. import controls, findings
from ..view import View
from ..widgets import caption, card, csv_link, empty_state, figure_card, folded, notes, problem, side_by_side, table
from ..wording import heading
from . import model_form
from .data import needs_covariates
from .page import Page

POLL_MILLISECONDS = 400
MAPS_AT_FIRST = 2
WHISKERS_EXPLAINED = (
    "The bars hold at this study's own {0}. The thin whiskers allow for new ones, and decide which bars are heavy."
)
MAP_EXPLAINED = "The cross is both samples at the median. Blank areas have too few pairs."
RANDOM_EXPLAINED = (
    "A random effect's SD says how much its levels differ in the log-odds of verification, once the conditions "
    "are allowed for."
)


def _pairs(view: View) -> MatedPairs:
    return pairs_of(view.study, view.number("fmr", DEFAULT_FMR), view.algorithm)


def _fit(view: View) -> ModelFit:
    text = view.settings.get("formula")
    return fit_of(_pairs(view), parse(text) if text else opening_model(view.study)[0])


def _bootstrap(view: View) -> Bootstrap:
    return Bootstrap(
        view.handle, _pairs(view), _fit(view), view.number("replicates", DEFAULT_REPLICATES), view.number("seed", 0)
    )


def _has_covariates(view: View) -> bool:
    columns = pairs_of(view.study, DEFAULT_FMR, view.study.algorithms[0]).frame.columns
    return len(columns) > len(OWN_COLUMNS) + 1 or _pairs(view).frame["partition"].nunique() > 1


def panel(view: View) -> list[Any] | None:
    if not _has_covariates(view):
        return None
    advanced = folded(
        "Advanced",
        controls.choice(view, "scale", "Scale of the strata plot", {"rate": "Rate", "log-odds": "Log-odds"}),
        controls.whole_number(view, "replicates", "Bootstrap replicates", DEFAULT_REPLICATES, max=MAX_REPLICATES),
        controls.whole_number(view, "seed", "Seed", 0),
    )
    return [
        controls.one_of(view, "algorithm", view.study.algorithms),
        controls.target_fmr(view),
        *model_form.model_form(view, advanced),
    ]


def content(view: View) -> list[Any]:
    if not _has_covariates(view):
        return [needs_covariates(view)]
    bootstrap = _bootstrap(view)
    job = bootstrap.job
    if (
        bootstrap.count
        and factors_of(bootstrap.fit)
        and not bootstrap.is_stored
        and (job is None or job.state is JobState.DONE)
    ):
        bootstrap.start()
    is_running = _is_running(bootstrap)
    return [
        html.Div(_strata_card(view, bootstrap, is_running), id="strata"),
        dcc.Interval(id="poll", interval=POLL_MILLISECONDS, disabled=not is_running),
        *_maps_section(view, bootstrap.fit),
        _model_card(view, bootstrap),
    ]


def _is_running(bootstrap: Bootstrap) -> bool:
    job = bootstrap.job
    return job is not None and job.state is JobState.RUNNING


def _strata_card(view: View, bootstrap: Bootstrap, is_running: bool) -> Any:
    strata = bootstrap.strata()
    if strata is None:
        return empty_state(
            "No factor to compare", "The strata plot compares the levels of factors. Add one under Conditions."
        )
    drawn = figure_card(
        strata,
        findings.of_strata(strata),
        view.table_link("means"),
        caption(_explanation(strata, bootstrap.fit)),
        notes(strata.notes),
        name="strata",
        log_odds=view.settings.get("scale") == "log-odds",
    )
    drawn.children.insert(2, _status(bootstrap, strata, is_running))
    return drawn


def _explanation(strata: Strata, fit: ModelFit) -> str:
    first = strata.means[0]
    parts = [
        f"Each point is the rate with all other conditions at this study's own mix, with {first.interval_kind} in "
        f"each block."
    ]
    if first.rows["wide_lower"].notna().any():
        crossed = [
            term.name
            for term in fit.formula.random
            if not any(fit.data.subject_name in names for names in term.groupings)
        ]
        parts.append(WHISKERS_EXPLAINED.format(f"levels of {' and '.join(crossed)}"))
    if any(means.factor.endswith("_pair") for means in strata.means):
        parts.append("Pairs of levels read gallery/probe.")
    return " ".join(parts)


def _status(bootstrap: Bootstrap, strata: Strata, is_running: bool) -> Any:
    job = bootstrap.job
    if strata.means[0].replicates or not bootstrap.count:
        return None
    if is_running:
        bar = dmc.Progress(
            id={"job": "progress"},
            value=100 * job.progress if job else 0,
            animated=True,
            **{"aria-label": "Bootstrap progress"},
        )
        words, action = f"Model-based intervals for now. Resampling the subjects {bootstrap.count:,} times…", "cancel"
    else:
        reason = (job.message or "The bootstrap was cancelled.") if job else "Another job on this study took its place."
        bar, words, action = None, f"{reason} These intervals are model-based.", "start"
    button = dmc.Button(
        "Cancel" if is_running else "Run the bootstrap", id={"job-action": action}, size="compact-sm", variant="default"
    )
    return html.Div([html.Span(words), bar, button], className="job", role="status")


def _maps_section(view: View, fit: ModelFit) -> list[Any]:
    if not (covariates := mappable(fit)):
        return []
    partitions = partitions_of(fit)
    sets = {
        str(start): " and ".join(map(heading, covariates[start : start + MAPS_AT_FIRST]))
        for start in range(0, len(covariates), MAPS_AT_FIRST)
    }
    choices = [
        _local_choice(view, "maps", sets, "0") if len(sets) > 1 else None,
        _local_choice(view, "map_partition", {name: name for name in partitions}, partitions[-1])
        if partitions
        else None,
    ]
    return [html.Div([html.H2("Contour maps"), *choices], className="section"), html.Div(_maps(view, fit), id="maps")]


def _local_choice(view: View, name: str, options: dict[str, str], default: str) -> Any:
    data = [{"value": value, "label": label} for value, label in options.items()]
    chosen = view.settings.get(name, default)
    return dmc.SegmentedControl(
        id=controls.setting_id(name, default), data=data, value=chosen if chosen in options else default, size="xs"
    )


def _map_partition(view: View, fit: ModelFit) -> str | None:
    """The last partition at first: in the paper's study, Ugly."""
    partitions, chosen = partitions_of(fit), view.settings.get("map_partition")
    return chosen if chosen in partitions else partitions[-1] if partitions else None


def _maps(view: View, fit: ModelFit) -> Any:
    cards = []
    for covariate in mappable(fit)[view.number("maps", 0) :][:MAPS_AT_FIRST] or mappable(fit)[:MAPS_AT_FIRST]:
        try:
            found = contour_map(fit, covariate, _map_partition(view, fit))
            link = view.table_link("map", covariate=covariate)
            cards.append(figure_card(found, findings.of_contour(found), link, caption(MAP_EXPLAINED), name="map"))
        except InputError as error:
            cards.append(problem(error))
    return side_by_side(*cards)


def _model_card(view: View, bootstrap: Bootstrap) -> Any:
    fit = bootstrap.fit
    opening, skipped = opening_model(view.study)
    return card(
        "The model",
        html.Code(str(fit.formula)),
        *([table(fit.random_table), caption(RANDOM_EXPLAINED)] if len(fit.sds) else []),
        notes([*fit.notes, *(skipped if view.settings.get("formula", str(opening)) == str(opening) else ())]),
        folded(
            f"{len(fit.table)} coefficients (Laplace fit, log-likelihood {fit.log_likelihood:,.2f})", table(fit.table)
        ),
        finding=bootstrap.pairs.summary,
        actions=[
            csv_link(view.table_link("coefficients"), "Coefficients"),
            csv_link(view.table_link("mated-pairs"), "Mated pairs"),
        ],
        name="model",
    )


def _means_table(view: View) -> pd.DataFrame:
    strata = _bootstrap(view).strata()
    if strata is None:
        raise InputError("The model has no factor to give means for.")
    return strata.table


def register(app: Dash) -> None:
    model_form.register(app)

    @app.callback(
        Output("strata", "children"),
        Output("poll", "disabled"),
        Output({"job": ALL}, "value"),
        Input("poll", "n_intervals"),
        Input({"job-action": ALL}, "n_clicks"),
        State("address", "data"),
        prevent_initial_call=True,
    )
    def follow_job(ticks: int, clicks: list[int | None], address: str) -> tuple[Any, Any, list[Any]]:
        view, bars = View.at(address), len(ctx.outputs_list[2])
        bootstrap = _bootstrap(view)
        pressed = [button["id"]["job-action"] for button in ctx.inputs_list[1] if button.get("value")]
        if pressed:
            bootstrap.start() if pressed == ["start"] else bootstrap.cancel()
        job, is_running = bootstrap.job, _is_running(bootstrap)
        if is_running and job and not pressed:
            return no_update, no_update, [100 * job.progress] * bars
        return _strata_card(view, bootstrap, is_running), not is_running, [no_update] * bars

    @app.callback(Output("maps", "children"), Input("local-address", "data"), prevent_initial_call=True)
    def redraw_maps(address: str) -> Any:
        view = View.at(address)
        return _maps(view, _fit(view))


PAGE = Page(
    "Covariates",
    content,
    panel,
    {
        "means": _means_table,
        "map": lambda view: (
            contour_map(_fit(view), view.settings.get("covariate", ""), _map_partition(view, _fit(view))).table
        ),
        "coefficients": lambda view: _fit(view).table,
        "mated-pairs": lambda view: _pairs(view).table,
    },
    register,
)
