"""Curves of error rates. Every drawn point is exact."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
import plotly.graph_objects as go
from scipy.special import ndtri

from ...analysis.arrays import Floats, Ints
from ...analysis.errors import unknown
from ...analysis.searches.identification import Ranking
from ...analysis.verification.error_counts import ErrorCounts
from ...analysis.verification.rates import Accuracy, Verification
from ..plotting import (
    MAX_POINTS,
    Trace,
    band,
    chart,
    draw,
    line,
    log_rate_axis,
    probit_axis,
    rule,
    score_axis,
    series_style,
    text,
    thinned,
)

Curve = TypeVar("Curve", Accuracy, Ranking)

# Of all the curves of a figure together, so that its size does not grow with theirs.
POINTS_IN_FIGURE = 6_000
EDGE = 1e-10


@dataclass(frozen=True)
class Scale:
    """A rate of 0 or 1 may lie at infinity. Such points run off the edge."""

    x: Callable[[Floats], Floats]
    y: Callable[[Floats], Floats]


def _probit(rates: Floats) -> Floats:
    return np.asarray(ndtri(np.clip(np.nan_to_num(rates), EDGE, 1 - EDGE)))


def log_place(rates: Floats) -> Floats:
    return np.log10(np.maximum(np.nan_to_num(rates), EDGE))


_SCALES = {
    "probit": Scale(_probit, _probit),
    "log": Scale(log_place, log_place),
    "roc": Scale(log_place, lambda fnmr: 1 - fnmr),
}


def shown_curves(algorithms: Sequence[Curve]) -> tuple[Sequence[Curve], str]:
    """A curve for each algorithm or, for a single one with partitions, for each of those; and the title's end."""
    only = algorithms[0] if len(algorithms) == 1 else None
    return only.partitions if only and only.partitions else algorithms, f" of {only.name}" if only else ""


def point_budget(curves: int) -> int:
    return min(MAX_POINTS, POINTS_IN_FIGURE // max(curves, 1))


@draw.register
def error_rates(verification: Verification, scale: str = "probit") -> go.Figure:
    if scale not in (*_SCALES, "threshold"):
        raise unknown("scale", scale, (*_SCALES, "threshold"))
    if scale == "threshold":
        return _against_threshold(verification)
    return trade_off(*shown_curves(verification.algorithms), scale)


def trade_off(curves: Sequence[Accuracy], whose: str, scale: str = "probit") -> go.Figure:
    """Draw some curves with their operating points. `whose` ends the title."""
    places, traces = _SCALES[scale], []
    for index, curve in enumerate(curves):
        if curve.band is not None and len(curves) <= 8:
            fmr, lower, upper = curve.band.dropna().to_numpy().T
            traces.append(
                band(places.x(fmr), places.y(lower), places.y(upper), series_style(curve.name, index)[0])
                | {"legendgroup": str(index)}
            )
        marked = [point.threshold for point in curve.operating_points]
        traces += error_traces(
            curve.name,
            index,
            curve.counts,
            curve.thresholds,
            marked,
            places,
            ("FMR", "FNMR"),
            point_budget(len(curves)),
        )
    points = [point for curve in curves for point in curve.operating_points]
    fewest = min(1 / max(curve.counts.non_mated, 1) for curve in curves)
    strictest = min([3e-5, *(point.fmr / 3 for point in points if point.fmr > 0)])
    left, right = (
        min(max(fewest * 3, strictest), 0.01),
        float(np.clip(np.nanmax([0, *(point.fmr for point in points)]) * 1.1, 0.6, 0.995)),
    )
    lowest = min(
        0.04,
        *(max(1 / max(curve.counts.mated, 1), np.nan_to_num(curve.counts.eer) / 20) for curve in curves),
        *(point.fnmr / 2 for point in points if point.fnmr > 0),
    )
    highest = float(np.clip(0.45 + max(np.nan_to_num(point.fnmr) for point in points) * 0.6, 0.6, 0.995))
    x_title, y_title = "False match rate (FMR)", "False non-match rate (FNMR)"
    axes: dict[str, tuple[dict[str, Any], dict[str, Any]]] = {
        "probit": (probit_axis(x_title, left, right), probit_axis(y_title, lowest, highest)),
        "log": (log_rate_axis(x_title, left), log_rate_axis(y_title, lowest)),
        "roc": (
            log_rate_axis(x_title, left),
            {"title": "Verification rate (1 − FNMR)", "tickformat": ".0%", "range": [1 - highest, 1.01]},
        ),
    }
    title = "Receiver operating characteristic" if scale == "roc" else "Detection error trade-off"
    return chart(title + whose, traces, xaxis=axes[scale][0], yaxis=axes[scale][1], showlegend=True)


def _hover(name: str, counts: ErrorCounts, thresholds: Floats, indices: Ints, names: tuple[str, str]) -> dict[str, Any]:
    columns = (thresholds, counts.fmr, counts.false_matches, counts.fnmr, counts.false_non_matches)
    template = (
        f"<b>{text(name)}</b><br>Threshold about %{{customdata[0]:.6~g}}"
        f"<br>{names[0]} %{{customdata[1]:.3~p}} (%{{customdata[2]:,}} of {counts.non_mated:,})"
        f"<br>{names[1]} %{{customdata[3]:.3~p}} (%{{customdata[4]:,}} of {counts.mated:,})"
    )
    return {"customdata": np.column_stack([column[indices] for column in columns]), "hovertemplate": template}


def error_traces(
    name: str,
    index: int,
    counts: ErrorCounts,
    thresholds: Floats,
    marked: list[float],
    places: Scale,
    names: tuple[str, str],
    most: int,
) -> list[Trace]:
    x, y = places.x(counts.fmr), places.y(counts.fnmr)
    chosen = np.array([np.argmax(thresholds == value) for value in marked])
    drawn = np.union1d(thinned(x, y, most=most), chosen)
    colour, symbol = series_style(name, index)
    markers = {
        "type": "scatter",
        "mode": "markers",
        "marker": {"color": colour, "symbol": symbol, "size": 11},
        "showlegend": False,
    }
    return [
        line(name, index, x[drawn], y[drawn], legendgroup=str(index), **_hover(name, counts, thresholds, drawn, names)),
        {
            **markers,
            "x": x[chosen],
            "y": y[chosen],
            "legendgroup": str(index),
            **_hover(name, counts, thresholds, chosen, names),
        },
    ]


def _against_threshold(verification: Verification) -> go.Figure:
    """Algorithms have units of their own, so only the first is drawn."""
    algorithm = verification.algorithms[0]
    curves, whose = shown_curves([algorithm])
    traces = []
    for index, curve in enumerate(curves):
        counts, finite = curve.counts, np.flatnonzero(np.isfinite(curve.thresholds))
        for rates, width in ((counts.fnmr, 2.5), (counts.fmr, 1.2)):
            shown = finite[rates[finite] > 0]
            drawn = (
                shown[thinned(log_place(rates[shown]), rates[shown], most=point_budget(2 * len(curves)))]
                if len(shown)
                else shown
            )
            hover = _hover(curve.name, counts, curve.thresholds, drawn, ("FMR", "FNMR"))
            trace = line(
                curve.name,
                index,
                curve.thresholds[drawn],
                log_place(rates[drawn]),
                legendgroup=str(index),
                showlegend=width > 2,
                **hover,
            )
            trace["line"]["width"] = width
            traces.append(trace)
    marks = [rule("x", point.threshold) for point in algorithm.operating_points if np.isfinite(point.threshold)]
    lowest = min([1e-4, *(point.fmr / 3 for point in algorithm.operating_points if point.fmr > 0)])
    yaxis = log_rate_axis("Error rate", max(lowest, 1 / max(algorithm.counts.non_mated, 10)))
    xaxis = {"title": f"Threshold: {score_axis(algorithm.distance).lower()}"}
    return chart(f"Error rates{whose} by threshold", traces, xaxis=xaxis, yaxis=yaxis, shapes=marks, showlegend=True)
