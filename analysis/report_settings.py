"""The settings of all analyses in one mapping, as an address, `[report]` and `report()` hold them."""

from collections.abc import Mapping
from functools import cache
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

from .declaring import About, AnalysisSettings, as_tuple
from .defaults import MODEL_REPLICATES, PREDICTOR_REPLICATES
from .errors import blaming, unknown
from .registry import ANALYSES, Analysis
from .requirements.settings import LIMITS
from .shared_settings import TARGET_KINDS, Scope

if TYPE_CHECKING:
    from .study.study import Study

Shared = Mapping[str, Any]
Kind = TypeVar("Kind", bound=AnalysisSettings)

SECTIONS = {analysis.section: analysis for analysis in ANALYSES.values() if not analysis.after}
VERDICT = ANALYSES["check"]
USUAL_SECTIONS = tuple(name for name, analysis in SECTIONS.items() if analysis.is_usual)
# Ways to say one thing. To give one of them is to take back the others.
ALTERNATIVES = ({"rule", *TARGET_KINDS}, {"formula", "select"})


class Cover(AnalysisSettings):
    """What a report says in its author's own words."""

    lab: Annotated[str | None, About("Lab", "Who made the evaluation")] = None
    system: Annotated[str | None, About("System under test", "Its maker, name and version")] = None
    conclusions: Annotated[str | None, About("Conclusions", "Your own, as plain text", is_long=True)] = None


@cache
def fields_by_key() -> dict[str, tuple[type[AnalysisSettings], str]]:
    """For each key, the first analysis's settings that have it, and its name there."""
    fields: dict[str, tuple[type[AnalysisSettings], str]] = {}
    kinds: list[type[AnalysisSettings]] = [*(analysis.settings for analysis in ANALYSES.values()), Cover]
    for kind in kinds:
        for name in kind.model_fields:
            for key in kind.keys_of(name):
                fields.setdefault(key, (kind, name))
    return fields


def overruled(earlier: Shared, later: Shared) -> dict[str, Any]:
    """The earlier settings with the later ones in their place."""
    replaced = set(later).union(*(keys for keys in ALTERNATIVES if keys & later.keys()))
    if "bootstrap" in later:  # for all analyses, and so also for those that had a count of their own
        replaced |= {key for key in earlier if key.endswith("_bootstrap")}
    return {key: value for key, value in earlier.items() if key not in replaced} | dict(later)


def given(shared: Shared) -> dict[str, Any]:
    """Without the values that stand for the default: None, and those that are empty."""
    return {key: value for key, value in shared.items() if value is not None and as_tuple(value) not in ((), ("",))}


def upgraded(shared: Shared) -> dict[str, Any]:
    """With `bootstrap` for the two counts that a `[report]` of release 0.1.0 has."""
    settings = dict(shared)
    if "replicates" in settings:
        settings["model_bootstrap"] = settings.pop("replicates")
    if "resamples" in settings:
        count = settings.pop("resamples")
        of_predictors = min(int(count), PREDICTOR_REPLICATES) if str(count).isdecimal() else count
        settings = {"bootstrap": count, "model_bootstrap": MODEL_REPLICATES, "meta_bootstrap": of_predictors} | settings
    return settings


def checked(shared: Shared) -> dict[str, Any]:
    """The same settings as plain values of their own types. A key that no analysis has is an error."""
    fields, settings = fields_by_key(), {}
    for key, value in upgraded(given(shared)).items():
        if key == "sections":
            settings[key] = [analysis.section for analysis in in_sections({key: value}) if not analysis.after]
            continue
        if key not in fields:
            raise unknown("setting", key, ["sections", *fields])
        kind, name = fields[key]
        value = kind.of(**{name: value}).model_dump(mode="json")[name]
        settings[key] = value[0] if key in TARGET_KINDS and len(value) == 1 else value
    return settings


def in_sections(shared: Shared) -> list[Analysis]:
    """The analyses that a report with these settings runs. Any limit puts the verdict first, whatever the sections."""
    names = as_tuple(shared.get("sections", USUAL_SECTIONS))
    with blaming("sections"):
        for name in names:
            if name not in SECTIONS:
                raise unknown("section among the report's sections named", name, SECTIONS)
    first = [VERDICT] if VERDICT.section in names or has_limits(shared) else []
    return [*first, *(analysis for analysis in ANALYSES.values() if analysis.section in names and analysis != VERDICT)]


def has_limits(shared: Shared) -> bool:
    return not shared.keys().isdisjoint(LIMITS)


def as_shown(kind: type[Kind], study: "Study", chosen: Mapping[str, Any]) -> Kind:
    """An analysis's settings as pages and reports have them: with intervals, where the study allows any."""
    values = {**kind.SHOWN_WITH, **chosen}
    if "bootstrap" in kind.model_fields and not study.knows_subjects:
        values["bootstrap"] = 0
    if issubclass(kind, Scope) and kind.IS_OF_ONE:
        values.setdefault("algorithm", study.algorithms[0])
    return kind.of(**values)
