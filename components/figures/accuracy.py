"""The detection error trade-off and the cumulative match characteristic."""

import numpy as np
import plotly.graph_objects as go
from scipy.special import ndtri

from ...analysis.identification import Identification
from ...analysis.verification.rates import Accuracy, Verification
from .style import Trace, chart, line, probit_axis, series_style, text, thinned


def det(found: Verification) -> go.Figure:
    """A curve for each algorithm or, for a single one with partitions, for each of those."""
    only = found.algorithms[0] if len(found.algorithms) == 1 else None
    curves = only.partitions if only and only.partitions else found.algorithms
    traces = [trace for index, curve in enumerate(curves) for trace in _det_traces(curve, index)]
    fewest = min(1 / max(curve.ladder.non_mated, 1) for curve in curves)
    lowest = min(max(1 / max(curve.ladder.mated, 1), np.nan_to_num(curve.ladder.eer) / 20) for curve in curves)
    highest = max(np.nan_to_num(point.fnmr) for curve in curves for point in curve.operating_points)
    strictest = min(point.fmr_target for point in curves[0].operating_points)
    return chart(
        "Detection error trade-off" + (f" of {only.name}" if only else ""),
        traces,
        xaxis=probit_axis("False match rate (FMR)", min(max(fewest * 3, min(3e-5, strictest / 3)), 0.01), 0.6),
        yaxis=probit_axis(
            "False non-match rate (FNMR)", min(lowest, 0.04), float(np.clip(0.45 + highest * 0.6, 0.6, 0.995))
        ),
        showlegend=True,
    )


def _det_traces(curve: Accuracy, index: int) -> list[Trace]:
    ladder = curve.ladder
    # A rate of 0 or 1 lies at infinity on this scale; such points run off the edge.
    x, y = (ndtri(np.clip(np.nan_to_num(rates), 1e-10, 1 - 1e-10)) for rates in (ladder.fmr, ladder.fnmr))
    counts = np.column_stack(
        [curve.thresholds, ladder.fmr, ladder.false_matches, ladder.fnmr, ladder.false_non_matches]
    )
    hover = (
        f"<b>{text(curve.name)}</b><br>Threshold %{{customdata[0]:.6~g}}"
        f"<br>FMR %{{customdata[1]:.3~p}} (%{{customdata[2]:,}} of {ladder.non_mated:,})"
        f"<br>FNMR %{{customdata[3]:.3~p}} (%{{customdata[4]:,}} of {ladder.mated:,})"
    )
    drawn = thinned(x, y)
    marked = [int(np.argmax(curve.thresholds == point.threshold)) for point in curve.operating_points]
    colour, symbol = series_style(curve.name, index)
    shared = {"hovertemplate": hover, "legendgroup": str(index)}
    marker = {"color": colour, "symbol": symbol, "size": 11}
    return [
        line(curve.name, index, x[drawn], y[drawn], customdata=counts[drawn], **shared),
        {
            "type": "scatter",
            "mode": "markers",
            "x": x[marked],
            "y": y[marked],
            "customdata": counts[marked],
            "marker": marker,
            "showlegend": False,
            **shared,
        },
    ]


def cmc(found: Identification) -> go.Figure:
    traces = []
    for index, ranking in enumerate(found.algorithms):
        ranks = np.arange(len(ranking.cmc)) + 1
        drawn = thinned(np.log(ranks))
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
        "Cumulative match characteristic",
        traces,
        xaxis={"title": "Rank", "type": "log", "tickvals": ticks, "tickformat": ","},
        yaxis={"title": "Searches with the mate within that rank", "tickformat": ".1~%"},
        showlegend=True,
    )
