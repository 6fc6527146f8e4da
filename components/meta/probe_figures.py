"""Single probes: their fitted tails (Fig. 4 of Scheirer et al.), and how far their top scores stand out."""

import numpy as np
import plotly.graph_objects as go

from ...analysis.meta.predictions import Predictions
from ...analysis.meta.probe_fits import ProbeFit, ProbeFits
from ..plotting import (
    BLUE,
    GREEN,
    GREY,
    RATE_TICKS,
    RED,
    Trace,
    chart,
    draw,
    line,
    score_axis,
    series_style,
    text,
    translucent,
)
from .titles import Outcomes


@draw.register
def decisions(predictions: Predictions) -> go.Figure:
    """A histogram of what decides: the saved predictor's chance, or else log H."""
    if predictions.predictor:
        column, cut, edges = "probability", predictions.predictor.cut_off, np.linspace(0, 1, 51)
        title, rule = "The saved predictor's chance for each search", "Trusted above"
        xaxis = {"title": f"Chance that {Outcomes.at(predictions.rank).success}", **RATE_TICKS}
    else:
        column, cut = "log_hazard", next(iter(predictions.settings.values())).decision
        title, rule = "How far each top score stands out from its tail", "Decision point"
        xaxis = {"title": "log H (higher is more trustworthy)", "hoverformat": ".2f"}
        edges = np.histogram_bin_edges(predictions.table[column][np.isfinite(predictions.table[column])], 60)
    bars = [
        {
            "type": "bar",
            "name": text(name),
            "x": (edges[:-1] + edges[1:]) / 2,
            "y": np.histogram(rows[column].dropna(), edges)[0],
            "opacity": 0.7,
            "hovertemplate": "%{y:,} probes near %{x}",
        }
        for name, rows in predictions.table.groupby("algorithm", sort=False)
    ]
    shapes = [_rule(cut, GREY, "dash", rule)]
    return chart(title, bars, xaxis=xaxis, yaxis={"title": "Probes"}, barmode="overlay", bargap=0.05, shapes=shapes)


@draw.register
def fits(fits: ProbeFits) -> go.Figure:
    if len(fits.probes) == 1:
        return _one(fits.probes[0], fits.distance)
    traces = []
    for index, probe in enumerate(fits.probes):
        name, group = (
            f"{probe.probe} ({'trusted' if probe.predicted_success else 'doubted'})",
            {"legendgroup": str(index)},
        )
        marker = {"color": series_style("", index)[0], "size": 13, "symbol": "triangle-up"}
        top = {"x": [probe.top], "y": [0], "marker": marker, "cliponaxis": False, "showlegend": False}
        traces.append(line(name, index, probe.density["score"], probe.density["density"], hoverinfo="skip", **group))
        traces.append(
            {
                "type": "scatter",
                "mode": "markers",
                "hovertemplate": f"{text(name)}<br>Top score %{{x:.6g}}",
                **top,
                **group,
            }
        )
    yaxis = {"title": "Fitted density", "rangemode": "tozero", "exponentformat": "none"}
    return chart(f"Tails of {len(fits.probes)} probes", traces, xaxis={"title": score_axis(fits.distance)}, yaxis=yaxis)


def _one(fit: ProbeFit, distance: bool) -> go.Figure:
    verdict = GREEN if fit.predicted_success else RED
    traces: list[Trace] = []
    tail = fit.tail
    if len(tail):
        values = np.unique(tail)
        # Tied scores get a bar each.
        half = np.diff(values).min() / 2 if 1 < len(values) <= 15 and len(values) < len(tail) / 2 else 0
        edges = (
            np.arange(values[0] - half, values[-1] + 2 * half, 2 * half)
            if half and np.ptp(values) < 80 * half
            else np.histogram_bin_edges(tail, "sqrt")
        )
        counts = np.histogram(tail, edges)[0]
        traces.append(
            {
                "type": "bar",
                "name": f"The tail's {len(tail)} scores",
                "x": (edges[:-1] + edges[1:]) / 2,
                "y": counts / (len(tail) * np.diff(edges)),
                "width": np.diff(edges) * 0.94,
                "customdata": counts,
                "marker": {"color": translucent(GREY, 0.45)},
                "hovertemplate": "%{customdata} scores near %{x:.5g}",
            }
        )
    if len(fit.density):
        traces.append(
            line(
                "Fitted density",
                0,
                fit.density["score"],
                fit.density["density"],
                hoverinfo="skip",
                fill="tozeroy",
                fillcolor=translucent(BLUE, 0.1),
            )
        )
    marker = {"color": verdict, "size": 14, "symbol": "triangle-up"}
    traces.append(
        {
            "type": "scatter",
            "mode": "markers",
            "name": "Top score",
            "x": [fit.top],
            "y": [0],
            "marker": marker,
            "cliponaxis": False,
            "hovertemplate": "Top score %{x:.6g}",
        }
    )
    rules = [(fit.top, verdict, "solid", ""), (fit.decision_score, GREY, "dash", "Decision point")]
    return chart(
        f"Tail of probe {fit.probe}",
        traces,
        xaxis={"title": score_axis(distance)},
        yaxis={"title": "Density", "rangemode": "tozero", "exponentformat": "none"},
        shapes=[_rule(*rule) for rule in rules if np.isfinite(rule[0])],
        showlegend=True,
    )


def _rule(x: float, colour: str, dash: str, name: str) -> Trace:
    style = {"color": colour, "width": 2, "dash": dash}
    return {
        "type": "line",
        "x0": x,
        "x1": x,
        "y0": 0,
        "y1": 1,
        "yref": "paper",
        "line": style,
        "name": name,
        "showlegend": bool(name),
    }
