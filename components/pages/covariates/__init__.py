"""Under which conditions verification fails: one model, and a tab for each question about it."""

from dataclasses import replace
from typing import Any

import dash_mantine_components as dmc

from ....analysis.covariates.pairs import OWN_COLUMNS, PARTITION
from ....analysis.covariates.partitions import BUILT_FROM_OUTCOME, FUSION, references
from ....analysis.defaults import MODEL_REPLICATES
from ....analysis.resampling import MAX_REPLICATES
from ... import controls
from ...view import EVERY, View
from ...widgets import folded, needs_covariates, notes
from ...wording import METHODS
from ..page import Tabs
from . import bands, carry_over, checks, differences, model_form, numbers, rates, selection, sources
from .request import opening_pairs

TABS = Tabs(
    "covariates_tab",
    {
        "rates": rates.TAB,
        "differences": differences.TAB,
        "numbers": numbers.TAB,
        "sources": sources.TAB,
        "selection": selection.TAB,
        "checks": checks.TAB,
        "carry-over": carry_over.TAB,
    },
)


def _has_covariates(view: View) -> bool:
    frame = opening_pairs(view).frame
    return len(frame.columns) > len(OWN_COLUMNS) + 1 or frame[PARTITION].nunique() > 1 or bool(view.partition)


def panel(view: View) -> list[Any] | None:
    if not _has_covariates(view):
        return None
    made = {
        name: "From all algorithms' scores" if name == FUSION else f"From {name}" for name in references(view.study)
    }
    estimation = folded(
        "Estimation",
        controls.choice(view, "method", "Method", METHODS),
        dmc.Button("As in the paper", id="as-in-paper", variant="default", size="xs"),
        controls.whole_number(view, "replicates", "Bootstrap replicates", MODEL_REPLICATES, max=MAX_REPLICATES),
        controls.whole_number(view, "seed", "Seed", 0),
        controls.choice(view, "scale", "Scale of the strata plot", {"rate": "Rate", "log-odds": "Log-odds"}),
        is_open="method" in view.settings,
    )
    partitions = folded(
        "Make partitions",
        controls.choice(view, "partition_by", "Good, Bad and Ugly", {EVERY: "None", **made}, redraws_panel=True),
        is_open="partition_by" in view.settings,
    )
    return [
        controls.one_of(view, "algorithm", view.study.algorithms),
        controls.one_of(view, "partition", view.study.partitions, "All partitions", redraws_panel=True),
        controls.target_fmr(view),
        *model_form.model_form(view, bands.form(view), partitions if made else None, estimation),
    ]


def content(view: View) -> list[Any]:
    if not _has_covariates(view):
        return [needs_covariates(view)]
    made = view.choice("partition_by")
    return TABS.content(view, notes([BUILT_FROM_OUTCOME.format(made)] if made else []))


PAGE = replace(TABS.page("Covariates", panel, model_form.register, bands.register), content=content)
