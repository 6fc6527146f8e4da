"""What a page is made of."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd
from dash import Dash

from ..view import View


@dataclass(frozen=True)
class Page:
    title: str
    content: Callable[[View], list[Any]]
    panel: Callable[[View], list[Any] | None] = lambda view: None
    tables: Mapping[str, Callable[[View], pd.DataFrame]] = field(default_factory=dict)  # for download
    register: Callable[[Dash], None] = lambda app: None  # the page's own callbacks
    # The part that `show_` settings choose, such as one probe's fit. It is drawn again without the rest.
    detail: Callable[[View], Any] = lambda view: None
