"""How an analysis declares its settings. Options, controls, addresses and `[report]` are all made from that.

Nothing heavy is imported here or by any topic's `settings.py`, so that `--help` stays quick.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Self, TypeVar, get_origin

from pydantic import BeforeValidator, FiniteFloat, ValidationError, ValidationInfo, field_validator

from .errors import InputError, unknown
from .settings import Settings

if TYPE_CHECKING:
    from .study.study import Study

Choices = Mapping[str, str]  # each value's label
Part = TypeVar("Part", bound="AnalysisSettings")

# What a value must be, by the type of pydantic's error or by the first word of that.
WANTED = {
    "int": "a whole number",
    "float": "a number",
    "finite": "a finite number",
    "bool": "yes or no",
    "string": "text",
    "greater_than_equal": "at least {ge:g}",
    "greater_than": "above {gt:g}",
    "less_than": "below {lt:g}",
    "missing": "two values",
    "too_long": "two values",
}


@dataclass(frozen=True)
class About:
    """What people are told of one setting, and where they meet it."""

    label: str
    help: str = ""
    choices: Choices | None = None
    offered: Callable[["Study"], Choices] | None = None  # choices that depend on the study
    empty: str = ""  # what it means to give no value
    usual: tuple[float, ...] = ()  # rates that a page suggests
    # Its names among the settings of all analyses: in an address, in [report] and in `report()`. By default its own.
    # The first that has a value counts. With none at all, it cannot be set there.
    keys: tuple[str, ...] | None = None
    place: str | None = ""  # the folded group of the panel that has its control. With None the panel has none
    several: bool = False  # whether its control can choose more than one value
    is_long: bool = False  # a text of several lines


def as_tuple(given: Any) -> Any:
    """One value, or any sequence of them."""
    return tuple(given) if isinstance(given, Iterable) and not isinstance(given, str) else (given,)


def split_numbers(given: Any) -> Any:
    """As `as_tuple`, where one text may hold several numbers: "1; 10"."""
    return tuple(given.split(";")) if isinstance(given, str) else as_tuple(given)


Names = Annotated[tuple[str, ...], BeforeValidator(as_tuple)]
Numbers = Annotated[tuple[FiniteFloat, ...], BeforeValidator(split_numbers)]


def as_choices(names: Iterable[str]) -> Choices:
    """Choices that are their own labels."""
    return {name: name for name in names}


def switch(off: str, on: str) -> Choices:
    """The choices of a setting that is true or false."""
    return {"no": off, "yes": on}


class AnalysisSettings(Settings):
    """The settings of an analysis, or some that several analyses share and so inherit. Each field has an `About`."""

    # Pages and reports have these in place of the fields' own defaults.
    SHOWN_WITH: ClassVar[Mapping[str, Any]] = {}

    @classmethod
    def of(cls, **given: Any) -> Self:
        """The checked settings. A value of None counts as not given."""
        try:
            return cls(**{name: value for name, value in given.items() if value is not None})
        except ValidationError as invalid:
            raise cls._as_input_error(invalid.errors()[0]) from None

    @classmethod
    def _as_input_error(cls, fault: Any) -> InputError:
        name = fault["loc"][0] if fault["loc"] else None
        if isinstance(cause := fault.get("ctx", {}).get("error"), InputError):
            error = InputError(f"{cls.about(name).label}: {cause}") if name else cause
        elif name not in cls.model_fields:
            return unknown("setting", str(name), cls.model_fields)
        else:
            wanted = WANTED.get(fault["type"], WANTED.get(fault["type"].partition("_")[0], "of another kind"))
            wanted = wanted.format(**fault.get("ctx", {}))
            error = InputError(f"{cls.about(name).label}: This must be {wanted}, and {fault['input']!r:.60} is not.")
        error.setting = error.setting or name
        return error

    @field_validator("*")
    @classmethod
    def _among_choices(cls, value: Any, field: ValidationInfo) -> Any:
        about = cls.about(str(field.field_name))
        if about.choices and isinstance(value, str) and value not in about.choices:
            is_noun = about.label.count(" ") < 2
            raise unknown(about.label.lower() if is_noun else "choice", value, about.choices)
        return value

    @classmethod
    def about(cls, name: str) -> About:
        return [part for part in cls.model_fields[name].metadata if isinstance(part, About)][-1]

    @classmethod
    def explained(cls, name: str) -> str:
        """What a command's help and a call's docstring say of a setting."""
        about, default = cls.about(name), cls.model_fields[name].default
        if isinstance(default, bool) and about.choices:
            parts = [
                f"{about.label}: {about.choices['yes'].lower()}, and not {about.choices['no'].lower()}",
                about.help,
            ]
            return " ".join(f"{part}." for part in parts if part)
        usual = about.empty or ", ".join(str(value) for value in as_tuple(default) if value is not None)
        choices = ", ".join(f"{value} ({label})" for value, label in (about.choices or {}).items())
        parts = [f"{about.label}: {choices}" if choices else about.label, about.help, usual and f"Default: {usual}"]
        return " ".join(f"{part}." for part in parts if part)

    @classmethod
    def keys_of(cls, name: str) -> tuple[str, ...]:
        keys = cls.about(name).keys
        return (name,) if keys is None else keys

    @classmethod
    def takes_several(cls, name: str) -> bool:
        return get_origin(cls.model_fields[name].annotation) is tuple

    @classmethod
    def picked(cls, shared: Mapping[str, Any]) -> dict[str, Any]:
        """Its own values among those of all analyses, by its own names and not yet checked."""
        values = {name: [shared[key] for key in cls.keys_of(name) if key in shared] for name in cls.model_fields}
        return {name: given[0] for name, given in values.items() if given}

    @classmethod
    def runs(cls, study: "Study", given: dict[str, Any]) -> list[dict[str, Any]]:
        """The values for each time that a report runs the analysis: as a rule, once. A page shows the first."""
        return [given]

    def part(self, kind: type[Part]) -> Part:
        """Only the settings that it inherits from `kind`, for a step that depends on no others."""
        return kind.model_construct(**{name: getattr(self, name) for name in kind.model_fields})
