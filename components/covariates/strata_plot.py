"""The strata plot: Fig. 2 of Givens et al., with a block for each factor and a stratum for each partition."""

import textwrap
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from scipy.special import logit

from ...analysis.covariates.means import Means, Strata
from ..plotting import GREY, RATE_TICKS, Trace, chart, draw, series_style, shade, text
from ..wording import heading, interval_name, level_name, shortened, target
from .vocabulary import Vocabulary, vocabulary

ALL_STRATA = "All together"
BLOCK_MARGIN = 0.3
MIN_BLOCK_WIDTH = 2.2
# About how many letters of a block's title fit across the whole plot.
LETTERS_ACROSS = 120
LOG_ODDS_TICKS = (0.001, 0.01, 0.05, 0.2, 0.5, 0.8, 0.95, 0.99, 0.999)
FURTHEST_BELOW = 4  # times the lowest FMR

Scale = Callable[[Any], Any]


@draw.register
def plot(strata: Strata, log_odds: bool = False) -> go.Figure:
    first = strata.means[0]
    words, log_odds = vocabulary(first), log_odds and not first.of_false_matches  # whose axis is logarithmic anyway
    blocks = [(heading(means.factor), _rows(means)) for means in strata.means]
    if strata.overall:
        overall = strata.overall.rows
        blocks.insert(0, ("Overall", overall.assign(stratum=overall["level"], label="", exceeds="")))
    sizes = [rows["label"].nunique() for _, rows in blocks]
    edges = np.cumsum([0, *(max(size + 2 * BLOCK_MARGIN, MIN_BLOCK_WIDTH) for size in sizes)])
    centres = (edges[:-1] + edges[1:]) / 2
    rows = pd.concat(
        rows.assign(x=centre + rows["label"].factorize()[0] - (size - 1) / 2, block=title)
        for (title, rows), size, centre in zip(blocks, sizes, centres, strict=True)
    )
    scale: Scale = (lambda rates: logit(np.clip(rates, 1e-6, 1 - 1e-6))) if log_odds else np.asarray
    names = rows["stratum"].unique().tolist()
    offsets = np.linspace(-0.2, 0.2, len(names)) if len(names) > 1 else [0.0]
    traces = [
        trace
        for index, (name, offset) in enumerate(zip(names, offsets, strict=True))
        for trace in _stratum(rows[rows["stratum"] == name].dropna(subset="rate"), name, index, offset, scale, words)
    ]
    ticks = rows.drop_duplicates("x")
    labels = [shortened(label, 24) for label in ticks["label"]]
    crowded = max(map(len, labels)) * edges[-1] > LETTERS_ACROSS
    y_ticks: dict[str, Any] = fmr_axis(rows) if first.of_false_matches else RATE_TICKS
    if log_odds:
        y_ticks = {"tickvals": logit(LOG_ODDS_TICKS), "ticktext": list(map(target, LOG_ODDS_TICKS))}
    return chart(
        f"{words.axis} under each condition, with the others held equal",
        [*traces, *_key(rows, first.confidence)],
        xaxis={
            "tickvals": ticks["x"],
            "ticktext": list(map(text, labels)),
            "tickangle": -50 if crowded else 0,
            "range": [0, edges[-1]],
            "showgrid": False,
            "tickfont": {"size": 12},
        },
        yaxis={"title": f"{words.axis} {first.meaning}", **y_ticks},
        shapes=[shade(start, stop) for start, stop in zip(edges[::2], edges[1::2], strict=False)],
        annotations=[
            _block_title(title, centre, width / edges[-1])
            for (title, _), centre, width in zip(blocks, centres, np.diff(edges), strict=True)
        ],
        legend={"yref": "container", "y": 0, "yanchor": "bottom", "x": 0.5, "xanchor": "center"},
        showlegend=True,
    )


def fmr_axis(rows: pd.DataFrame) -> dict[str, Any]:
    """A logarithmic one of at least a factor of four. The lower ends of levels with hardly a false match run off it."""
    low = np.log10(max(rows["lower"].min(), rows["rate"].min() / FURTHEST_BELOW))
    high = np.log10(rows["upper"].max())
    spare = max(np.log10(4) - (high - low), 0) / 2 + 0.04
    steps = (1, 1.5, 2, 3, 5, 7) if high - low < 1 else (1, 2, 5) if high - low < 3 else (1,)
    ticks = [step * 10.0**power for power in range(-10, 1) for step in steps]
    return {
        "type": "log",
        "range": [low - spare, high + spare],
        "tickvals": ticks,
        "ticktext": list(map(target, ticks)),
    }


def _rows(means: Means) -> pd.DataFrame:
    rows = means.rows.assign(stratum=means.rows["by"] if means.by else "Adjusted rate")
    if means.marginal is not None:
        rows = pd.concat([rows, means.marginal.assign(stratum=ALL_STRATA)])
    exceeds = [", ".join(level_name(means.factor, level) for level in levels) for levels in rows["exceeds"]]
    return rows.assign(label=[level_name(means.factor, level) for level in rows["level"]], exceeds=exceeds)


def _block_title(title: str, centre: float, share: float) -> dict[str, Any]:
    lines = textwrap.wrap(title, max(int(share * LETTERS_ACROSS), 6), break_long_words=False)
    label = "<br>".join(map(text, lines))
    return {
        "text": f"<b>{label}</b>",
        "x": centre,
        "y": 1,
        "yref": "paper",
        "yanchor": "bottom",
        "showarrow": False,
        "font": {"size": 12},
    }


def _stratum(
    rows: pd.DataFrame, name: str, index: int, offset: float, scale: Scale, words: Vocabulary
) -> Iterator[Trace]:
    colour, symbol = (GREY, "diamond") if name == ALL_STRATA else series_style(name, index)
    x, heavy = rows["x"].to_numpy() + offset, (rows["exceeds"] != "").to_numpy()
    shared = {"type": "scatter", "legendgroup": str(index)}
    for chosen, prefix, width in (
        (rows["wide_lower"].notna().to_numpy(), "wide_", 0.8),
        (~heavy, "", 2.4),
        (heavy, "", 5.5),
    ):
        ends = scale(rows[[f"{prefix}lower", f"{prefix}upper"]].to_numpy(dtype=float)[chosen])
        y = np.column_stack([ends, np.full(len(ends), np.nan)]).ravel()
        yield {
            **shared,
            "mode": "lines",
            "x": np.repeat(x[chosen], 3),
            "y": y,
            "line": {"color": colour, "width": width},
            "hoverinfo": "skip",
            "showlegend": False,
        }
    yield {
        **shared,
        "mode": "markers",
        "name": text(name),
        "x": x,
        "y": scale(rows["rate"].to_numpy()),
        # A short interval hides behind its marker, so a heavy level's marker is filled as well.
        "marker": {
            "color": np.where(heavy, colour, "white"),
            "symbol": symbol,
            "size": 7.5,
            "line": {"color": colour, "width": 1.6},
        },
        "text": [_hover(row, words.said) for row in rows.to_dict("records")],
        "hovertemplate": "%{text}",
    }


def _hover(row: dict[Any, Any], percent: Callable[[float], str]) -> str:
    subjects = f" of {row['subjects']:,} subjects" if row["subjects"] is not None else ""
    lines = [
        f"<b>{text(row['block'])} {text(row['label'])}</b> · {text(row['stratum'])}",
        f"Adjusted {percent(row['rate'])} ({percent(row['lower'])} to {percent(row['upper'])})",
        ""
        if np.isnan(row["wide_lower"])
        else f"For new places too {percent(row['wide_lower'])} to {percent(row['wide_upper'])}",
        f"Observed {percent(row['observed'])} in {row['pairs']:,} pairs{subjects}",
        f"Exceeds {text(row['exceeds'])}" if row["exceeds"] else "",
    ]
    return "<br>".join(filter(None, lines))


def _key(rows: pd.DataFrame, confidence: float) -> list[Trace]:
    entries = {interval_name(confidence): 2.5, "Filled and heavy: exceeds another level": 6}
    if rows["wide_lower"].notna().any():
        entries["For new places too"] = 1
    marker = {"symbol": "line-ns", "size": 12}
    return [
        {
            "type": "scatter",
            "mode": "markers",
            "x": [None],
            "y": [None],
            "name": name,
            "marker": marker | {"line": {"color": GREY, "width": min(width, 5)}},
        }
        for name, width in entries.items()
    ]
