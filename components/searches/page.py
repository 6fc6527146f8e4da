"""Ranks and open-set error rates of one-to-many search."""

from dataclasses import replace

from ...analysis.registry import ANALYSES
from ..cards import Part
from ..exhibit import exhibits
from ..page import Page
from ..view import View
from ..widgets import empty_state

NO_STRANGERS = (
    "So these searches cannot show how often a stranger raises a false alarm. Searching each probe again with its mate "
    "taken out of the gallery can."
)


def content(view: View) -> list[Part]:
    ranks = view.result("identify")
    onward = ("Search without the mates", view.link(view.page, without_mates="yes"))
    return [
        *exhibits(ranks),
        empty_state("Every probe has a mate", NO_STRANGERS, *onward) if ranks.open_set.empty else None,
    ]


TABS = {"searches": replace(Page.of(ANALYSES["identify"]), content=content)}
