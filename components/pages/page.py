"""What a page is made of."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import dash_mantine_components as dmc
import pandas as pd
from dash import Dash

from ...analysis.errors import InputError
from ...server.study_jobs import StudyJob
from ..controls import setting_id
from ..view import View
from ..widgets import problem, stack


@dataclass(frozen=True)
class Page:
    title: str
    content: Callable[[View], list[Any]]
    panel: Callable[[View], list[Any] | None] = lambda view: None
    tables: Mapping[str, Callable[[View], pd.DataFrame]] = field(default_factory=dict)  # for download
    register: Callable[[Dash], None] = lambda app: None  # the page's own callbacks
    # The part that `show_` settings choose, such as one probe's fit. It is drawn again without the rest.
    detail: Callable[[View], Any] = lambda view: None
    job: Callable[[View], StudyJob | None] = lambda view: None  # that its status bar follows
    is_listed: Callable[[View], bool] = lambda view: True  # in the navigation, or among the tabs


@dataclass(frozen=True)
class Tabs:
    """The parts of a page, of which one setting chooses one."""

    setting: str
    parts: Mapping[str, Page]
    redraws_panel: bool = False  # where the parts have panels of their own

    def page(
        self, title: str, panel: Callable[[View], list[Any] | None], *panel_callbacks: Callable[[Dash], None]
    ) -> Page:
        def register(app: Dash) -> None:
            for add in (*panel_callbacks, *(part.register for part in self.parts.values())):
                add(app)

        tables = {name: table for part in self.parts.values() for name, table in part.tables.items()}
        assert len(tables) == sum(len(part.tables) for part in self.parts.values())
        return Page(
            title,
            self.content,
            panel,
            tables,
            register,
            detail=lambda view: self.current(view).detail(view),
            job=lambda view: self.current(view).job(view),
        )

    def content(self, view: View, *above: Any) -> list[Any]:
        names = dmc.TabsList(
            [dmc.TabsTab(part.title, value=name) for name, part in self.parts.items() if part.is_listed(view)]
        )
        tab_id = setting_id(self.setting, next(iter(self.parts)), self.redraws_panel)
        try:
            content = [*above, *self.current(view).content(view)]
        except InputError as error:
            content = [problem(error)]
        name, look = self._name(view), {"variant": "pills", "activateTabWithKeyboard": False, "className": "tabs"}
        return [dmc.Tabs([names, dmc.TabsPanel(stack(*content), value=name)], id=tab_id, value=name, **look)]

    def current(self, view: View) -> Page:
        return self.parts[self._name(view)]

    def _name(self, view: View) -> str:
        name = view.settings.get(self.setting, "")
        return name if name in self.parts and self.parts[name].is_listed(view) else next(iter(self.parts))
