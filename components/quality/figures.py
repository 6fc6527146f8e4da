"""Error against discard."""

import numpy as np
import plotly.graph_objects as go

from ...analysis.quality.discards import JUDGED_UP_TO, Discards, ideal_fnmr
from ..plotting import GREY, RATE_TICKS, chart, draw, line, shade, text

SHOWN_UP_TO = 0.5
MOST_CURVES = 6


@draw.register
def discards(found: Discards) -> go.Figure:
    traces, names = [], found.rows["covariate"].head(MOST_CURVES)
    for index, name in enumerate(names):
        curve = found.curves[found.curves["covariate"] == name]
        curve = curve.head(int((curve["discarded"] <= SHOWN_UP_TO).sum()) + 1)
        hover = (
            f"<b>{text(name)}</b><br>Kept from %{{customdata[0]:.4~g}}, discarding %{{x:.1%}}"
            "<br>FNMR %{y:.3~p} (%{customdata[1]:,} of %{customdata[2]:,})"
        )
        counts = curve[["kept_from", "false_non_matches", "mated"]].to_numpy()
        traces.append(line(name, index, curve["discarded"], curve["fnmr"], customdata=counts, hovertemplate=hover))
    # Curves that leave out pairs with no value start at rates of their own. The guides are those of the most pairs.
    fnmr, grid = found.rows["fnmr"].iloc[found.rows["mated"].argmax()], np.linspace(0, SHOWN_UP_TO, 201)
    for name, values, dash in (("Random", np.full(len(grid), fnmr), "dot"), ("Ideal", ideal_fnmr(fnmr, grid), "dash")):
        traces.append(
            line(name, 0, grid, values, hoverinfo="skip") | {"line": {"color": GREY, "width": 1.5, "dash": dash}}
        )
    return chart(
        f"Error against discard for {found.algorithm}",
        traces,
        xaxis={"title": "Mated pairs discarded", "tickformat": ".0%", "range": [0, SHOWN_UP_TO]},
        yaxis={"title": "FNMR of those kept", **RATE_TICKS},
        shapes=[shade(0, JUDGED_UP_TO)],
        showlegend=True,
    )
