"""What a page shows: the study, the page and its settings.

The settings of the analyses come in three layers. The study's `[report]` is overruled by those that the user has
saved, and those by the address. A control saves what it changes, and opening an address saves nothing.
"""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, TypeVar
from urllib.parse import parse_qs, urlencode

from flask import request

from ..analysis import report_settings
from ..analysis.declaring import AnalysisSettings, as_tuple
from ..analysis.errors import InputError, blaming
from ..analysis.lazy import cached_property
from ..analysis.memory import Outcome
from ..analysis.parallel import Runner
from ..analysis.registry import ANALYSES
from ..analysis.shared_settings import TARGET_KINDS, Targets
from ..analysis.study.study import Study
from ..server.context import open_study
from ..server.open_study import OpenStudy
from ..server.steps import StudyMemory
from .bookmarks import upgraded

SHOWN = "show_"  # starts a key that chooses only what is looked at, and is never saved
EVERY = "*"  # the value of a choice that chooses none in particular
RULE = "rule"  # which of the kinds of target sets the threshold
# Marks an address that has all of its user's settings, and so shows the same to anyone at any time.
WHOLE = {"saved": "no"}

Kind = TypeVar("Kind", bound=AnalysisSettings)


def local_path(path: str) -> str:
    """The path under the prefix at which a proxy serves the dashboard."""
    return request.script_root + path


def page_path(study_id: str, page: str) -> str:
    return local_path(f"/studies/{study_id}/{page}")


def as_query(settings: Mapping[str, Any]) -> str:
    return urlencode({key: value or "" for key, value in settings.items()}, doseq=True)


@dataclass(frozen=True)
class View:
    handle: OpenStudy
    page: str
    address: Mapping[str, Any]  # a text for each key, or a list of them. An empty one stands for the default
    pending: Mapping[str, Any] = field(default_factory=dict)  # what the panel keeps while it is drawn anew

    @classmethod
    def at(cls, address: str) -> "View":
        """The view of an address such as /studies/1f0c/accuracy?fmr=0.01."""
        path, _, query = address.partition("?")
        parts = path.removeprefix(request.script_root).strip("/").split("/")
        if len(parts) != 3 or parts[0] != "studies":
            raise InputError("There is no page at this address.")
        return cls.of(parts[1], parts[2], query)

    @classmethod
    def of(cls, study_id: str, page: str, query: str) -> "View":
        values = parse_qs(query, keep_blank_values=True)
        address = {key: texts[0] if len(texts) == 1 else texts for key, texts in values.items()}
        return cls(open_study(study_id), page, upgraded(address))

    @cached_property
    def study(self) -> Study:
        return self.handle.load()

    @cached_property
    def own(self) -> dict[str, Any]:
        """The address, with the user's saved settings for what it leaves open."""
        if WHOLE.items() <= self.address.items():
            return dict(self.address)
        saved = {key: value for key, value in self.handle.saved_settings.items() if self._is_on_offer(key, value)}
        return report_settings.overruled(saved, self.address)

    @cached_property
    def settings(self) -> dict[str, Any]:
        """All three layers, by their keys and not yet checked."""
        merged = report_settings.overruled(self.handle.shared_settings, self.own)
        others = set(TARGET_KINDS) - {merged[RULE]} if merged.get(RULE) in TARGET_KINDS else set()
        return {key: value for key, value in report_settings.given(merged).items() if key not in others}

    def _is_on_offer(self, key: str, value: Any) -> bool:
        """False for an algorithm or a covariate that the study has lost since it was saved."""
        if key not in (fields := report_settings.fields_by_key()):
            return True
        kind, name = fields[key]
        offered = kind.about(name).offered
        return offered is None or set(as_tuple(value)) <= {"", *self.recall(offered, self.study)}

    def checked(self, kind: type[Kind]) -> Kind:
        """The settings of one analysis."""
        if issubclass(kind, Targets):
            for rule in TARGET_KINDS[1:]:
                self.require_value_of(rule, kind)
        return report_settings.as_shown(kind, self.study, kind.runs(self.study, kind.picked(self.settings))[0])

    def require_value_of(self, rule: str, kind: type[AnalysisSettings]) -> None:
        """Refuse to go on while this kind of target is chosen and has no value."""
        if self.settings.get(RULE) == rule and rule not in self.settings:
            with blaming(rule):
                raise InputError(f"Enter the {kind.about(rule).label.lower()} in the panel.")

    def usable(self, kind: type[Kind]) -> Kind:
        """The same with the default in place of each bad value, for a panel, which must stay."""
        given: dict[str, Any] = {}
        for name, value in kind.picked(self.settings).items():
            with suppress(InputError):
                kind.of(**given, **{name: value})
                if self._is_on_offer(kind.keys_of(name)[0], value):
                    given[name] = value
        return report_settings.as_shown(kind, self.study, kind.runs(self.study, given)[0])

    def result(self, name: str, **changes: Any) -> Any:
        """What an analysis gives with these settings, or with some of them changed."""
        analysis = ANALYSES[name]
        return analysis.run(self.study, self.checked(analysis.settings).changed(**changes), self.runner)

    @property
    def runner(self) -> Runner:
        return Runner(memory=StudyMemory(self.handle))

    def recall(self, step: Callable[..., Outcome], *arguments: Any) -> Outcome:
        return self.handle.recall(step, *arguments)

    def shown(self, name: str, options: Sequence[str]) -> str:
        """The option that is looked at: the first, unless the address names another."""
        chosen = self.address.get(f"{SHOWN}{name}", "")
        return chosen if chosen in options else options[0]

    def save(self, changes: Mapping[str, Any]) -> None:
        """Keep the user's changes with the study. None goes back to the study's own, and a bad value is not kept."""
        own = {**self.own, **changes}
        for key in set(changes).union(*(keys for keys in report_settings.ALTERNATIVES if keys & changes.keys())):
            with suppress(InputError):
                if key != RULE and own.get(key):
                    report_settings.checked({key: own[key]})
                if key in (RULE, "sections", *report_settings.fields_by_key()):
                    self.handle.save_setting(key, own.get(key))

    def saving(self, **changes: Any) -> str:
        """Save the changes that a button makes, and give the address that shows them."""
        self.save(changes)
        return self.link(self.page, **{**self.own, **changes, **WHOLE})

    def link(self, page: str, **changes: Any) -> str:
        """The address of a page of this study, with this one's settings. Following it saves nothing."""
        query = as_query(report_settings.overruled(self.address, changes))
        return page_path(self.handle.entry.id, page) + (f"?{query}" if query else "")

    @property
    def whole_address(self) -> str:
        """The page with all its settings, after the study's own path."""
        return f"{self.page}?{as_query({**self.own, **WHOLE})}"

    def file_link(self, path: str, **more: str) -> str:
        """The address of a download, which is of what is shown now whatever is saved later."""
        return local_path(f"{path}?{as_query({**self.own, **WHOLE, **more})}")
