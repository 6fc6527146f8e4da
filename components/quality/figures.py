"""Error against discard."""

import numpy as np
import plotly.graph_objects as go

from ...analysis.quality.discards import JUDGED_UP_TO, Discards, ideal_fnmr
from ..plotting import GREY, RATE_TICKS, chart, draw, line, shade, text

SHOWN_UP_TO = 0.5
MOST_CURVES = 6


@draw.register
def error_against_discard(discards: Discards) -> go.Figure:
    traces, names = [], discards.rows["covariate"].head(MOST_CURVES)
    for index, name in enumerate(names):
        curve = discards.curves[discards.curves["covariate"] == name]
        curve = curve.head(int((curve["discarded"] <= SHOWN_UP_TO).sum()) + 1)
        hover = (
            f"<b>{text(name)}</b><br>Kept from %{{customdata[0]:.4~g}}, discarding %{{x:.1%}}"
            "<br>FNMR %{y:.3~p} (%{customdata[1]:,.0f} of %{customdata[2]:,.0f})"
        )
        counts = curve[["kept_from", "false_non_matches", "mated"]].to_numpy()
        traces.append(line(name, index, curve["discarded"], curve["fnmr"], customdata=counts, hovertemplate=hover))
    fnmr, grid = discards.rows["fnmr"].iloc[0], np.linspace(0, SHOWN_UP_TO, 201)
    for name, values, dash in (("Random", np.full(len(grid), fnmr), "dot"), ("Ideal", ideal_fnmr(fnmr, grid), "dash")):
        traces.append(
            line(name, 0, grid, values, hoverinfo="skip") | {"line": {"color": GREY, "width": 1.5, "dash": dash}}
        )
    return chart(
        f"Error against discard for {discards.algorithm}",
        traces,
        xaxis={"title": "Mated pairs discarded", "tickformat": ".0%", "range": [0, SHOWN_UP_TO]},
        yaxis={"title": "FNMR of those kept", **RATE_TICKS},
        shapes=[shade(0, JUDGED_UP_TO)],
        showlegend=True,
    )
