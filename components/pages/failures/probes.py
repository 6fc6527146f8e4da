"""The table of probes, and the fits of those that are chosen in it."""

from typing import Any

import dash_ag_grid as dag
import pandas as pd
from dash import ClientsideFunction, Dash, Input, dcc

from ....analysis.meta.predictions import Predictions
from ....analysis.meta.probe_fits import ProbeFits, fit_probes
from ....analysis.meta.tails import FITTED
from ....analysis.meta.trade_offs import LEARNED
from ....analysis.result import plain
from ... import thumbnails
from ...findings import failures as findings
from ...view import SHOWN, View
from ...widgets import caption, card, csv_link, figure_card
from . import request

MAX_ROWS = 5_000
MOST_OVERLAID = 6
TAIL_EXPLAINED = (
    "The distribution is fitted to the scores that follow the top one. A right match should be an outlier from them."
)


def _chosen_rows(view: View) -> list[int]:
    """Those in the address, or else the least trusted probe that has a fit."""
    table = request.predictions(view).table
    named = [
        int(row)
        for row in view.settings.get(f"{SHOWN}probes", "").split(",")
        if row.isdecimal() and int(row) < len(table)
    ]
    return named[:MOST_OVERLAID] or table.sort_values("log_hazard", kind="stable").index[:1].tolist()


def _number(field: str, header: str, pattern: str) -> dict[str, Any]:
    formatter = {"function": f"params.value == null ? '' : d3.format('{pattern}')(params.value)"}
    return {
        "field": field,
        "headerName": header,
        "type": "rightAligned",
        "filter": "agNumberColumnFilter",
        "valueFormatter": formatter,
    }


def grid_card(view: View, predictions: Predictions) -> Any:
    is_learned = "probability" in predictions.table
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
        rows["truth"] = shown["correct"].map({True: "Right", False: "Wrong"})
        columns.append({"field": "truth", "cellClassRules": {"bad-news": "params.value == 'Wrong'"}})
    pictures = {f"{name}_picture": thumbnails.addresses(view, rows[name]) for name in ("probe", "top_match")}
    if has_pictures := pictures["probe_picture"] is not None:
        rows = rows.join(pd.DataFrame(pictures, rows.index, dtype=object))
        columns = [
            column | {"cellRenderer": "Thumbnail", "flex": 4} if f"{column['field']}_picture" in pictures else column
            for column in columns
        ]
    selection = {"mode": "multiRow", "checkboxes": False, "headerCheckbox": False, "enableClickSelection": True}
    grid = dag.AgGrid(
        id="probes",
        rowData=plain(rows),
        columnDefs=columns,
        defaultColDef={"flex": 2, "minWidth": 64, "filter": True, "suppressHeaderFilterButton": True},
        getRowId="params.data.row",
        selectedRows={"ids": list(map(str, _chosen_rows(view)))},
        dashGridOptions={
            "rowSelection": selection,
            "rowHeight": 46 if has_pictures else 30,
            "headerHeight": 34,
            "animateRows": False,
        },
        style={"height": "var(--graph-height)"},
    )
    cut = f" The {MAX_ROWS:,} least trusted are listed; the CSV has all." if len(shown) < len(predictions.table) else ""
    explanation = caption(
        f"Click a probe to see its tail. Ctrl+click or Space overlays up to {MOST_OVERLAID}. "
        f"The higher log H, the further the top score stands out.{cut}"
    )
    onward = dcc.Link(
        "The learned predictor has a list of its own",
        href=view.link(view.page, failures_tab="learned"),
        className="onward",
    )
    return card(
        "Probes, least trusted first",
        grid,
        explanation,
        onward if LEARNED in shown and shown[LEARNED].notna().any() else None,
        finding=findings.of_predictions(predictions),
        actions=[csv_link(view.table_link("probes"))],
        name="probes",
        drawn_words="\n".join(column.get("headerName", column["field"]) for column in columns),
    )


def fits(view: View) -> ProbeFits:
    predictions = request.predictions(view)
    rows = predictions.table.iloc[_chosen_rows(view)]
    return fit_probes(
        view.study,
        view.algorithm,
        list(zip(rows["partition"], rows["probe"], strict=True)),
        predictions.settings[view.algorithm],
    )


def fits_card(view: View) -> Any:
    found = fits(view)
    return figure_card(found, findings.of_probes(found), view.table_link("tail"), caption(TAIL_EXPLAINED), name="tail")


def register(app: Dash) -> None:
    app.clientside_callback(
        ClientsideFunction("address", "chooseProbes"), Input("probes", "selectedRows"), prevent_initial_call=True
    )
