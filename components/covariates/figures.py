"""A fitted model: its coefficients, curves, sources of variation and checks."""

import numpy as np
import plotly.graph_objects as go
from scipy.special import stdtrit

from ...analysis.covariates.curves import EffectCurve
from ...analysis.covariates.diagnostics import Diagnostics
from ...analysis.covariates.means import Means, Strata
from ...analysis.covariates.random_effects import RandomEffects
from ...analysis.covariates.side_by_side import SideBySide
from ...analysis.covariates.summary import ModelSummary
from ...analysis.covariates.variation import RANDOM, UNEXPLAINED, Variation
from ...analysis.glmm.fit import ModelFit
from ..plotting import (
    BLUE,
    GREY,
    ORANGE,
    RATE_TICKS,
    RED,
    as_table,
    band,
    chart,
    draw,
    line,
    series_style,
    text,
    translucent,
)
from ..wording import heading, interval_name, percent, spoken
from . import contour_plot, group_map_plot, strata_plot  # noqa: F401  (which register their own)
from .vocabulary import vocabulary

NAMED_LEVELS = 25
MOST_LEVELS = 500
ZERO_LINE = {"zeroline": True, "zerolinecolor": GREY}


@draw.register
def coefficients(fit: ModelFit) -> go.Figure:
    table = fit.table.dropna()
    reach = -stdtrit(np.asarray(table.get("df", np.inf)), fit.alpha / 2)
    points = {
        "type": "scatter",
        "mode": "markers",
        "x": table["estimate"],
        "y": list(map(text, table["term"])),
        "error_x": {"array": reach * table["se"].to_numpy(), "width": 0},
        "customdata": table["se"],
        "hovertemplate": "%{y}<br>%{x:.4f}, SE %{customdata:.4f}",
    }
    return chart(
        f"Coefficients with {interval_name(fit.confidence)}s",
        [points],
        xaxis={"title": f"Change in the log-odds of {vocabulary(fit).odds_of}", **ZERO_LINE},
        yaxis={"autorange": "reversed", "type": "category"},
        height=180 + 22 * len(table),
    )


@draw.register
def curve(effect: EffectCurve) -> go.Figure:
    traces, digits = [], ".3p" if effect.of_false_matches else ".1%"
    for index, (name, rows) in enumerate(effect.table.groupby(effect.table["partition"].fillna(""), sort=False)):
        rate, lower, upper = (f"%{{{value}:{digits}}}" for value in ("y", "customdata[0]", "customdata[1]"))
        hover = f"<b>{text(name)}</b> at %{{x:.4g}}<br>{rate} ({lower} to {upper})"
        more = {"customdata": rows[["lower", "upper"]], "hovertemplate": hover, "showlegend": bool(name)}
        traces.append(band(rows["value"], rows["lower"], rows["upper"], series_style(str(name), index)[0]))
        traces.append(line(str(name), index, rows["value"], rows["rate"], **more))
    ticks = strata_plot.fmr_axis(effect.table) if effect.of_false_matches else RATE_TICKS
    yaxis = {"title": f"{vocabulary(effect).axis} {effect.meaning}", **ticks}
    return chart(
        f"Effect of {spoken(effect.covariate)}", traces, xaxis={"title": text(heading(effect.covariate))}, yaxis=yaxis
    )


@draw.register
def shares(variation: Variation) -> go.Figure:
    table = variation.table
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": table["share"],
        "y": [text(heading(source)) for source in table["source"]],
        "marker": {"color": table["kind"].map({"covariates": BLUE, RANDOM: ORANGE, UNEXPLAINED: GREY})},
        "text": list(map(percent, table["share"])),
        "textposition": "outside",
        "cliponaxis": False,
        "customdata": table["variance"],
        "hovertemplate": "%{y}: a variance of %{customdata:.3f}",
    }
    xaxis = {"title": "Share of the variation", "range": [0, 1.1 * table["share"].max()], **RATE_TICKS}
    return chart(
        "What explains whether a pair verifies",
        [bars],
        xaxis=xaxis,
        yaxis={"autorange": "reversed", "type": "category", "showgrid": False},
    )


@draw.register
def ranking(effects: RandomEffects, grouping: str | None = None) -> go.Figure:
    grouping = grouping or effects.levels["grouping"].iloc[0]
    levels = effects.levels[effects.levels["grouping"] == grouping]
    count = len(levels)
    drawn = np.unique(np.concatenate([np.linspace(0, count - 1, MOST_LEVELS).astype(int), np.arange(min(count, 50))]))
    levels, is_few = levels.iloc[drawn], count <= NAMED_LEVELS
    points = {
        "type": "scatter",
        "mode": "markers",
        "x": drawn + 1,
        "y": levels["effect"],
        "error_y": {
            "array": levels["effect_upper"] - levels["effect"],
            "width": 0,
            "color": translucent(GREY, 0.8 if is_few else 0.3),
            "thickness": 1.5 if is_few else 1,
        },
        "marker": {"color": np.where(levels["effect_upper"] < 0, RED, BLUE), "size": 9 if is_few else 4},
        "text": [
            f"<b>{text(row['level'])}</b><br>{percent(row['observed'])} of {row['pairs']:,} pairs verify"
            for row in levels.to_dict("records")
        ],
        "hovertemplate": "%{text}<br>Effect %{y:.2f}",
    }
    names = {"tickvals": drawn + 1, "ticktext": list(map(text, levels["level"]))} if is_few else {}
    return chart(
        f"Each {spoken(grouping)}'s effect, with its {interval_name(effects.confidence)}",
        [points],
        xaxis={"title": "From the hardest to the easiest", "showgrid": False, **names},
        yaxis={"title": "Effect on the log-odds", **ZERO_LINE},
    )


@draw.register
def checks(diagnostics: Diagnostics, residuals: bool = False) -> go.Figure:
    bins = diagnostics.residuals if residuals else diagnostics.calibration
    points = {
        "type": "scatter",
        "mode": "markers",
        "x": bins["predicted"],
        "y": bins["residual" if residuals else "observed"],
        "marker": {"color": np.where(bins["residual"].abs() > bins["margin"], RED, BLUE), "size": 8},
        "customdata": bins[["observed", "pairs"]],
        "hovertemplate": "Predicted %{x:.1%}, observed %{customdata[0]:.1%}<br>%{customdata[1]:,} pairs",
    }
    centre = np.zeros(len(bins)) if residuals else bins["predicted"]
    chance = band(bins["predicted"], centre - bins["margin"], centre + bins["margin"], GREY)
    ideal = {
        "type": "scatter",
        "mode": "lines",
        "x": bins["predicted"],
        "y": centre,
        "line": {"color": GREY, "width": 1},
        "hoverinfo": "skip",
    }
    return chart(
        "Binned residuals" if residuals else "Calibration",
        [chance, ideal, points],
        xaxis={"title": "Predicted verification rate", **RATE_TICKS},
        yaxis={"title": "Observed minus predicted rate" if residuals else "Observed verification rate", **RATE_TICKS},
        showlegend=False,
    )


@draw.register
def _(means: Means, log_odds: bool = False) -> go.Figure:
    return draw(Strata(None, (means,)), log_odds=log_odds)


@draw.register
def _(summary: ModelSummary, log_odds: bool = False) -> go.Figure:
    return draw(summary.strata, log_odds=log_odds) if summary.strata else draw(summary.fit)


@draw.register
def _(models: SideBySide) -> go.Figure:
    return draw(models.strata) if models.strata else as_table(models)
