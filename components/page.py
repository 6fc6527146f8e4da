"""What a page is made of."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import dash_mantine_components as dmc
from dash import Dash

from ..analysis.registry import Analysis
from ..server.study_jobs import StudyJob
from . import controls
from .cards import Part
from .exhibit import exhibits
from .view import View
from .widgets import stack


@dataclass(frozen=True)
class Page:
    """A page, or one of its tabs."""

    title: str
    content: Callable[[View], list[Part]] = lambda view: []
    panel: Callable[[View], list[Any] | None] = lambda view: None
    register: Callable[[Dash], None] = lambda app: None  # its own callbacks
    job: Callable[[View], StudyJob | None] = lambda view: None  # that its status bar follows
    is_listed: Callable[[View], bool] = lambda view: True  # in the navigation, or among the tabs
    tabs: Mapping[str, "Page"] = field(default_factory=dict)  # by their names in the address

    @classmethod
    def of(cls, analysis: Analysis) -> "Page":
        """The tab of an analysis that needs no more than its controls and its exhibits."""
        return cls(
            analysis.tab or analysis.title,
            lambda view: exhibits(view.result(analysis.name)),
            lambda view: controls.panel(view, analysis.settings),
        )

    def tab_of(self, view: View) -> "Page":
        """The tab that is shown, or the page itself if it has none."""
        return self.tabs[self._tab_name(view)] if self.tabs else self

    def framed(self, view: View, content: list[Any]) -> list[Any]:
        """The content of the tab that is shown, under the names of all."""
        if len(self.tabs) < 2:
            return content
        names = [dmc.TabsTab(tab.title, value=name) for name, tab in self.tabs.items() if tab.is_listed(view)]
        has_one_panel = len({tab.panel for tab in self.tabs.values()}) == 1
        name, tab_id = self._tab_name(view), controls.control_id(f"{view.page}_tab", redraws=not has_one_panel)
        look = {"variant": "pills", "activateTabWithKeyboard": False, "className": "tabs"}
        return [
            dmc.Tabs([dmc.TabsList(names), dmc.TabsPanel(stack(*content), value=name)], id=tab_id, value=name, **look)
        ]

    def _tab_name(self, view: View) -> str:
        name = str(view.address.get(f"{view.page}_tab"))
        return name if name in self.tabs and self.tabs[name].is_listed(view) else next(iter(self.tabs))
