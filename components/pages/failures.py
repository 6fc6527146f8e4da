"""Which single results to distrust."""

from functools import lru_cache
from typing import Any

import dash_ag_grid as dag
import pandas as pd
from dash import ClientsideFunction, Dash, Input

from ...analysis.errors import InputError
from ...analysis.meta.mret import MetaRecognition, meta
from ...analysis.meta.predictions import Predictions, ProbeFit, fit_probe, predict
from ...analysis.meta.tails import MIN_TAIL
from ...analysis.meta.weibull import FITTED
from ...analysis.result import plain
from ...analysis.study.study import Study
from .. import controls, findings
from ..view import View
from ..widgets import caption, card, csv_link, detail, empty_state, figure_card, notes, side_by_side
from .page import Page

MAX_ROWS = 5_000
MRET_EXPLAINED = (
    "Lower left is better; the grey line marks equal errors. The simple rules are the raw top score, its T-norm "
    "(how many "
    "SDs it lies above the other scores) and its gap to the second score."
)
TAIL_EXPLAINED = (
    "A Weibull is fitted to the scores that follow the top one. A right match should be an outlier from them."
)


@lru_cache(maxsize=8)
def _analyse(
    study: Study, tail: int | None, algorithm: str, partition: str | None
) -> tuple[Predictions, MetaRecognition | None]:
    """Without mates there is no truth to measure the predictions against."""
    if any(scores.cells.mated for scores in study.select(algorithm, partition)[algorithm]):
        evaluated = meta(study, tail, algorithm, partition)
        return evaluated.predictions, evaluated
    return predict(study, tail, algorithm=algorithm, partition=partition), None


def _tail(view: View) -> int | None:
    return view.number("tail", 0) if "tail" in view.settings else None


def _results(view: View) -> tuple[Predictions, MetaRecognition | None]:
    return _analyse(view.study, _tail(view), view.algorithm, view.settings.get("partition"))


def panel(view: View) -> list[Any] | None:
    if not any(scores.is_search for scores in view.study.scores):
        return None
    hint = "How many of each search's best candidates are fitted. By default 15% of them, from 5 to 200"
    return [
        controls.one_of(view, "algorithm", view.study.algorithms),
        controls.one_of(view, "partition", view.study.partitions, "All partitions"),
        controls.whole_number(
            view,
            "tail",
            "Tail size",
            None,
            min=MIN_TAIL,
            placeholder="Automatic",
            description=hint,
            inputWrapperOrder=["label", "input", "description"],
        ),
    ]


def content(view: View) -> list[Any]:
    try:
        predictions, evaluated = _results(view)
    except InputError as reason:
        return [empty_state("Failures cannot be predicted here", str(reason))]
    if evaluated:
        finding = findings.of_trade_off(evaluated.algorithms[0])
        overview = figure_card(
            evaluated, finding, view.table_link("mret"), caption(MRET_EXPLAINED), notes(evaluated.notes), name="mret"
        )
    else:
        unknown = caption("No probe has a known mate, so the predictions cannot be checked against the truth.")
        overview = figure_card(
            predictions,
            findings.of_predictions(predictions),
            view.table_link("probes"),
            unknown,
            notes(predictions.notes),
            name="mret",
        )
    return [overview, side_by_side(_probe_table(view, predictions), detail(_probe_card(view)))]


def _least_trusted(predictions: Predictions) -> pd.DataFrame:
    return predictions.table.sort_values("log_hazard", na_position="first", kind="stable").head(MAX_ROWS)


def _chosen(view: View) -> tuple[str, str]:
    """The partition and the id of the probe in the address, or else of the least trusted one that has a fit."""
    table = _results(view)[0].table
    named = table[
        (table["probe"] == view.settings.get("show_probe"))
        & (table["partition"] == view.settings.get("show_probe_partition"))
    ]
    row = named.iloc[0] if len(named) else table.sort_values("log_hazard", kind="stable").iloc[0]
    return str(row["partition"]), str(row["probe"])


def _probe_table(view: View, predictions: Predictions) -> Any:
    shown = _least_trusted(predictions)
    verdicts = shown["predicted_success"].map({True: "Trust", False: "Doubt"})
    rows = shown[["partition", "probe", "top_match", "log_hazard"]].assign(
        verdict=verdicts.where(shown["status"] == FITTED, "No fit")
    )
    columns: list[dict[str, Any]] = [
        {"field": "probe", "flex": 3, "tooltipField": "probe"},
        {"field": "partition", "hide": shown["partition"].nunique() < 2},
        {"field": "top_match", "headerName": "Top match", "flex": 3, "tooltipField": "top_match"},
        {
            "field": "log_hazard",
            "headerName": "log H",
            "type": "rightAligned",
            "filter": "agNumberColumnFilter",
            "valueFormatter": {"function": "params.value == null ? '' : d3.format('.2f')(params.value)"},
        },
        {"field": "verdict", "cellClassRules": {"bad-news": "params.value != 'Trust'"}},
    ]
    if "correct" in shown:
        rows["truth"] = shown["correct"].map({True: "Right", False: "Wrong"})
        columns.append({"field": "truth", "cellClassRules": {"bad-news": "params.value == 'Wrong'"}})
    partition, probe = _chosen(view)
    grid = dag.AgGrid(
        id="probes",
        rowData=plain(rows),
        columnDefs=columns,
        defaultColDef={"flex": 2, "minWidth": 64, "filter": True, "suppressHeaderFilterButton": True},
        getRowId="params.data.partition + '/' + params.data.probe",
        selectedRows={"ids": [f"{partition}/{probe}"]},
        dashGridOptions={
            "rowSelection": {"mode": "singleRow", "checkboxes": False, "enableClickSelection": True},
            "rowHeight": 30,
            "headerHeight": 34,
            "animateRows": False,
        },
        style={"height": "var(--graph-height)"},
    )
    cut = f" The {MAX_ROWS:,} least trusted are listed; the CSV has all." if len(shown) < len(predictions.table) else ""
    explanation = caption(
        f"Click a probe to see its tail. The higher its log H, the further its top score stands out.{cut}"
    )
    return card(
        "Probes, least trusted first",
        grid,
        explanation,
        finding=findings.of_predictions(predictions),
        actions=[csv_link(view.table_link("probes"))],
        name="probes",
    )


def _probe_fit(view: View) -> ProbeFit:
    return fit_probe(view.study, view.algorithm, *_chosen(view), _tail(view))


def _probe_card(view: View) -> Any:
    found = _probe_fit(view)
    return figure_card(found, findings.of_probe(found), view.table_link("tail"), caption(TAIL_EXPLAINED), name="tail")


def _curves(view: View) -> pd.DataFrame:
    return meta(view.study, _tail(view), view.algorithm, view.settings.get("partition")).curves


def register(app: Dash) -> None:
    app.clientside_callback(
        ClientsideFunction("address", "chooseProbe"), Input("probes", "selectedRows"), prevent_initial_call=True
    )


PAGE = Page(
    "Failure prediction",
    content,
    panel,
    {"mret": _curves, "probes": lambda view: _results(view)[0].table, "tail": lambda view: _probe_fit(view).table},
    register,
    _probe_card,
)
