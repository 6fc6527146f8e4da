"""The side panel's controls. Each is tied to one setting of the address, which leaves out a default."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import dash_mantine_components as dmc

from ..analysis.defaults import DEFAULT_FMR
from .view import EVERY, SHOWN, View
from .widgets import options
from .wording import target

MAX_SWITCH_LETTERS = 90
FMR_CHOICES = (0.1, 0.01, 0.001, 0.0001, 0.00001, 0.000001)


def setting_id(name: str, default: object, redraws_panel: bool = False) -> dict[str, Any]:
    return {"setting": name, "default": str(default), "redraws": redraws_panel}


def choice(
    view: View,
    name: str,
    label: str,
    labels: Mapping[str, str],
    default: str | None = None,
    redraws_panel: bool = False,
    **more: Any,
) -> Any:
    """`labels` has one for each value. The first is the default unless another is named."""
    default = next(iter(labels)) if default is None else default
    return dmc.Select(
        id=setting_id(name, default, redraws_panel),
        label=label,
        data=options(labels),
        value=view.settings.get(name, default),
        allowDeselect=False,
        **more,
    )


def shown(view: View, name: str, labels: Mapping[str, str], default: str | None = None, as_list: bool = False) -> Any:
    """A choice of what the page's detail shows, if there is one to make."""
    if len(labels) < 2:
        return None
    default = default or next(iter(labels))
    shared = {
        "id": setting_id(f"{SHOWN}{name}", default),
        "data": options(labels),
        "value": view.shown(name, [default, *labels]),
        "size": "xs",
    }
    if as_list or sum(map(len, labels.values())) > MAX_SWITCH_LETTERS:
        return dmc.Select(allowDeselect=False, **shared, **{"aria-label": name.capitalize()})
    return dmc.SegmentedControl(**shared)


def whole_number(view: View, name: str, label: str, default: int | None, **more: Any) -> Any:
    shown = "" if default is None else default
    return dmc.NumberInput(
        id=setting_id(name, shown),
        label=label,
        value=view.settings.get(name, shown),
        allowDecimal=False,
        allowNegative=False,
        hideControls=True,
        debounce=True,
        **more,
    )


def number(view: View, name: str, label: str, **more: Any) -> Any:
    """One that is usually left empty."""
    return dmc.NumberInput(
        id=setting_id(name, ""),
        label=label,
        value=view.settings.get(name, ""),
        hideControls=True,
        **{"debounce": True, **more},
    )


def one_of(view: View, name: str, names: list[str], every: str | None = None, **more: Any) -> Any:
    """A choice of algorithm or partition, if there is one to make. `every` labels the choice of them all."""
    labels = ({EVERY: every} if every else {}) | {name: name for name in names}
    return choice(view, name, name.title(), labels, **more) if len(names) > 1 else None


def target_rate(view: View, name: str, label: str, choices: Sequence[float], default: float, **more: Any) -> Any:
    """From a list, or any other that is typed in."""
    chosen = view.settings.get(name, str(default))
    with suppress(ValueError):
        chosen = target(float(chosen))
    suggestions = [target(rate) for rate in choices]
    return dmc.Autocomplete(
        id=setting_id(name, target(default)),
        label=label,
        data=suggestions,
        value=chosen,
        debounce=600,
        filter={"function": "unfiltered"},
        **more,
    )


def target_fmr(view: View, default: float = DEFAULT_FMR) -> Any:
    hint = "The share of non-mated pairs that may be accepted. Choose one, or type any, such as 0.05%"
    return target_rate(view, "fmr", "Target false match rate", FMR_CHOICES, default, description=hint)
