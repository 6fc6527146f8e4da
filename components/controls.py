"""The controls, made from an analysis's settings. Each is tied to one key of the address."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import dash_mantine_components as dmc
from dash import html

from ..analysis.declaring import About, AnalysisSettings, Choices, as_tuple
from ..analysis.shared_settings import TARGET_KINDS
from ..analysis.wording import as_rate, exactly
from .view import EVERY, RULE, SHOWN, View
from .widgets import folded, options
from .wording import target

MAX_SWITCH_LETTERS = 90
RULES = {"fmr": "A target false match rate", "fnmr": "A target false non-match rate", "threshold": "A fixed value"}
FIRST = ("algorithm", "partition")

Groups = dict[str, list[Any]]  # the controls of a panel by the folded group that they are in, and "" for none


def control_id(key: str, field: str = "", redraws: bool = False) -> dict[str, Any]:
    """`field` is the setting's own name, by which an error finds its control. `redraws` is of the panel."""
    return {"setting": key, "field": field, "redraws": redraws}


def panel(view: View, *kinds: type[AnalysisSettings]) -> list[Any]:
    """The controls of these settings."""
    return laid_out(view, grouped(view, *kinds))


def grouped(view: View, *kinds: type[AnalysisSettings], own: Mapping[str, Any] | None = None) -> Groups:
    """A control for each setting that has a place, unless the page has its `own` for it."""
    groups: Groups = {"": []}
    rule = next((kind for kind in (view.settings.get(RULE), *view.settings) if kind in TARGET_KINDS), TARGET_KINDS[0])
    fields = {kind.keys_of(name)[:1]: (kind, name) for kind in kinds for name in kind.model_fields}
    usable = {kind: view.usable(kind) for kind in kinds}
    for (key, *_), (kind, name) in sorted(fields.items(), key=lambda item: (*FIRST, item[1][1]).index(item[1][1])):
        place = kind.about(name).place
        if place is None or (key in TARGET_KINDS and key != rule):
            continue
        if key == rule:
            groups[""].append(select(RULE, "The threshold is set by", RULES, rule, redraws=True))
        groups.setdefault(place, []).append((own or {}).get(name) or control(view, usable[kind], name))
    return groups


def laid_out(view: View, groups: Groups) -> list[Any]:
    """The groups in their order. A folded one is open if any of its settings has been set."""
    parts: list[Any] = []
    for place, controls in groups.items():
        present = [control for control in controls if control is not None]
        names = {control.id["setting"] for control in present if isinstance(getattr(control, "id", None), dict)}
        if place and present:
            parts.append(folded(place, *present, is_open=not names.isdisjoint(view.settings)))
        else:
            parts += present
    title = "Go back to the study's own settings, on all its pages"
    if parts:
        parts.append(html.Button("Reset my settings", className="as-link reset", title=title))
    return parts


def control(view: View, settings: AnalysisSettings, name: str) -> Any:
    """The control of one setting, or None if the study leaves nothing to choose. It shows a bad value as it is."""
    about, key, usable = settings.about(name), settings.keys_of(name)[0], getattr(settings, name)
    given = settings.picked(view.settings).get(name)
    shared: dict[str, Any] = {"field": name, "description": about.help or None}
    if isinstance(usable, bool):
        return select(key, about.label, about.choices or {}, "yes" if usable else "no", **shared)
    if given is None and not about.empty:
        given = usable
    texts = [exactly(each) if isinstance(each, float) else str(each) for each in as_tuple(given) if each is not None]
    if about.offered or about.choices:
        labels = view.recall(about.offered, view.study) if about.offered else about.choices
        return (
            _choice(key, about, labels or {}, texts, redraws=name in FIRST, **shared)
            if labels or key in view.settings
            else None
        )
    if about.is_long:
        return _input(dmc.Textarea, key, about.label, "".join(texts), autosize=True, minRows=4, debounce=True, **shared)
    if about.usual:
        with suppress(ValueError):
            texts = [target(as_rate(text)) for text in texts]
        shared |= {
            "data": list(map(target, about.usual)),
            "filter": {"function": "unfiltered"},
            "placeholder": about.empty,
        }
        return _input(dmc.Autocomplete, key, about.label, "; ".join(texts), debounce=600, **shared)
    return _input(dmc.TextInput, key, about.label, "; ".join(texts), placeholder=about.empty, debounce=True, **shared)


def _choice(key: str, about: About, offered: Choices, chosen: list[str], **more: Any) -> Any:
    labels = {**offered, **{value: value for value in chosen if value not in offered}}
    if about.several:
        placeholder = "" if chosen else about.empty
        return _input(dmc.MultiSelect, key, about.label, chosen, data=options(labels), placeholder=placeholder, **more)
    if about.empty:
        labels = {EVERY: about.empty, **labels}
    return select(key, about.label, labels, next(iter(chosen or labels)), **more)


def _input(kind: Any, key: str, label: str, value: Any, field: str = "", redraws: bool = False, **more: Any) -> Any:
    return kind(id=control_id(key, field, redraws), label=label, value=value, **more)


def select(key: str, label: str, labels: Mapping[str, str], value: str, **more: Any) -> Any:
    """A choice of one value, where `labels` has the label of each."""
    is_long = len(labels) > 8
    return _input(dmc.Select, key, label, value, data=options(labels), allowDeselect=False, searchable=is_long, **more)


def shown(view: View, name: str, labels: Mapping[str, str], default: str | None = None, as_list: bool = False) -> Any:
    """A choice of what is looked at, if there is one to make. It redraws the page's `Detail`."""
    if len(labels) < 2:
        return None
    value = view.shown(name, [default or next(iter(labels)), *labels])
    shared = {"id": control_id(f"{SHOWN}{name}"), "data": options(labels), "value": value, "size": "xs"}
    if as_list or sum(map(len, labels.values())) > MAX_SWITCH_LETTERS:
        return dmc.Select(allowDeselect=False, **shared, **{"aria-label": name.capitalize()})
    return dmc.SegmentedControl(**shared)
