"""A fitted model's coefficients."""

import plotly.graph_objects as go
from scipy.special import ndtri

from ...analysis.glmm.fit import ModelFit
from .style import GREY, chart, text


def coefficients(fit: ModelFit) -> go.Figure:
    table = fit.table.dropna()
    points = {
        "type": "scatter",
        "mode": "markers",
        "x": table["estimate"],
        "y": list(map(text, table["term"])),
        "error_x": {"array": ndtri(0.975) * table["se"], "width": 0},
        "customdata": table["se"],
        "hovertemplate": "%{y}<br>%{x:.4f}, SE %{customdata:.4f}",
    }
    return chart(
        "Coefficients with 95% intervals",
        [points],
        xaxis={"title": "Change in the log-odds of verification", "zeroline": True, "zerolinecolor": GREY},
        yaxis={"autorange": "reversed", "type": "category"},
        height=180 + 22 * len(table),
    )
