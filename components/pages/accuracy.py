"""How accurate each algorithm is."""

from functools import lru_cache
from typing import Any

from ...analysis.defaults import DEFAULT_FMR
from ...analysis.errors import InputError
from ...analysis.identification import TIES, Identification, identify
from ...analysis.verification.rates import Verification, verify
from .. import controls
from ..findings import accuracy as findings
from ..view import View
from ..widgets import caption, card, csv_link, empty_state, figure_card, folded, notes, side_by_side, table
from .page import Page

_verify = lru_cache(maxsize=16)(verify)
_identify = lru_cache(maxsize=16)(identify)

RATES_EXPLAINED = (
    "FMR is the share of non-mated pairs that are accepted, and FNMR the share of mated pairs that are rejected; the "
    "EER is where the two are equal. One threshold serves all of an algorithm's partitions."
)


def panel(view: View) -> list[Any]:
    return [
        controls.one_of(view, "algorithm", view.study.algorithms, "All algorithms"),
        controls.target_fmr(view),
        folded(
            "Advanced",
            controls.choice(
                view, "ties", "A tie with the mate counts", {rule: f"{rule} it".capitalize() for rule in TIES}
            ),
        ),
    ]


def _verification(view: View) -> Verification:
    return _verify(view.study, (view.number("fmr", DEFAULT_FMR),), algorithm=view.settings.get("algorithm"))


def _identification(view: View) -> Identification:
    return _identify(view.study, view.settings.get("ties", TIES[0]), view.settings.get("algorithm"))


def content(view: View) -> list[Any]:
    rates = _verification(view)
    det = figure_card(
        rates,
        findings.of_verification(rates),
        view.table_link("det"),
        caption("Lower is better. Each marker is the chosen threshold."),
        name="det",
    )
    cmc: Any
    try:
        ranks = _identification(view)
        cmc = figure_card(
            ranks, findings.of_identification(ranks), view.table_link("cmc"), notes(ranks.notes), name="cmc"
        )
    except InputError as reason:
        cmc = empty_state("No ranks to show", str(reason))
    points = table(rates.table.drop(columns="fmr_target"))
    return [
        side_by_side(det, cmc),
        card(
            "Operating points",
            points,
            caption(RATES_EXPLAINED),
            notes(rates.notes),
            actions=[csv_link(view.table_link("operating-points"))],
        ),
    ]


PAGE = Page(
    "Accuracy",
    content,
    panel,
    {
        "det": lambda view: _verification(view).curves,
        "cmc": lambda view: _identification(view).curves,
        "operating-points": lambda view: _verification(view).table,
    },
)
