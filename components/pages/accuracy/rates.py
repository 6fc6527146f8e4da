"""The error rates of one-to-one comparison."""

from dataclasses import replace
from typing import Any

from ....analysis.resampling import Resampling
from ....analysis.verification.rates import Verification, verify
from ....analysis.verification.targets import Costs
from ....server.memory import remembered
from ... import controls
from ...figures.accuracy import SCALES
from ...findings import accuracy as findings
from ...view import View
from ...widgets import (
    beside,
    caption,
    card,
    csv_link,
    detail,
    figure_card,
    folded,
    notes,
    section,
    table,
    table_card,
)
from .. import thresholds
from ..page import Page

_verify = remembered(verify)

RATES_EXPLAINED = (
    "FMR is the share of non-mated pairs that are accepted, and FNMR the share of mated pairs that are rejected. One "
    "threshold serves all of an algorithm's partitions."
)
SUMMARIES_EXPLAINED = (
    "The EER is where FMR and FNMR are equal. The AUC is the chance that a mated pair outscores a non-mated one, and "
    "d′ the gap between their means in standard deviations. "
    "Min DCF is the lowest detection cost at any threshold, where 1 is no better than one answer for all."
)


def _costs(view: View) -> Costs:
    return Costs(
        view.number("prior", Costs.prior),
        view.number("miss_cost", Costs.miss),
        view.number("false_match_cost", Costs.false_match),
    )


def verification(view: View) -> Verification:
    return _verify(
        view.study,
        thresholds.targets(view),
        thresholds.resampling(view),
        _costs(view),
        view.choice("algorithm"),
        view.partition,
    )


def _usual(view: View) -> Verification:
    pairs = min(found.ladder.non_mated for found in verification(view).algorithms)
    supported = tuple(rate for rate in controls.FMR_CHOICES if rate * pairs >= 1) or controls.FMR_CHOICES[:1]
    return _verify(
        view.study,
        replace(thresholds.targets(view, "fmr"), fmr=supported),
        Resampling(0),
        Costs(),
        view.choice("algorithm"),
        view.partition,
    )


def curves(view: View) -> Any:
    rates, link = verification(view), view.table_link("det")
    band = " The band is a 95% interval at each FMR." if thresholds.resampling(view).replicates else ""
    explanation = caption(f"Each marker is the chosen threshold.{band}")
    return beside(
        figure_card(
            rates,
            findings.of_verification(rates),
            link,
            explanation,
            name="det",
            scale=view.shown("scale", list(SCALES)),
        ),
        figure_card(
            rates,
            findings.of_thresholds(rates),
            link,
            caption("Thin lines are the FMR, and thick ones the FNMR."),
            name="thresholds",
            scale="threshold",
        ),
    )


def content(view: View) -> list[Any]:
    rates = verification(view)
    points = card(
        "Operating points",
        table(rates.points.drop(columns=["fmr_target", "fnmr_target"])),
        folded("At the usual target FMRs", table(_usual(view).points)),
        caption(f"{RATES_EXPLAINED} {thresholds.intervals_explained(view)}"),
        notes(rates.notes),
        actions=[csv_link(view.table_link("operating-points"))],
        name="operating",
    )
    summaries = table_card(
        "At no one threshold", rates.summaries, "", view.table_link("summaries"), SUMMARIES_EXPLAINED, name="summaries"
    )
    return [
        section("One-to-one comparison", controls.shown(view, "scale", SCALES)),
        detail(curves(view)),
        points,
        summaries,
    ]


def panel(view: View) -> list[Any]:
    costs = [
        controls.number(view, "prior", "Detection cost: share of mated pairs", placeholder=f"{Costs.prior:g}"),
        controls.number(view, "miss_cost", "Cost of a false non-match", placeholder="1"),
        controls.number(view, "false_match_cost", "Cost of a false match", placeholder="1"),
    ]
    return [*thresholds.threshold_controls(view), folded("Advanced", *thresholds.advanced_controls(view), *costs)]


TAB = Page(
    "Error rates",
    content,
    panel,
    {
        "det": lambda view: verification(view).curves,
        "operating-points": lambda view: verification(view).points,
        "summaries": lambda view: verification(view).summaries,
    },
    detail=curves,
)
