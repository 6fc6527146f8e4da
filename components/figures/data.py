"""Figures of what was read."""

import plotly.graph_objects as go

from ...analysis.result import Result
from ...analysis.study.inspection import Inspection
from ...analysis.verification.distributions import Distributions
from ..tables import header, readable
from .style import GREY, chart, series_style, text, translucent

KINDS = ("mated", "non_mated", "self_comparisons", "mirrors", "not_compared")


def score_axis(distance: bool) -> str:
    return "Distance (lower is more alike)" if distance else "Score (higher is more alike)"


def cells(found: Inspection) -> go.Figure:
    names = [
        text(f"{algorithm}, {partition}")
        for algorithm, partition in zip(found.scores["algorithm"], found.scores["partition"], strict=True)
    ]
    bars = [
        {"type": "bar", "name": header(kind), "x": names, "y": found.scores[kind], "hovertemplate": "%{y:,}"}
        for kind in KINDS
        if found.scores[kind].any()
    ]
    return chart("Cells of each kind", bars, yaxis={"title": "Cells", "type": "log", "tickformat": ",", "dtick": 1})


def distributions(found: Distributions) -> go.Figure:
    traces = []
    for index, column in enumerate(found.bins.columns[1:]):
        counts, partition = found.bins[column], column.partition(" ")[2]
        colour = series_style(partition, index - 1)[0] if index else GREY
        name = text(f"Mated, {partition}" if partition else header(column))
        traces.append(
            {
                "type": "scatter",
                "mode": "lines",
                "name": name,
                "x": found.bins["score"],
                "y": counts / max(counts.sum(), 1),
                "customdata": counts,
                "line": {"color": colour, "shape": "hvh", "width": 1.5},
                "fill": "tozeroy",
                "fillcolor": translucent(colour, 0.2),
                "hovertemplate": name + "<br>%{customdata:,} pairs near %{x:.4g}",
            }
        )
    yaxis = {"title": "Share of pairs", "tickformat": ".0%", "rangemode": "tozero"}
    return chart(f"Scores of {found.algorithm}", traces, xaxis={"title": score_axis(found.distance)}, yaxis=yaxis)


def table(result: Result) -> go.Figure:
    """For a result that has nothing to plot."""
    columns = readable(result.table)
    trace = {
        "type": "table",
        "header": {"values": [text(column.header) for column in columns]},
        "cells": {"values": [list(map(text, column.cells)) for column in columns]},
    }
    return chart(type(result).__name__, [trace])
