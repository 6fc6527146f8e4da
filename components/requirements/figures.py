"""Each limit's bounds against the limit itself."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ...analysis.requirements.limits import FAIL, PASS, UNDECIDED
from ...analysis.requirements.results import Check
from ..plotting import GREEN, GREY, ORANGE, RED, Trace, chart, dots_with_bars, draw, text, translucent
from ..wording import shortened
from .measures import MEASURES, Measure

STYLES = {PASS: (GREEN, "circle"), UNDECIDED: (ORANGE, "diamond"), FAIL: (RED, "square")}
GAP = 0.05  # between two panels
FARTHEST_BOUND = 3  # times the limit, or the highest value


def scopes_of(check: Check) -> "pd.Series[str]":
    """Give the name of each row's pairs."""
    names = [f"{by} = {group}" if pd.notna(by) else "Overall" for by, group in check.rows[["by", "group"]].to_numpy()]
    return pd.Series(names, check.rows.index)


@draw.register
def bounds(check: Check) -> go.Figure:
    """A panel for each measure, and a line in it for each group."""
    scopes = scopes_of(check)
    names = sorted(scopes.unique(), key=lambda name: name != "Overall")
    rows = check.rows.assign(scope=scopes, place=scopes.map(names.index))
    panels = list(rows.groupby("measure", sort=False))
    traces: list[Trace] = []
    axes, shapes, width = {}, [], (1 + GAP) / len(panels)
    for number, (name, own) in enumerate(panels, 1):
        measure, axis = MEASURES[str(name)], f"x{number}"
        start, end = _range(own)
        domain = [(number - 1) * width, min(number * width - GAP, 1)]
        axes[f"xaxis{number}"] = {
            "title": measure.title,
            "domain": domain,
            "range": [start, end],
            "anchor": "y",
            "nticks": 12 // len(panels) + 1,
            **measure.ticks,
        }
        for verdict in STYLES:
            traces.append(_bars(own[own["verdict"] == verdict], verdict, measure, (start, end)) | {"xaxis": axis})
        for limit, places in own.groupby("limit")["place"]:
            beyond = {"x0": limit, "x1": end, "y0": places.min() - 0.5, "y1": places.max() + 0.5, "xref": axis}
            shapes += [
                beyond | {"type": "rect", "fillcolor": translucent(RED, 0.07), "line": {"width": 0}, "layer": "below"},
                beyond | {"type": "line", "x1": limit, "line": {"color": GREY, "width": 2}, "layer": "below"},
            ]
    key = {"type": "scatter", "x": [None], "y": [None]}
    for verdict, (colour, symbol) in STYLES.items():
        traces.append(
            key
            | {
                "name": verdict.capitalize(),
                "mode": "markers",
                "marker": {"color": colour, "symbol": symbol, "size": 10},
            }
        )
    traces.append(key | {"name": "Limit", "mode": "lines", "line": {"color": GREY, "width": 2}})
    labels = [text(shortened(name, 36)) for name in names]
    yaxis = {"tickvals": list(range(len(names))), "ticktext": labels, "range": [len(names) - 0.5, -0.5]}
    return chart(
        f"{check.algorithm} against its limits",
        traces,
        yaxis=yaxis,
        shapes=shapes,
        showlegend=True,
        legend={"itemclick": False, "itemdoubleclick": False},
        **axes,
    )


def _range(rows: pd.DataFrame) -> tuple[float, float]:
    """A group with few errors may have a bound far beyond every rate. Its bar runs off the edge."""
    reach = FARTHEST_BOUND * np.nanmax([*rows["limit"], *rows["rate"].abs(), 0]) or np.inf
    ends = rows[["lower", "upper"]].clip(-reach, reach).to_numpy().ravel()
    low, high = np.nanmin([0, *ends]), np.nanmax([1e-9, *(1.2 * rows["limit"]), *ends])
    return low - 0.03 * (high - low), high + 0.03 * (high - low)


def _bars(rows: pd.DataFrame, verdict: str, measure: Measure, span: tuple[float, float]) -> dict[str, Any]:
    """A ratio of no errors to none has bounds and no value, so its mark stands at the lower bound."""
    rows = rows.dropna(subset="upper")
    values = rows["rate"].fillna(rows["lower"]).to_numpy()
    hover = [
        f"<b>{text(scope)}</b><br>Between {measure.show(lower)} and {measure.show(upper)}"
        f"<br>Limit {measure.show(limit)}: {verdict}"
        for scope, lower, upper, limit in rows[["scope", "lower", "upper", "limit"]].to_numpy()
    ]
    trace = dots_with_bars(
        values, rows[["lower", "upper"]].clip(*span).to_numpy(), rows["place"].tolist(), *STYLES[verdict]
    )
    return trace | {"text": hover, "hovertemplate": "%{text}", "showlegend": False}
