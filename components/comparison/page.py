"""Which algorithm is better, where each fails, and where two disagree."""

from dataclasses import replace

from ...analysis.errors import InputError
from ...analysis.registry import ANALYSES
from .. import controls
from ..cards import Detail, Part
from ..exhibit import exhibits
from ..page import Page
from ..verification.exhibits import trade_off
from ..view import View
from ..widgets import caption, section
from ..wording import heading


def content(view: View) -> list[Part]:
    comparison = view.result("compare")
    verdict, *differences = exhibits(comparison)
    pairs = {str(place + 1): f"{pair.first} and {pair.second}" for place, pair in enumerate(comparison.comparisons)}
    place = int(view.shown("pair", list(pairs))) - 1
    disagreement = comparison.comparisons[place].disagreement
    return [
        verdict,
        replace(trade_off(comparison.rates), finding=""),  # the verdict has the test, and these rates no intervals
        *_by_condition(view),
        section("Two at a time", controls.shown(view, "pair", pairs)),
        Detail([differences[place], *(exhibits(disagreement) if disagreement else ())]),
    ]


def _by_condition(view: View) -> list[Part]:
    """A condition that these pairs lack gives way to the most telling one, which its control then shows."""
    try:
        rates = view.result("conditions", by=None)
    except InputError as reason:
        return [section("Where each fails"), caption(str(reason))]
    if view.settings.get("condition") in rates.categories:
        rates = view.result("conditions")
    labels = {name: heading(name) for name in sorted(rates.categories, key=heading)}
    choice = controls.select("condition", "", labels, rates.by, size="xs", **{"aria-label": "Condition"})
    return [section("Where each fails", choice), *exhibits(rates)]


TABS = {"compare": replace(Page.of(ANALYSES["compare"]), content=content)}
