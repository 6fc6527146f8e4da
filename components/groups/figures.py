"""Figures of error rates by group."""

from dataclasses import replace

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ...analysis.errors import InputError, unknown
from ...analysis.groups.curves import GroupCurves
from ...analysis.groups.results import CrossRates, GroupRates
from ...analysis.intervals import FEW_SUBJECTS
from ..plotting import BLUE, GREY, RED, chart, dots_with_bars, draw, rule, text
from ..verification.figures import trade_off
from ..wording import percent, target
from .exhibits import MOST_CURVES

RATES = {
    "fnmr": ("False non-match rate (FNMR)", "false_non_matches", "mated", BLUE),
    "fmr": ("False match rate (FMR)", "false_matches", "non_mated", RED),
}
MOST_LABELLED, MOST_MAPPED = 64, 60
MOST_BANDS = 3
FARTHEST_BOUND = 4  # times the highest rate


@draw.register
def by_group(groups: GroupRates, rate: str = "fnmr") -> go.Figure:
    if rate not in RATES:
        raise unknown("rate", rate, RATES)
    title, errors, pairs, colour = RATES[rate]
    rows = groups.rows.reindex(columns=[*groups.rows.columns.union([f"{rate}_lower", f"{rate}_upper"])])
    is_small, labels = rows["subjects"] < FEW_SUBJECTS, [text(name) for name in rows["group"]]
    traces = []
    for chosen, name, tint in ((~is_small, "", colour), (is_small, f"Under {FEW_SUBJECTS} subjects", GREY)):
        some = rows[chosen]
        trace = dots_with_bars(
            some[rate].to_numpy(),
            some[[f"{rate}_lower", f"{rate}_upper"]].to_numpy(),
            some.index.tolist(),
            tint,
            "circle",
        )
        hover = (
            "<b>%{text}</b><br>%{x:.3~p} (%{customdata[0]:,} of %{customdata[1]:,} pairs, %{customdata[2]:,} subjects)"
        )
        about = {
            "text": [labels[row] for row in some.index],
            "customdata": some[[errors, pairs, "subjects"]].to_numpy(),
            "hovertemplate": hover,
        }
        traces.append(trace | about | {"name": name, "showlegend": bool(name)})
    # A group with few errors may have a bound far beyond every rate. Its bar runs off the edge.
    highest = np.nanmax([groups.overall[rate], *rows[rate]])
    bounds = rows.loc[~is_small, f"{rate}_upper"].clip(upper=FARTHEST_BOUND * highest or None)
    end = min(1.08 * np.nanmax([1e-9, highest, *bounds]), 1.02)
    return chart(
        f"{rate.upper()} of {groups.algorithm} by {' and '.join(groups.by)}",
        traces,
        xaxis={"title": title, "tickformat": "~%", "range": [-0.02 * end, end]},
        yaxis={"tickvals": list(range(len(rows))), "ticktext": labels, "range": [len(rows) - 0.5, -0.5]},
        shapes=[rule("x", groups.overall[rate])],
        showlegend=bool(is_small.any()),
    )


@draw.register
def curves(own: GroupCurves) -> go.Figure:
    """The curves of the groups with most mated pairs, each marked at the shared threshold."""
    if not own.groups:
        raise InputError("No group has both mated and non-mated pairs, so none has a curve.")
    largest = sorted(own.groups, key=lambda group: -group.counts.mated)[:MOST_CURVES]
    drawn = [
        replace(
            group, operating_points=group.operating_points[-1:], band=group.band if len(largest) <= MOST_BANDS else None
        )
        for group in own.groups
        if group in largest
    ]
    return trade_off(drawn, f" of {own.algorithm} by {own.by}")


@draw.register
def between(rates: CrossRates) -> go.Figure:
    return map_of_groups(rates.cells, f"FMR between groups of {rates.by}")


def map_of_groups(cells: pd.DataFrame, title: str) -> go.Figure:
    """A heat map of the `fmr` from each `probe_group` to each `gallery_group`."""
    sizes = (
        cells.groupby("probe_group")["non_mated"]
        .sum()
        .add(cells.groupby("gallery_group")["non_mated"].sum(), fill_value=0)
    )
    names = [
        name
        for name in pd.unique(cells[["probe_group", "gallery_group"]].to_numpy().ravel())
        if name in sizes.nlargest(MOST_MAPPED)
    ]
    fmr, errors, pairs = (
        cells.pivot_table(key, "probe_group", "gallery_group").reindex(index=names, columns=names).to_numpy()
        for key in ("fmr", "false_matches", "non_mated")
    )
    labels = [text(name[:24]) for name in names]
    hover = [
        [
            f"{labels[row]} against {labels[column]}<br>{percent(fmr[row, column], 2)}<br>"
            f"{errors[row, column]:,.0f} of {pairs[row, column]:,.0f} matched"
            for column in range(len(names))
        ]
        for row in range(len(names))
    ]
    logs = np.log10(np.where(fmr > 0, fmr, np.nan))
    ticks = [step * 10.0**power for power in range(-9, 1) for step in (1, 3)]
    # At least a tenfold range, so that small differences do not look large.
    known = logs[~np.isnan(logs)] if (fmr > 0).any() else np.array([-3])
    spare = max(1 - np.ptp(known), 0) / 2
    ends = {"zmin": known.min() - spare, "zmax": known.max() + spare}
    shared = {
        "type": "heatmap",
        "xgap": 2,
        "ygap": 2,
        "hoverongaps": False,
        "hovertext": hover,
        "hovertemplate": "%{hovertext}",
    }
    written = {
        "text": [[f"{100 * rate:.2g}%" if rate > 0 else "" for rate in row] for row in fmr],
        "texttemplate": "%{text}",
    }
    colorbar = {
        "title": {"text": "FMR", "side": "right"},
        "tickvals": np.log10(ticks),
        "ticktext": list(map(target, ticks)),
        "thickness": 14,
        "outlinewidth": 0,
    }
    traces = [
        shared
        | {"z": np.where(fmr == 0, 0, np.nan), "colorscale": [[0, "#ced4da"], [1, "#ced4da"]], "showscale": False},
        shared
        | {"z": logs, "colorscale": "YlOrRd", "colorbar": colorbar, **ends}
        | (written if fmr.size <= MOST_LABELLED else {}),
    ]
    axis = {"tickvals": list(range(len(names))), "ticktext": labels, "showgrid": False}
    return chart(
        title,
        traces,
        xaxis={"title": "Gallery", **axis},
        yaxis={"title": "Probe", "autorange": "reversed", **axis},
    )
