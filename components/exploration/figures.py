"""Figures of what was read."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from ...analysis.arrays import Floats
from ...analysis.exploration.distributions import Distributions
from ...analysis.exploration.heat_map import HeatMap, Tiling
from ...analysis.exploration.inspection import Inspection
from ...analysis.exploration.tabulation import Tabulation
from ..plotting import GREY, chart, draw, score_axis, series_style, text, translucent
from .findings import CELL_KINDS

MOST_NAMED, MOST_TICKS = 6_400, 30


@draw.register
def cells(inspection: Inspection) -> go.Figure:
    names = [
        text(f"{algorithm}, {partition}")
        for algorithm, partition in zip(inspection.scores["algorithm"], inspection.scores["partition"], strict=True)
    ]
    bars = [
        {"type": "bar", "name": label, "x": names, "y": inspection.scores[kind], "hovertemplate": "%{y:,}"}
        for kind, label in CELL_KINDS.items()
        if inspection.scores[kind].any()
    ]
    return chart("Cells of each kind", bars, yaxis={"title": "Cells", "type": "log", "tickformat": ",", "dtick": 1})


@draw.register
def distributions(histogram: Distributions) -> go.Figure:
    traces = []
    for index, column in enumerate(histogram.bins.columns[1:]):
        counts, partition = histogram.bins[column], column.partition(" ")[2]
        colour = series_style(partition, index - 1)[0] if index else GREY
        name = text(f"Mated, {partition}" if partition else CELL_KINDS[column])
        traces.append(
            {
                "type": "scatter",
                "mode": "lines",
                "name": name,
                "x": histogram.bins["score"],
                "y": counts / max(counts.sum(), 1),
                "customdata": counts,
                "line": {"color": colour, "shape": "hvh", "width": 1.5},
                "fill": "tozeroy",
                "fillcolor": translucent(colour, 0.2),
                "hovertemplate": name + "<br>%{customdata:,} pairs near %{x:.4g}",
            }
        )
    yaxis = {"title": "Share of pairs", "tickformat": ".1~%", "rangemode": "tozero"}
    return chart(
        f"Scores of {histogram.algorithm}", traces, xaxis={"title": score_axis(histogram.distance)}, yaxis=yaxis
    )


@draw.register
def heat_map(tiles: HeatMap) -> go.Figure:
    probes, gallery = tiles.probes, tiles.gallery
    is_exact = probes.step == gallery.step == 1
    names = (
        [[text(name) for name in side.ids] for side in (probes, gallery)]
        if tiles.best.size <= MOST_NAMED and is_exact
        else None
    )
    pair = "%{text}" if names else "Probes near %{y:,.0f}, gallery near %{x:,.0f}"
    trace = {
        "type": "heatmap",
        "z": tiles.best.astype(np.float32),
        "x": _edges(gallery),
        "y": _edges(probes),
        "text": [[f"{probe}<br>{other}" for other in names[1]] for probe in names[0]] if names else None,
        "colorscale": "Viridis",
        "reversescale": tiles.distance,
        "colorbar": {
            "title": {"text": score_axis(tiles.distance), "side": "right"},
            "thickness": 14,
            "outlinewidth": 0,
        },
        "hoverongaps": False,
        "hovertemplate": f"{pair}<br>{'Score' if is_exact else 'Best score'} %{{z:.6~g}}",
    }
    order = "sorted by subject" if tiles.by_subject else "in the order of the file"
    axes = {"xaxis": _tile_axis(gallery, f"Gallery, {order}"), "yaxis": _tile_axis(probes, f"Probes, {order}")}
    axes["yaxis"]["autorange"] = "reversed"
    return chart(f"Matrix of {tiles.label}", [trace], **axes)


def _edges(side: Tiling) -> Floats:
    return np.asarray(np.append(side.firsts, len(side.samples)) + side.start - 0.5)


def _tile_axis(side: Tiling, title: str) -> dict[str, Any]:
    axis = {"title": title, "showgrid": False, "tickformat": ",d"}
    if len(side.samples) > MOST_TICKS:
        return axis
    return axis | {
        "tickvals": side.firsts + side.start,
        "ticktext": [text(name[-30:]) for name in side.ids],
        "tickfont": {"size": 11},
    }


@draw.register
def counts(tabulation: Tabulation) -> go.Figure:
    places, levels = np.arange(len(tabulation.counts)), [text(level) for level in tabulation.counts.index]
    bars = [
        {
            "type": "bar",
            "name": text(name),
            "x": places,
            "y": column,
            "hovertext": levels,
            "hovertemplate": f"%{{hovertext}}{f', {text(name)}' if tabulation.by else ''}: %{{y:,}} {tabulation.unit}s",
        }
        for name, column in tabulation.counts.items()
    ]
    return chart(
        tabulation.covariate + (f" by {tabulation.by}" if tabulation.by else ""),
        bars,
        xaxis={"title": text(tabulation.covariate), "tickvals": places, "ticktext": levels, "showgrid": False},
        yaxis={"title": f"{tabulation.unit.capitalize()}s", "tickformat": ",~g"},
        barmode="stack",
        bargap=0.04 if tabulation.is_binned else 0.3,
        showlegend=tabulation.by is not None,
        legend={"traceorder": "normal"},
    )
