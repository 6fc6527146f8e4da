"""Meta-recognition: MRET curves, and one probe's fitted tail (Figs. 4 to 7 of Scheirer et al.)."""

import numpy as np
import plotly.graph_objects as go

from ...analysis.meta.mret import Curve, MetaRecognition
from ...analysis.meta.predictions import DECISION_LOG_HAZARD, Predictions, ProbeFit
from ..wording import PREDICTORS, percent
from .data import score_axis
from .style import BLUE, GREEN, GREY, RED, Trace, chart, line, text, thinned, translucent


def mret(found: MetaRecognition) -> go.Figure:
    """Every predictor for one algorithm. For several, each one's Weibull curve, with the baselines a click away."""
    traces: list[Trace] = []
    alone = len(found.algorithms) == 1
    for number, algorithm in enumerate(found.algorithms):
        for index, (predictor, curve) in enumerate(algorithm.curves.items()):
            name = PREDICTORS[predictor] if alone else f"{algorithm.name}, {PREDICTORS[predictor]}"
            drawn = thinned(np.nan_to_num(curve.mrfar), np.nan_to_num(curve.mrmdr))
            trace = line(f"{name} (EER {percent(curve.eer)})", index, **_points(name, curve, drawn))
            if not alone:
                trace["line"]["color"] = line("", number, [], [])["line"]["color"]
            traces.append(trace | {"visible": True if alone or not index else "legendonly"})
        marker = {
            "color": traces[-len(algorithm.curves)]["line"]["color"],
            "size": 11,
            "line": {"color": "white", "width": 1.5},
        }
        point = _points("Weibull at the default δ", algorithm.decision, np.array([0]))
        traces.append(
            {
                "type": "scatter",
                "mode": "markers",
                "name": "Weibull at the default δ",
                "marker": marker,
                "showlegend": not number,
                **point,
            }
        )
    rates = [curve.eer for algorithm in found.algorithms for curve in algorithm.curves.values()]
    decisions = [
        rate for algorithm in found.algorithms for rate in (algorithm.decision.mrfar[0], algorithm.decision.mrmdr[0])
    ]
    end = float(np.clip(np.nanmax([0, *np.multiply(rates, 3.5), *np.multiply(decisions, 1.1)]), 0.2, 1))
    axis = {"tickformat": ".0%", "range": [-0.01 * end, 1.01 * end]}
    return chart(
        "Meta-recognition error trade-off" + (f" of {found.algorithms[0].name}" if alone else ""),
        traces,
        xaxis={"title": "Wrong top matches that are trusted (MRFAR)", **axis},
        yaxis={"title": "Right top matches that are doubted (MRMDR)", **axis},
        shapes=[
            {
                "type": "line",
                "x0": 0,
                "y0": 0,
                "x1": 0.6 * end,
                "y1": 0.6 * end,
                "line": {"color": translucent(GREY, 0.5), "width": 1},
                "layer": "below",
            }
        ],
        legend={"orientation": "v", "x": 1, "xanchor": "right", "y": 1, "yanchor": "top"},
    )


def _points(name: str, curve: Curve, drawn: np.ndarray) -> Trace:
    return {
        "x": curve.mrfar[drawn],
        "y": curve.mrmdr[drawn],
        "customdata": np.column_stack([curve.false_accepts, curve.misses])[drawn].astype(np.int32),
        "hovertemplate": f"<b>{text(name)}</b>"
        f"<br>Trusts %{{customdata[0]:,}} of {curve.failures:,} wrong matches (%{{x:.1%}})"
        f"<br>Doubts %{{customdata[1]:,}} of {curve.successes:,} right matches (%{{y:.1%}})",
    }


def log_hazards(found: Predictions) -> go.Figure:
    fitted = found.table[np.isfinite(found.table["log_hazard"])]
    edges = np.histogram_bin_edges(fitted["log_hazard"], 60)
    centres = (edges[:-1] + edges[1:]) / 2
    bars = [
        {
            "type": "bar",
            "name": text(name),
            "x": centres,
            "y": np.histogram(rows["log_hazard"], edges)[0],
            "opacity": 0.7,
            "hovertemplate": "%{y:,} probes near %{x:.2f}",
        }
        for name, rows in fitted.groupby("algorithm", sort=False)
    ]
    return chart(
        "How far each top score stands out from its tail",
        bars,
        xaxis={"title": "log H (higher is more trustworthy)"},
        yaxis={"title": "Probes"},
        barmode="overlay",
        bargap=0.05,
        shapes=[_rule(DECISION_LOG_HAZARD, GREY, "dash", "Decision point")],
    )


def probe(found: ProbeFit) -> go.Figure:
    verdict = GREEN if found.predicted_success else RED
    traces: list[Trace] = []
    tail = found.tail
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
                "name": f"The next {len(tail)} scores",
                "x": (edges[:-1] + edges[1:]) / 2,
                "y": counts / (len(tail) * np.diff(edges)),
                "width": np.diff(edges) * 0.94,
                "customdata": counts,
                "marker": {"color": translucent(GREY, 0.45)},
                "hovertemplate": "%{customdata} scores near %{x:.5g}",
            }
        )
    if len(found.density):
        traces.append(
            line(
                "Fitted Weibull",
                0,
                found.density["score"],
                found.density["density"],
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
            "x": [found.top],
            "y": [0],
            "marker": marker,
            "cliponaxis": False,
            "hovertemplate": "Top score %{x:.6g}",
        }
    )
    rules = [(found.top, verdict, "solid", ""), (found.decision_score, GREY, "dash", "Decision point")]
    return chart(
        f"Tail of probe {found.probe}",
        traces,
        xaxis={"title": score_axis(found.distance)},
        yaxis={"title": "Density", "rangemode": "tozero"},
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
