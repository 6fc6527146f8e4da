"""The contour map: Fig. 3 of Givens et al."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import plotly.graph_objects as go
from plotly.colors import sample_colorscale

from ...analysis.arrays import Floats
from ...analysis.covariates.contours import ContourMap
from ..plotting import Trace, chart, draw, text
from ..wording import heading, spoken
from .vocabulary import vocabulary

# Brown for worse and teal for better: no partition's colour, and safe for colour-blind readers.
SCALE = ["#8c510a", "#c98f3c", "#ead5a2", "#f5f3ea", "#a9dcd3", "#45a399", "#01665e"]
# In powers of two, so that the lines fall on ×2, ×4 and so on.
STEPS = (1 / 64, 1 / 32, 1 / 16, 1 / 8, 1 / 4, 1 / 2, 1, 2, 4, 8, 16, 32, 64, 128, 256, 512)
MOST_LINES = 10
LABEL_CLEARANCE = 0.13  # of an axis
LINE_INK = "#212529"


@draw.register
def plot(drawn: ContourMap) -> go.Figure:
    doublings = np.log2(drawn.odds_ratios)
    ends = np.clip(doublings + np.multiply.outer([-1, 1], drawn.margins) / np.log(2), -100, 100)
    low, high = np.nanquantile(doublings, [0.005, 0.995])
    step = next(step for step in STEPS if step * MOST_LINES >= high - low)
    levels = step * np.arange(min(np.ceil(low / step), -1), max(np.floor(high / step), 1) + 1)
    # The colours are stretched over the levels, so each is given its own for "no effect" to stay pale.
    places = np.linspace(levels[0] - step / 2, levels[-1] + step / 2, len(levels) + 1)
    colours = sample_colorscale(
        SCALE[::-1] if drawn.of_false_matches else SCALE, (0.5 + places / (2 * np.abs(places).max())).tolist()
    )
    surface = {
        "type": "contour",
        "x": drawn.x,
        "y": drawn.y,
        "z": doublings.astype(np.float32),
        "customdata": np.dstack([drawn.odds_ratios, drawn.pairs, *np.exp2(ends)]).astype(np.float32),
        "colorscale": colours,
        "contours": {"start": levels[0], "end": levels[-1], "size": step},
        "line": {"color": "rgba(33,37,41,0.4)", "width": 0.7},
        "connectgaps": False,
        "hoverongaps": False,
        "colorbar": {
            "tickvals": levels,
            "ticktext": list(map(_times, levels)),
            "thickness": 12,
            "outlinewidth": 0,
            "title": {"text": "Odds"},
        },
        "hovertemplate": f"{text(heading(drawn.axes[0]))} %{{x:.4g}}<br>{text(heading(drawn.axes[1]))} %{{y:.4g}}"
        "<br>Odds ×%{customdata[0]:.3~r} (×%{customdata[2]:.2~r} to ×%{customdata[3]:.2~r})"
        "<br>About %{customdata[1]:,.0f} pairs nearby",
    }
    median = {
        "type": "scatter",
        "mode": "markers",
        "x": [drawn.median],
        "y": [drawn.median],
        "marker": {"symbol": "cross-thin", "size": 12, "line": {"color": LINE_INK, "width": 2}},
        "hovertemplate": "Both at the median, %{x:.4g}",
    }
    return chart(
        f"Effect of {spoken(drawn.covariate)} on the odds of {vocabulary(drawn).odds_of}"
        + (f" in {drawn.partition}" if drawn.partition else ""),
        [surface, _veil(drawn), median],
        xaxis={"title": text(heading(drawn.axes[0])), "constrain": "domain"},
        yaxis={"title": text(heading(drawn.axes[1]))},
        annotations=list(_labels(drawn, doublings, levels, step)),
        showlegend=False,
    )


def _veil(drawn: ContourMap) -> Trace:
    """White over the part of the map whose interval holds 1."""
    is_unclear = np.where(np.isnan(drawn.odds_ratios), np.nan, ~drawn.is_clear)
    return {
        "type": "contour",
        "x": drawn.x,
        "y": drawn.y,
        "z": is_unclear.astype(np.float32),
        "colorscale": [[0, "rgba(255,255,255,0)"], [1, "rgba(255,255,255,0.7)"]],
        "zmin": 0,
        "zmax": 1,
        "contours": {"start": 0.5, "end": 0.5, "size": 1},
        "line": {"width": 0},
        "connectgaps": False,
        "showscale": False,
        "hoverinfo": "skip",
    }


def _times(doublings: float) -> str:
    return f"×{2**doublings:,.0f}" if doublings > 6 else f"×{2**doublings:.{2 if abs(doublings) >= 0.25 else 3}g}"


def _labels(drawn: ContourMap, doublings: Floats, levels: Floats, step: float) -> Iterator[dict[str, Any]]:
    """On each line, where it has most pairs around it and no other label. Plotly's own would show the logarithm."""
    x, y = np.meshgrid(drawn.x, drawn.y)
    free = np.hypot(x - drawn.median, y - drawn.median) > LABEL_CLEARANCE * np.ptp(drawn.x) / 2
    for level in sorted(levels, key=abs):
        support = np.where(free & (np.abs(doublings - level) < step / 12), drawn.pairs, 0)
        place = np.unravel_index(support.argmax(), support.shape)
        if support[place] > 0.04 * drawn.pairs.max():
            free &= np.hypot(x - x[place], y - y[place]) > LABEL_CLEARANCE * np.ptp(drawn.x)
            style = {"showarrow": False, "font": {"size": 11, "color": LINE_INK}, "bgcolor": "rgba(255,255,255,0.75)"}
            yield {"text": _times(level), "x": x[place], "y": y[place], **style}
