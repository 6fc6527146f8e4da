"""How well failures are predicted (Figs. 5 to 7 of Scheirer et al.), and what a learned probability is good for."""

import numpy as np
import plotly.graph_objects as go

from ...analysis.meta.curves import BAND_POINTS, Curve
from ...analysis.meta.reliability import Reliability
from ...analysis.meta.tail_checks import GoodnessOfFit, TailSweep
from ...analysis.meta.trade_offs import MetaRecognition, TradeOff
from ..plotting import BLUE, GREY, RATE_TICKS, Trace, band, chart, diagonal, draw, line, series_style, text, thinned
from ..wording import percent, target
from . import probe_figures  # noqa: F401  (which registers its own)
from .titles import PREDICTORS, Outcomes, predictor_titles

# libMR's variant is there to check against that library, and would only crowd the plot.
AT_FIRST_HIDDEN = ("libmr",)
LOG_RATES = [step * 10.0**power for power in range(-6, 1) for step in (1, 2, 5)]


@draw.register
def mret(evaluated: MetaRecognition) -> go.Figure:
    """Every predictor for one algorithm. For several, each one's chosen distribution, with the rest a click away."""
    alone, words = len(evaluated.algorithms) == 1, Outcomes.at(evaluated.settings.rank)
    traces = [
        trace
        for number, algorithm in enumerate(evaluated.algorithms)
        for trace in _curves(algorithm, None if alone else number)
    ]
    eers = [algorithm.chosen.eer for algorithm in evaluated.algorithms]
    decisions = [trace[axis][0] for trace in traces if trace["mode"] == "markers" for axis in "xy"]
    end = float(np.clip(np.nanmax([0, *np.multiply(eers, 4), *np.multiply(decisions, 1.1)]), 0.2, 1))
    axis = {"tickformat": ".0%", "range": [-0.01 * end, 1.01 * end]}
    return chart(
        "Meta-recognition error trade-off" + (f" of {evaluated.algorithms[0].name}" if alone else ""),
        traces,
        xaxis={"title": f"{words.failures.capitalize()} that are trusted (MRFAR)", **axis},
        yaxis={"title": f"{words.successes.capitalize()} that are doubted (MRMDR)", **axis},
        shapes=[diagonal(end)],
        hoverdistance=-1,
        legend={"orientation": "v", "x": 1.01, "y": 1, "yanchor": "top"},
    )


def _curves(trade_off: TradeOff, number: int | None) -> list[Trace]:
    """One algorithm's traces. `number` is its place among several, which then gives the colour."""
    chosen, traces = trade_off.settings.distribution, []
    colour = series_style("", number or 0)[0]
    titles, words = predictor_titles(trade_off.curves), Outcomes.at(trade_off.settings.rank)
    if trade_off.band is not None:
        traces.append(band(BAND_POINTS, trade_off.band[0], trade_off.band[1], colour))
    names = sorted(
        (name for name, curve in trade_off.curves.items() if name == chosen or not np.isnan(curve.eer)),
        key=lambda name: (name != chosen, name in AT_FIRST_HIDDEN),
    )
    for index, predictor in enumerate(names):
        curve, is_chosen = trade_off.curves[predictor], predictor == chosen
        name = titles[predictor] if number is None else f"{trade_off.name}, {titles[predictor]}"
        drawn = thinned(np.nan_to_num(curve.mrfar), np.nan_to_num(curve.mrmdr))
        trace = line(f"{name} (EER {percent(curve.eer)})", index, **_points(name, curve, drawn, words))
        trace["line"]["width"] = 3 if is_chosen else 2
        if number is not None:
            trace["line"]["color"] = colour
        if is_chosen:  # the page reads this curve when it is clicked
            trace |= {key: trace[key].tolist() for key in ("x", "y", "customdata")} | {"meta": "decides"}
        elif number is not None or predictor in AT_FIRST_HIDDEN:
            trace["visible"] = "legendonly"
        traces.append(trace)
    place = trade_off.chosen.place_of(trade_off.settings.decision)
    point = _points("The decision point", trade_off.chosen, np.array([place]), words)
    return [
        *traces,
        {
            "type": "scatter",
            "mode": "markers",
            "name": "Decision point",
            "marker": _spot(colour),
            "showlegend": not number,
            **point,
        },
    ]


def _spot(colour: str) -> Trace:
    return {"color": colour, "size": 11, "line": {"color": "white", "width": 1.5}}


def _points(name: str, curve: Curve, drawn: np.ndarray, words: Outcomes) -> Trace:
    # Halfway to the next threshold, so that a clicked point is found again after rounding.
    finite = np.clip(curve.thresholds, -1e6, 1e6)
    between = (finite + np.append(finite[1:], finite[-1] + 1)) / 2
    return {
        "x": curve.mrfar[drawn],
        "y": curve.mrmdr[drawn],
        "customdata": np.column_stack([curve.false_accepts, curve.misses, between])[drawn],
        "hovertemplate": f"<b>{text(name)}</b><br>Trusts %{{customdata[0]:,}} of {curve.failures:,} {words.failures} "
        f"(%{{x:.1%}})<br>Doubts %{{customdata[1]:,}} of {curve.successes:,} {words.successes} (%{{y:.1%}})",
    }


@draw.register
def sweep(sweep: TailSweep) -> go.Figure:
    table = sweep.table
    trace = line("EER", 0, table["tail"], table["eer"], mode="lines+markers", hovertemplate="Tail %{x}: EER %{y:.1%}")
    bands = []
    if "eer_lower" in table:
        bands.append(band(table["tail"].to_numpy(), table["eer_lower"].to_numpy(), table["eer_upper"].to_numpy(), BLUE))
    return chart(
        f"Equal error rate by tail size ({PREDICTORS[sweep.distribution]})",
        [*bands, trace],
        showlegend=False,
        xaxis={"title": "Scores in the tail", "type": "log", "tickvals": table["tail"][::2], "tickangle": 0},
        yaxis={"title": "Equal error rate", "rangemode": "tozero", **RATE_TICKS},
    )


@draw.register
def goodness(goodness: GoodnessOfFit) -> go.Figure:
    hover = (
        "Where a perfect fit has %{x:.0%}: %{y:.0%}<br>For 8 in 10 probes, %{customdata[0]:.0%} to %{customdata[1]:.0%}"
    )
    traces = [
        line(
            PREDICTORS[str(name)],
            index,
            rows["expected"],
            rows["fitted_rate"],
            customdata=rows[["lower", "upper"]],
            hovertemplate=hover,
        )
        for index, (name, rows) in enumerate(goodness.table.groupby("predictor", sort=False))
    ]
    axis = {"range": [0, 1], **RATE_TICKS}
    return chart(
        "How well the tails are fitted",
        traces,
        xaxis={"title": "Share below a score, by a perfect fit", **axis},
        yaxis={"title": "Share by the fit", **axis},
        shapes=[diagonal(1)],
    )


@draw.register
def reliability(reliability: Reliability, referral: bool = False) -> go.Figure:
    if referral:
        return _referral(reliability)
    bins = reliability.bins
    points = {
        "type": "scatter",
        "mode": "markers",
        "x": bins["predicted_rate"],
        "y": bins["observed"],
        "error_y": {
            "array": bins["upper"] - bins["observed"],
            "arrayminus": bins["observed"] - bins["lower"],
            "width": 0,
        },
        "marker": {"color": BLUE, "size": 9},
        "customdata": bins["searches"],
        "hovertemplate": "Said %{x:.1%}, and so it is in %{y:.1%} of %{customdata:,} searches",
    }
    axis = {"range": [-0.03, 1.03], **RATE_TICKS}
    return chart(
        "Reliability of the learned probability",
        [points],
        xaxis={"title": f"Predicted chance that {Outcomes.at(reliability.settings.rank).success}", **axis},
        yaxis={"title": "Share of searches in which it is", **axis},
        shapes=[diagonal(1)],
    )


def _referral(reliability: Reliability) -> go.Figure:
    rows, risk = reliability.referral, reliability.settings.risk
    referred, counts = rows["referred_rate"], rows[["remaining", "wrong"]]
    hover = "With %{x:.1%} referred: %{y:.2%} fail<br>%{customdata[1]:,} of %{customdata[0]:,} searches"
    # A logarithmic axis has no place for a rate of zero.
    observed = (1 - rows["right_rate"]).where(rows["wrong"] > 0)
    at_most = "With %{x:.1%} referred: at most %{y:.2%} fail"
    traces = [
        line("Observed", 0, referred, observed, customdata=counts, hovertemplate=hover),
        line("Upper bound", 1, referred, rows["bound"], hovertemplate=at_most),
    ]
    if risk:
        promised = reliability.deployment.rules.iloc[0]
        traces.append(line("Promise", 2, [0, 1], [risk, risk], hoverinfo="skip"))
        traces[-1]["line"]["color"] = GREY
        point = {"x": [promised["referred_rate"]], "y": [promised["bound"]], "hovertemplate": at_most}
        if not np.isnan(promised["cut_off"]):
            traces.append({"type": "scatter", "mode": "markers", "name": "Cut-off", "marker": _spot(BLUE), **point})
    ticks = {"tickvals": LOG_RATES, "ticktext": list(map(target, LOG_RATES)), "type": "log"}
    return chart(
        "Errors when a person takes the least certain",
        traces,
        xaxis={"title": "Searches that go to a person", "range": [0, 1], **RATE_TICKS},
        yaxis={"title": f"{Outcomes.at(reliability.settings.rank).failures.capitalize()} among the rest", **ticks},
    )
