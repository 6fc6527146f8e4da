"""The table of probes, and the fits of those that are chosen in it."""

import math
from dataclasses import replace
from typing import Any

import dash_ag_grid as dag
import pandas as pd
from dash import ClientsideFunction, Dash, Input, dcc

from ....analysis.meta.deployment import LEARNED
from ....analysis.meta.predictions import Predictions
from ....analysis.meta.probe_fits import ProbeFits, fit_probes
from ....analysis.meta.tails import FITTED
from ....analysis.result import plain
from ....analysis.shared_settings import OneAlgorithm
from ... import thumbnails
from ...cards import Card
from ...exhibit import exhibits
from ...view import SHOWN, View

MAX_ROWS = 5_000
MOST_OVERLAID = 6


def has_truth(view: View) -> bool:
    """Whether a probe of the algorithm and partition that are shown has a known mate."""
    scope = view.usable(OneAlgorithm)
    return any(
        scores.has_mate.any()
        for scores in view.study.scores
        if scores.algorithm == scope.algorithm and scope.partition in (None, scores.partition)
    )


def _chosen_rows(view: View, table: pd.DataFrame) -> list[int]:
    """The rows that the address names, or else the least trusted probe that has a fit."""
    named = [
        int(row)
        for row in str(view.address.get(f"{SHOWN}probes")).split(",")
        if row.isdecimal() and int(row) < len(table)
    ]
    measure = "probability" if "probability" in table else "log_hazard"
    return named[:MOST_OVERLAID] or table.sort_values(measure, kind="stable").index[:1].tolist()


def _number(field: str, header: str, pattern: str) -> dict[str, Any]:
    formatter = {"function": f"params.value == null ? '' : d3.format('{pattern}')(params.value)"}
    return {
        "field": field,
        "headerName": header,
        "type": "rightAligned",
        "filter": "agNumberColumnFilter",
        "valueFormatter": formatter,
    }


def grid(view: View, predictions: Predictions) -> Card:
    is_learned = predictions.predictor is not None
    measure = _number("probability", "Chance", ".0%") if is_learned else _number("log_hazard", "log H", ".2f")
    shown = predictions.table.sort_values(measure["field"], na_position="first", kind="stable").head(MAX_ROWS)
    verdicts = shown["predicted_success"].map({True: "Trust", False: "Doubt"})
    rows = shown[["partition", "probe", "top_match", measure["field"]]].assign(
        row=shown.index.astype(str), verdict=verdicts.where((shown["status"] == FITTED) | is_learned, "No fit")
    )
    columns: list[dict[str, Any]] = [
        {"field": "probe", "flex": 3, "tooltipField": "probe"},
        {"field": "partition", "hide": shown["partition"].nunique() < 2},
        {"field": "top_match", "headerName": "Top match", "flex": 3, "tooltipField": "top_match"},
        measure,
        {"field": "verdict", "cellClassRules": {"bad-news": "params.value != 'Trust'"}},
    ]
    if "correct" in shown:
        right, wrong = ("Right", "Wrong") if predictions.rank == 1 else ("Yes", "No")
        header = "Truth" if predictions.rank == 1 else f"Mate in top {predictions.rank}"
        rows["truth"] = shown["correct"].map({True: right, False: wrong})
        is_bad = {"bad-news": f"params.value == '{wrong}'"}
        columns.append({"field": "truth", "headerName": header, "flex": 3, "cellClassRules": is_bad})
    pictures = {f"{name}_picture": thumbnails.addresses(view, rows[name]) for name in ("probe", "top_match")}
    if has_pictures := pictures["probe_picture"] is not None:
        rows = rows.join(pd.DataFrame(pictures, rows.index, dtype=object))
        columns = [
            column | {"cellRenderer": "Thumbnail", "flex": 4} if f"{column['field']}_picture" in pictures else column
            for column in columns
        ]
    selection = {"mode": "multiRow", "checkboxes": False, "headerCheckbox": False, "enableClickSelection": True}
    listing = dag.AgGrid(
        id="probes",
        rowData=plain(rows),
        columnDefs=columns,
        # The initial width is for when the grid fails to measure itself.
        defaultColDef={
            "flex": 2,
            "minWidth": 64,
            "initialWidth": 92,
            "filter": True,
            "suppressHeaderFilterButton": True,
        },
        getRowId="params.data.row",
        selectedRows={"ids": list(map(str, _chosen_rows(view, predictions.table)))},
        dashGridOptions={
            "rowSelection": selection,
            "rowHeight": 46 if has_pictures else 30,
            "headerHeight": 34,
            "animateRows": False,
        },
        style={"height": "var(--graph-height)"},
    )
    cut = f" The {MAX_ROWS:,} least trusted are listed; the CSV has all." if len(shown) < len(predictions.table) else ""
    explanation = (
        f"Click a probe to see its tail. Ctrl+click or Space overlays up to {MOST_OVERLAID}. "
        f"{'' if is_learned else 'The higher log H, the further the top score stands out.'}{cut}"
    )
    onward = dcc.Link(
        "The learned predictor has a list of its own",
        href=view.link(view.page, failures_tab="learned"),
        className="onward",
    )
    title = "Probes, least trusted first"
    probes = replace(
        exhibits(predictions)[0], name="probes", title=title, caption=explanation, notes=(), is_narrow=True
    )
    return Card(probes, below=onward if LEARNED in shown and shown[LEARNED].notna().any() else None, body=listing)


def fits(view: View, predictions: Predictions) -> ProbeFits:
    rows = predictions.table.iloc[_chosen_rows(view, predictions.table)]
    ((algorithm, settings),) = predictions.settings.items()
    fitted = fit_probes(view.study, algorithm, list(zip(rows["partition"], rows["probe"], strict=True)), settings)
    if predictions.predictor is None:
        return fitted
    judged = (
        replace(fit, probability=chance, predicted_success=is_trusted, decision_score=math.nan)
        for fit, chance, is_trusted in zip(fitted.probes, rows["probability"], rows["predicted_success"], strict=True)
    )
    return replace(fitted, probes=tuple(judged))


def register(app: Dash) -> None:
    app.clientside_callback(
        ClientsideFunction("address", "chooseProbes"), Input("probes", "selectedRows"), prevent_initial_call=True
    )
