"""How accurate each algorithm is, for whom, and at which quality."""

from typing import Any

from ... import controls
from ...view import View
from ..page import Tabs
from . import groups, quality, rates, searches

TABS = Tabs(
    "accuracy_tab",
    {"rates": rates.TAB, "searches": searches.TAB, "groups": groups.TAB, "quality": quality.TAB},
    redraws_panel=True,
)


def panel(view: View) -> list[Any]:
    tab = TABS.current(view)
    return [
        controls.one_of(
            view, "algorithm", view.study.algorithms, "All algorithms" if tab in (rates.TAB, searches.TAB) else None
        ),
        controls.one_of(view, "partition", view.study.partitions, "All partitions"),
        *(tab.panel(view) or ()),
    ]


PAGE = TABS.page("Accuracy", panel)
