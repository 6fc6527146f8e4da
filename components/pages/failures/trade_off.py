"""The MRET curves, and the probes behind them."""

from typing import Any

import pandas as pd

from ....analysis.defaults import PREDICTOR_REPLICATES
from ...findings import failures as findings
from ...view import View
from ...widgets import beside, caption, card, csv_link, detail, figure_card, folded, notes, table
from ..page import Page
from . import probes, request

MRET_EXPLAINED = (
    "Lower left is better; the grey line marks equal errors, and the band is the chosen distribution's 95% "
    "interval. The simple rules are the raw top score, its T-norm (how many SDs it lies above the other scores) "
    "and its gap to the next."
)
DECISION_EXPLAINED = (
    "A top match is trusted when the CDF of its tail's fit exceeds δ. To move δ, click a point of the chosen "
    "distribution's curve above."
)
EERS_EXPLAINED = (
    f"The intervals are 95%, from {PREDICTOR_REPLICATES} resamples of the subjects that all predictors share."
)


def content(view: View) -> list[Any]:
    predictions = request.predictions(view)
    listing = beside(probes.grid_card(view, predictions), detail(probes.fits_card(view)))
    if not request.has_truth(view):
        unknown = caption("No probe has a known mate, so the predictions cannot be checked against the truth.")
        return [
            figure_card(
                predictions,
                findings.of_predictions(predictions),
                view.table_link("probes"),
                unknown,
                notes(predictions.notes),
                name="hazards",
            ),
            listing,
        ]
    evaluated = request.evaluated(view)
    (found,) = evaluated.algorithms
    curves = figure_card(
        evaluated,
        findings.of_trade_off(found),
        view.table_link("mret"),
        caption(MRET_EXPLAINED),
        notes(evaluated.notes),
        name="mret",
    )
    counts = found.counts
    cases = pd.DataFrame(
        [
            ("Right", counts["true_accepts"], counts["misses"]),
            ("Wrong", counts["false_accepts"], counts["true_rejects"]),
        ],
        columns=["top_match", "trusted", "doubted"],
    )
    differences = found.uncertainty.differences if found.uncertainty else None
    return [
        curves,
        beside(
            card(
                "Which predictor is best",
                table(evaluated.table.drop(columns="algorithm").dropna(subset="eer").sort_values("eer")),
                folded("Paired differences in EER", table(differences)) if differences is not None else None,
                caption(EERS_EXPLAINED),
                finding=findings.of_best(found),
                actions=[csv_link(view.table_link("eers"))],
                name="best",
            ),
            card(
                "At the decision point",
                table(cases),
                caption(DECISION_EXPLAINED),
                finding=findings.of_decision(found),
                name="decision",
            ),
        ),
        listing,
    ]


TAB = Page(
    "Which to distrust",
    content,
    tables={
        "mret": lambda view: request.evaluated(view).curves,
        "eers": lambda view: request.evaluated(view).table,
        "probes": lambda view: request.predictions(view).table,
        "tail": lambda view: probes.fits(view).table,
    },
    register=probes.register,
    detail=probes.fits_card,
)
