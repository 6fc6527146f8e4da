"""The address holds all that a page shows: the study, the page and its settings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar
from urllib.parse import parse_qsl, urlencode

from flask import request

from ..analysis.errors import InputError
from ..analysis.study.study import Study
from ..analysis.wording import as_rate
from ..server.context import open_study
from ..server.open_study import OpenStudy

SHOWN = "show_"
EVERY = "*"  # the value of a choice that chooses none in particular

Number = TypeVar("Number", int, float)


def local_path(path: str) -> str:
    """Under the prefix at which a proxy serves the dashboard."""
    return request.script_root + path


def page_path(study_id: str, page: str) -> str:
    return local_path(f"/studies/{study_id}/{page}")


@dataclass(frozen=True)
class View:
    handle: OpenStudy
    page: str
    settings: Mapping[str, str]

    @classmethod
    def at(cls, address: str) -> "View":
        """For an address such as /studies/1f0c/accuracy?fmr=0.01."""
        path, _, query = address.partition("?")
        parts = path.removeprefix(request.script_root).strip("/").split("/")
        if len(parts) != 3 or parts[0] != "studies":
            raise InputError("There is no page at this address.")
        return cls.of(parts[1], parts[2], dict(parse_qsl(query)))

    @classmethod
    def of(cls, study_id: str, page: str, settings: Mapping[str, str]) -> "View":
        return cls(open_study(study_id), page, settings)

    @cached_property
    def study(self) -> Study:
        return self.handle.load()

    @property
    def algorithm(self) -> str:
        return self.choice("algorithm") or self.study.algorithms[0]

    @property
    def partition(self) -> str | None:
        return self.choice("partition")

    def choice(self, name: str) -> str | None:
        chosen = self.settings.get(name)
        return None if chosen == EVERY else chosen

    def shown(self, name: str, options: Sequence[str]) -> str:
        """The option that the page's detail shows: the first, unless the address names another."""
        chosen = self.settings.get(f"{SHOWN}{name}", "")
        return chosen if chosen in options else options[0]

    def number(self, name: str, default: Number) -> Number:
        """A rate may be given as a percentage."""
        given = self.settings.get(name, str(default))
        try:
            return type(default)(as_rate(given) if isinstance(default, float) else given)
        except ValueError:
            kind = "a whole number" if isinstance(default, int) else "a number"
            raise InputError(f"The setting '{name}' must be {kind}, and '{self.settings[name]}' is not.") from None

    def link(self, page: str, **changes: str) -> str:
        """Another page of this study. The settings go along, so that a chosen model is still there on coming back."""
        query = urlencode({**self.settings, **changes})
        return page_path(self.handle.entry.id, page) + (f"?{query}" if query else "")

    def table_link(self, table: str, **more: str) -> str:
        query = urlencode({**self.settings, **more, "table": table})
        return local_path(f"/tables/{self.handle.entry.id}/{self.page}?{query}")
