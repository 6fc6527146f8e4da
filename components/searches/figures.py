"""The cumulative match characteristic, and the open-set trade-off."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from ...analysis.searches.identification import Identification, Ranking
from ..plotting import (
    chart,
    draw,
    line,
    log_rate_axis,
    text,
    thinned,
)
from ..verification.figures import Scale, error_traces, log_place, point_budget, shown_curves


@draw.register
def searches(identification: Identification, open_set: bool = False, by_group: bool = False) -> go.Figure:
    curves, whose = shown_curves(identification.algorithms)
    if by_group:
        first = identification.algorithms[0]
        curves, whose = first.groups, f" of {first.name} by {identification.settings.by}"
    if open_set:
        return _open_set(curves, whose)
    traces = []
    for index, ranking in enumerate(curves):
        ranks = np.arange(len(ranking.cmc)) + 1
        drawn = thinned(np.log(ranks), most=point_budget(len(curves)))
        hover = (
            f"<b>{text(ranking.name)}</b><br>Within rank %{{x}}: %{{y:.1%}} (%{{customdata:,}} of {ranking.probes:,})"
        )
        traces.append(
            line(
                ranking.name,
                index,
                ranks[drawn],
                ranking.cmc[drawn],
                customdata=ranking.correct[drawn],
                hovertemplate=hover,
            )
        )
    ticks = [step * 10**power for power in range(7) for step in (1, 2, 5)]
    return chart(
        "Cumulative match characteristic" + whose,
        traces,
        xaxis={"title": "Rank", "type": "log", "tickvals": ticks, "tickformat": ","},
        yaxis={"title": "Searches with the mate within that rank", "tickformat": ".1~%"},
        showlegend=True,
    )


def _open_set(curves: Sequence[Ranking], whose: str) -> go.Figure:
    traces, fewest, places = [], 0.01, Scale(log_place, lambda fnir: fnir)
    for index, ranking in enumerate(curves):
        if curve := ranking.open_set:
            marked = [point["threshold"] for point in curve.points]
            traces += error_traces(
                ranking.name,
                index,
                curve.counts,
                curve.thresholds,
                marked,
                places,
                ("FPIR", "FNIR"),
                point_budget(len(curves)),
            )
            fewest = min(fewest, 0.8 / max(curve.counts.non_mated, 1))
    return chart(
        "Open-set search" + whose,
        traces,
        xaxis=log_rate_axis("False positive identification rate (FPIR)", fewest),
        yaxis={"title": "False negative identification rate (FNIR)", "tickformat": ".1~%", "rangemode": "tozero"},
        showlegend=True,
    )
