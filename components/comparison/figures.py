"""Figures of two algorithms beside each other."""

import numpy as np
import plotly.graph_objects as go

from ...analysis.comparison.conditions import NO_ORDER, ObservedRates
from ...analysis.comparison.results import Comparison, Disagreement
from ..plotting import (
    BLUE,
    COLOURS,
    GREY,
    MARKERS,
    ORANGE,
    RATE_TICKS,
    chart,
    dots_with_bars,
    draw,
    rule,
    series_style,
    text,
)
from ..wording import MEASURES, level_name, shortened, spoken

MOST_DOTS = 800  # of each kind
MOST_LETTERS = 28


@draw.register
def differences(comparison: Comparison) -> go.Figure:
    """In the direction in which less is better, so that left always favours the first."""
    table, traces = comparison.table, []
    names = list(dict.fromkeys(zip(table["first"], table["second"], strict=True)))
    measures = list(dict.fromkeys(table["measure"]))
    for index, measure in enumerate(measures):
        rows, sign = table[table["measure"] == measure], -100 if measure == "rank1" else 100
        ends = np.sort(sign * rows[["difference_lower", "difference_upper"]].to_numpy(float), axis=1)
        places = [
            names.index(pair) + 0.22 * (index - (len(measures) - 1) / 2)
            for pair in zip(rows["first"], rows["second"], strict=True)
        ]
        name = "Rank-1 errors" if measure == "rank1" else MEASURES[measure]
        trace = dots_with_bars(sign * rows["difference"].to_numpy(), ends, places, COLOURS[index], MARKERS[index])
        traces.append(
            trace
            | {
                "name": name,
                "customdata": ends,
                "hovertemplate": name + " %{x:+.3~r} points (%{customdata[0]:+.3~r} to %{customdata[1]:+.3~r})",
            }
        )
    margin = max(10 * table["difference"].abs().max(), 0.01)
    labels = [f"{_short(first)}<br>less {_short(second)}" for first, second in names]
    favoured = "the first" if len(names) > 1 else _short(names[0][0])
    return chart(
        "Paired differences",
        traces,
        xaxis={
            "title": f"Difference in errors, in points<br>(left favours {favoured})",
            "autorangeoptions": {"include": [-margin, margin]},
        },
        yaxis={
            "tickvals": list(range(len(names))),
            "ticktext": labels,
            "range": [len(names) - 0.5, -0.5],
            "showgrid": False,
            "showticklabels": len(names) > 1,
        },
        shapes=[rule("x", 0)],
        showlegend=True,
    )


def _short(name: str) -> str:
    return text(shortened(name, MOST_LETTERS))


@draw.register
def by_condition(rates: ObservedRates) -> go.Figure:
    table = rates.table.reindex(columns=rates.table.columns.union(["lower", "upper"]))
    levels, algorithms = table["level"].unique().tolist(), table["algorithm"].unique().tolist()
    traces = []
    for index, name in enumerate(algorithms):
        rows = table[table["algorithm"] == name]
        offset = 0.6 * ((index + 0.5) / len(algorithms) - 0.5)
        places = [levels.index(level) + offset for level in rows["level"]]
        trace = dots_with_bars(
            rows["rate"].to_numpy(), rows[["lower", "upper"]].to_numpy(), places, *series_style(name, index)
        )
        about = {
            "name": text(name),
            "text": [text(level_name(rates.by, level)) for level in rows["level"]],
            "customdata": rows[["verified", "pairs", "subjects"]].to_numpy(),
            "hovertemplate": "<b>%{text}</b><br>%{x:.1%} (%{customdata[0]:,} of %{customdata[1]:,} pairs, "
            "%{customdata[2]:,} subjects)",
        }
        traces.append(trace | about)
    is_ordered = rates.by.endswith("_pair") and NO_ORDER not in rates.notes
    labels = [_short(level_name(rates.by, level)) for level in levels]
    return chart(
        f"Verification rate by {spoken(rates.by)}",
        traces,
        xaxis={"title": "Mated pairs that are verified", "range": [-0.02, 1.02], **RATE_TICKS},
        yaxis={
            "title": "Gallery/probe" if is_ordered else None,
            "tickvals": list(range(len(levels))),
            "ticktext": labels,
            "range": [len(levels) - 0.5, -0.5],
        },
        showlegend=True,
    )


@draw.register
def disagreement(decisions: Disagreement) -> go.Figure:
    pairs, (first, second) = decisions.pairs, decisions.names
    one, other = pairs["first_accepts"], pairs["second_accepts"]
    kinds = {
        "They agree": (one == other, GREY, "circle"),
        f"Only {first} accepts": (one & ~other, BLUE, "square"),
        f"Only {second} accepts": (~one & other, ORANGE, "triangle-up"),
    }
    traces = []
    for name, (chosen, colour, symbol) in kinds.items():
        rows = pairs[chosen].sample(min(int(chosen.sum()), MOST_DOTS), random_state=0)
        count = f"{len(rows):,} of {chosen.sum():,}" if len(rows) < chosen.sum() else f"{len(rows):,}"
        traces.append(
            {
                "type": "scatter",
                "mode": "markers",
                "name": text(f"{name} ({count})"),
                "x": rows["first_score"],
                "y": rows["second_score"],
                "text": [
                    f"{text(probe[-50:])}<br>{text(gallery[-50:])}"
                    for probe, gallery in zip(rows["probe"], rows["gallery"], strict=True)
                ],
                "marker": {"color": colour, "symbol": symbol, "size": 6, "opacity": 0.35 if colour == GREY else 0.7},
                "hovertemplate": "%{text}<br>%{x:.6~g} and %{y:.6~g}",
            }
        )
    xaxis, yaxis = (
        {"title": text(f"{'Distance' if distance else 'Score'} by {name}")}
        for name, distance in zip(decisions.names, decisions.distances, strict=True)
    )
    shapes = [rule(axis, value) for axis, value in zip("xy", decisions.thresholds, strict=True) if np.isfinite(value)]
    return chart("Where they disagree on mated pairs", traces, xaxis=xaxis, yaxis=yaxis, shapes=shapes, showlegend=True)
