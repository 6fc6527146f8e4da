"""Between a study.toml's keys and the values of the Files page's fields."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ....analysis.reading.spec import FileSpec, Options, Place
from ....analysis.study_file import StudySpec

STUDY_KEYS = ("name", "subject_pattern", "diagonal", "accept_equal")
TYPE = "type-"  # and the column's place. A field's id is plain ASCII, since Dash cannot find any other again
BLANK = "(only empty cells)"


def field_value(value: Any) -> Any:
    if isinstance(value, bool):
        return str(value).lower()
    return [each or BLANK for each in value] if isinstance(value, tuple) else value


def changed_keys(file: FileSpec | StudySpec, entered: Mapping[str, Any], columns: list[str]) -> dict[str, Any]:
    """The keys whose fields no longer show what the file has."""
    keys: dict[str, Any] = {}
    for key, value in entered.items():
        if key.startswith(TYPE) and isinstance(file, FileSpec):
            if (value or None) != file.types.get(column := columns[int(key.removeprefix(TYPE))]):
                keys["types"] = {**keys.get("types", {}), column: value}
        elif key == "role":
            keys[key] = value
        elif (value or None) != (field_value(getattr(file, key)) or None):
            if isinstance(value, list):
                value = ["" if each == BLANK else each for each in value]
            keys[key] = value or None
    return keys


def with_choices(spec: StudySpec, place: Place, keys: Mapping[str, Any]) -> StudySpec:
    """The draft with these choices. Another header or part gives other columns, so choices among the old ones go."""
    file = spec.entries[place]
    if keys.keys() & {"header", "file"}:
        spec = reset(spec, place)
        keys = {"encoding": file.encoding, "partition": file.partition, **keys, "file": keys.get("file") or file.file}
    return spec.with_keys(place, keys)


def reset(spec: StudySpec, place: Place) -> StudySpec:
    """The draft without the choices for one file, but for the names that its scores go by."""
    file = spec.entries[place]
    keys = {key: None for key, _ in file if key not in ("file", "algorithm", "partition", "optional", "labels")}
    return spec.with_keys(place, keys | {"types": dict.fromkeys(file.types)})


@dataclass(frozen=True)
class Addition:
    """What other pages made of the files, or what a study.toml set for all. It may have to go when a file does."""

    name: str
    kind: str
    without: dict[str, Any]  # the study's keys once it is removed


def additions(spec: StudySpec) -> list[Addition]:
    def others(key: str, gone: object) -> dict[str, Any]:
        return {key: tuple(each for each in getattr(spec, key) if each != gone)}

    def shown(value: Any) -> Any:
        return ", ".join(value) if isinstance(value, tuple) else field_value(value)

    keys = [key for key in Options.model_fields if key not in STUDY_KEYS and getattr(spec, key) is not None]
    return [
        *(Addition(str(condition), "Subset", others("filters", condition)) for condition in spec.filters),
        *(Addition(f"{band.column}_band", "Bands", others("bands", band)) for band in spec.bands),
        *(Addition(fusion.algorithm, "Fusion", others("fusions", fusion)) for fusion in spec.fusions),
        *([Addition(spec.pictures, "Thumbnails", {"pictures": None})] if spec.pictures else []),
        *(Addition(f"{key} = {shown(getattr(spec, key))}", "For all files", {key: None}) for key in keys),
    ]
