"""A result in, a figure out."""

from collections.abc import Callable
from html import escape
from typing import Any

import plotly.graph_objects as go

from ...analysis.comparison.results import Comparison, Disagreement
from ...analysis.covariates.contours import ContourMap
from ...analysis.covariates.curves import EffectCurve
from ...analysis.covariates.diagnostics import Diagnostics
from ...analysis.covariates.means import Means, Strata
from ...analysis.covariates.model import ModelSummary
from ...analysis.covariates.observed import ObservedRates
from ...analysis.covariates.random_effects import RandomEffects
from ...analysis.covariates.side_by_side import SideBySide
from ...analysis.covariates.variation import Variation
from ...analysis.exploration.heat_map import HeatMap
from ...analysis.exploration.inspection import Inspection
from ...analysis.exploration.tabulation import Tabulation
from ...analysis.fusion.fuse import Fusion
from ...analysis.glmm.fit import ModelFit
from ...analysis.groups.rates import CrossRates, GroupRates
from ...analysis.meta.predictions import Predictions
from ...analysis.meta.probe_fits import ProbeFits
from ...analysis.meta.reliability import Reliability
from ...analysis.meta.tail_checks import GoodnessOfFit, TailSweep
from ...analysis.meta.trade_offs import MetaRecognition
from ...analysis.notes import Caveat
from ...analysis.quality import Discards
from ...analysis.result import SUBSET, SYNTHETIC, Result
from ...analysis.searches.identification import Identification
from ...analysis.verification.distributions import Distributions
from ...analysis.verification.rates import Verification
from . import accuracy, comparison, data, failures, groups, probes
from .covariates import contours, model, strata
from .style import CONFIG, text

DRAWERS: dict[type[Result], Callable[..., go.Figure]] = {
    Inspection: data.cells,
    Distributions: data.distributions,
    HeatMap: data.heat_map,
    Tabulation: data.counts,
    Verification: accuracy.error_rates,
    Identification: accuracy.searches,
    Comparison: comparison.differences,
    Disagreement: comparison.disagreement,
    ObservedRates: comparison.by_condition,
    GroupRates: groups.rates,
    CrossRates: groups.between,
    Discards: groups.discards,
    ModelFit: model.coefficients,
    ModelSummary: lambda summary: (
        strata.plot(Strata(None, summary.means)) if summary.means else model.coefficients(summary.fit)
    ),
    Means: lambda means: strata.plot(Strata(None, (means,))),
    Strata: strata.plot,
    SideBySide: lambda found: strata.plot(found.strata) if found.strata else data.table(found),
    EffectCurve: model.curve,
    Variation: model.shares,
    RandomEffects: model.ranking,
    Diagnostics: model.checks,
    ContourMap: contours.plot,
    Predictions: probes.log_hazards,
    MetaRecognition: failures.mret,
    ProbeFits: probes.fits,
    TailSweep: failures.sweep,
    GoodnessOfFit: failures.goodness,
    Reliability: failures.reliability,
    Fusion: lambda fusion: accuracy.searches(fusion.ranks),
}


def figure(result: Result, **options: Any) -> go.Figure:
    draw: Callable[..., go.Figure] = DRAWERS.get(type(result), data.table)
    drawn = draw(result, **options)
    origins = [
        "synthetic data" if note == SYNTHETIC else note.removeprefix(SUBSET).strip(" .")
        for note in result.origin_notes
        if not isinstance(note, Caveat)
    ]
    if origins:
        drawn.layout.title.text += text(f" ({', '.join(origins)})")
    return drawn


def to_html(result: Result) -> str:
    """One file that opens offline, with the notes under the figure."""
    config = CONFIG | {"displayModeBar": "hover", "displaylogo": False}
    page = str(figure(result).to_html(config=config, include_plotlyjs=True))
    notes = "".join(f"<li>{escape(note)}</li>" for note in result.notes)
    start, end, rest = page.rpartition("</body>")
    return f'{start}<ul style="font: 13px sans-serif">{notes}</ul>{end}{rest}'
