"""The one look of all figures. The page's stylesheet recolours text and grid for dark mode."""

import html
from collections.abc import Sequence
from functools import singledispatch
from typing import Any

import numpy as np
import plotly.graph_objects as go
from scipy.special import ndtri

from ..analysis.arrays import Floats, Ints
from ..analysis.notes import Provenance
from ..analysis.result import Result
from ..analysis.wording import isolated
from .exhibit import exhibits, import_topic
from .tables import Table
from .wording import target

# After Okabe and Ito, whose colours colour-blind readers can tell apart. Each also has a marker and a dash of its own.
GREEN, BLUE, RED, ORANGE, PURPLE, SKY, GREY = (
    "#009e73",
    "#1c76c5",
    "#d5432b",
    "#e69f00",
    "#b5589b",
    "#56b4e9",
    "#868e96",
)
COLOURS = (BLUE, ORANGE, PURPLE, GREEN, SKY, RED, "#7048e8", GREY)
MARKERS = ("circle", "square", "triangle-up", "triangle-down", "star", "hexagon")
DASHES = ("solid", "dash", "dot", "dashdot", "longdash", "longdashdot")
GBU = {"good": (GREEN, "triangle-up"), "bad": (BLUE, "circle"), "ugly": (RED, "square")}
INK, RULE, SHADE = "#343a40", "rgba(134,142,150,0.22)", "rgba(134,142,150,0.08)"
FONT = "Inter, system-ui, -apple-system, Segoe UI, Roboto, sans-serif"
RATE_TICKS = {"tickformat": ".1~%"}
MAX_POINTS = 1_200

# Plotly offers to upload a chart to its makers' servers unless told not to.
CONFIG = {"showSendToCloud": False, "displayModeBar": False, "responsive": True}

_AXIS = {
    "gridcolor": RULE,
    "linecolor": RULE,
    "zeroline": False,
    "automargin": True,
    "title": {"standoff": 10, "font": {"size": 13.5}},
    "showline": True,
}
TEMPLATE = go.layout.Template(
    layout={
        "font": {"family": FONT, "size": 13, "color": INK},
        "title": {"x": 0.01, "xanchor": "left", "y": 1, "yanchor": "top", "pad": {"t": 14}, "font": {"size": 17}},
        "colorway": COLOURS,
        "paper_bgcolor": "white",
        "plot_bgcolor": "white",
        "margin": {"l": 10, "r": 14, "t": 96, "b": 10},
        "legend": {"orientation": "h", "x": 0, "y": 1.01, "yanchor": "bottom", "bgcolor": "rgba(0,0,0,0)"},
        "hoverlabel": {"align": "left", "namelength": 0},
        "hovermode": "closest",
        "xaxis": _AXIS,
        "yaxis": _AXIS,
    }
)

Trace = dict[str, Any]


def as_table(result: Result, **options: Any) -> go.Figure:
    """The figure of a result that has nothing to plot: its first table."""
    shown = exhibits(result)
    tables = [table for exhibit in shown for table in exhibit.tables]
    table = tables[0] if tables else Table(shown[0].title, result.table)
    columns = table.readable()
    trace = {
        "type": "table",
        "header": {"values": [text(column.header) for column in columns]},
        "cells": {"values": [list(map(text, column.cells)) for column in columns]},
    }
    return chart(table.title, [trace])


# A topic's `figures.py` registers a function for each of its results.
draw = singledispatch(as_table)


def figure(result: Result, **options: Any) -> go.Figure:
    """Draw any result. Its title says so if the data are synthetic or a subset."""
    import_topic(result, "figures")
    drawn = draw(result, **options)
    if labels := [note.label for note in result.notes if isinstance(note, Provenance)]:
        drawn.layout.title.text += text(f" ({', '.join(labels)})")
    return drawn


def text(users_text: object) -> str:
    """Plotly renders tags, links, LaTeX and %{fields} in its labels."""
    return html.escape(isolated(str(users_text)), quote=False).replace("$", "&#36;").replace("%{", "%&#123;")


def chart(title: str, traces: Sequence[Trace], **layout: Any) -> go.Figure:
    return go.Figure(list(traces), {"template": TEMPLATE, "title": {"text": text(title)}, **layout})


def series_style(name: str, index: int) -> tuple[str, str]:
    """The colour and the marker of a partition or an algorithm."""
    return GBU.get(name.casefold(), (COLOURS[index % len(COLOURS)], MARKERS[index % len(MARKERS)]))


def line(name: str, index: int, x: Any, y: Any, **more: Any) -> Trace:
    style = {"color": series_style(name, index)[0], "width": 2.5, "dash": DASHES[index % len(DASHES)]}
    return {"type": "scatter", "mode": "lines", "name": text(name), "x": x, "y": y, "line": style, **more}


def band(x: Any, lower: Any, upper: Any, colour: str) -> Trace:
    outline = {"x": np.concatenate([x, x[::-1]]), "y": np.concatenate([upper, lower[::-1]])}
    style = {"fill": "toself", "fillcolor": translucent(colour, 0.16), "line": {"width": 0}}
    return {"type": "scatter", "mode": "lines", **outline, **style, "hoverinfo": "skip", "showlegend": False}


def diagonal(end: float) -> dict[str, Any]:
    return {
        "type": "line",
        "x0": 0,
        "y0": 0,
        "x1": end,
        "y1": end,
        "line": {"color": translucent(GREY, 0.5), "width": 1},
        "layer": "below",
    }


def translucent(colour: str, opacity: float) -> str:
    return f"rgba({int(colour[1:3], 16)},{int(colour[3:5], 16)},{int(colour[5:7], 16)},{opacity})"


def probit_axis(title: str, low: float, high: float) -> dict[str, Any]:
    """For rates that are plotted as `ndtri(rate)`."""
    ticks = [1e-7, 1e-6, 1e-5, 1e-4, 0.001, 0.01, 0.05, 0.2, 0.5, 0.8, 0.95, 0.99]
    return {"title": title, "tickvals": ndtri(ticks), "ticktext": list(map(target, ticks)), "range": ndtri([low, high])}


def log_rate_axis(title: str, low: float) -> dict[str, Any]:
    """For rates that are plotted as `log10(rate)`."""
    ticks = [step * 10.0**power for power in range(-9, 1) for step in ((1, 2, 5) if low > 3e-3 else (1,))]
    return {
        "title": title,
        "tickvals": np.log10(ticks),
        "ticktext": list(map(target, ticks)),
        "range": [np.log10(low), 0.02],
    }


def rule(axis: str, value: float) -> dict[str, Any]:
    """A dotted line across the plot, at a value of the x or the y axis."""
    other = "y" if axis == "x" else "x"
    ends = {f"{axis}0": value, f"{axis}1": value, f"{other}ref": "paper", f"{other}0": 0, f"{other}1": 1}
    return {"type": "line", **ends, "line": {"color": GREY, "width": 1.2, "dash": "dot"}}


def dots_with_bars(x: Floats, ends: Floats, y: Any, colour: str, symbol: str) -> Trace:
    lower, upper = ends.T
    bars = {
        "array": np.maximum(upper - x, 0),
        "arrayminus": np.maximum(x - lower, 0),
        "color": colour,
        "thickness": 2.5,
        "width": 0,
    }
    return {
        "type": "scatter",
        "mode": "markers",
        "x": x,
        "y": y,
        "error_x": bars,
        "marker": {"color": colour, "symbol": symbol, "size": 10},
    }


def thinned(*coordinates: Floats, most: int = MAX_POINTS) -> Ints:
    """Which of a monotone curve's points to draw: all of a short one, else points evenly along its length."""
    length = np.concatenate([[0], np.cumsum(sum(np.abs(np.diff(values)) for values in coordinates))])
    if len(length) <= most:
        return np.arange(len(length))
    return np.unique(np.searchsorted(length, np.linspace(0, length[-1], most)))


def score_axis(distance: bool) -> str:
    return "Distance (lower is more alike)" if distance else "Score (higher is more alike)"


def words_of(figure: go.Figure) -> str:
    """Its titles and its legend."""
    titles = (figure.layout[axis].title.text for axis in ("xaxis", "yaxis"))
    return "\n".join(filter(None, [figure.layout.title.text, *titles, *(trace.name for trace in figure.data)]))


def shade(start: float, stop: float) -> dict[str, Any]:
    """A stretch of the x axis, behind the data."""
    ends = {"x0": start, "x1": stop, "yref": "paper", "y0": 0, "y1": 1}
    return {"type": "rect", **ends, "fillcolor": SHADE, "line": {"width": 0}, "layer": "below"}
