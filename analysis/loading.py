"""A study from what a user names: a study.toml, files, or DataFrames and arrays."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .errors import InputError, unknown
from .reading.detect.options import FILE_KEYS, fits
from .reading.detect.parts import expanded
from .reading.formats import packed
from .reading.formats.file import PART, base_name
from .reading.formats.folder import Folder
from .reading.formats.sheet import Bundle
from .reading.pipeline import Reading
from .reading.spec import Options, Role
from .study.filters import Filter
from .study.study import Study
from .study.subsets import subset
from .study_file import SPEC_FILE, StudySpec

# A path, a DataFrame or an array, or several. Scores may also come by the names of their algorithms.
Input = str | PathLike[str] | pd.DataFrame | np.ndarray
Inputs = Input | Sequence[Input] | Mapping[str, Input | Sequence[Input]]


def load(
    files: Mapping[Role, Inputs | None], options: Options, file_options: Mapping[str, Any], where: Sequence[Filter]
) -> Study:
    """The options that are set overrule a study.toml's keys, and the labels its labels."""
    first = _each(files["scores"])
    path = Path(first[0]) if len(first) == 1 and isinstance(first[0], str | PathLike) else None
    is_toml = path is not None and path.suffix.casefold() == ".toml"
    with Folder.temporary(path.parent if path and is_toml else Path()) as folder:
        spec = StudySpec.read(path) if path and is_toml else path and spec_within(str(path), folder)
        if spec and files["labels"] is not None:
            spec = spec.changed(labels=(), scores=tuple(file.changed(labels=None) for file in spec.scores))
        given = {**files, "scores": None} if spec else files
        spec = spec or StudySpec()
        for role, inputs in given.items():
            spec = _with_inputs(spec, role, inputs, folder)
        spec = _overruled(expanded(spec, folder), options, file_options).changed(filters=(*spec.filters, *where))
        study = described(derived(Reading(spec, folder).study(), deriving(spec)), spec, folder.path.absolute())
        return replace(study, origin=None) if folder.held else study


def _with_inputs(spec: StudySpec, role: Role, inputs: Inputs | None, folder: Folder) -> StudySpec:
    """Scores that come in a dict take their algorithm's name from it, and labels go to the scores of that name."""
    for key, own in inputs.items() if isinstance(inputs, Mapping) else [(None, inputs)]:
        algorithm = None if key is None else str(key)
        for name in names_of(own, f"{algorithm}'s {role}" if algorithm else role, folder):
            spec = spec.with_file(role, name, **({"algorithm": algorithm} if role == "scores" else {}))
            if role == "labels" and algorithm:
                scores = (file.changed(labels=name) if file.algorithm == algorithm else file for file in spec.scores)
                spec = spec.changed(scores=tuple(scores))
    return spec


def _each(inputs: Any) -> list[Any]:
    """A list of numbers, or of lists, is one array."""
    is_several = isinstance(inputs, list | tuple) and all(
        isinstance(each, str | PathLike | pd.DataFrame | pd.Series | np.ndarray) for each in inputs
    )
    return [] if inputs is None else list(inputs) if is_several else [inputs]


def names_of(inputs: Inputs | None, title: str, folder: Folder) -> list[str]:
    """The names by which the folder opens them. Those in memory are called by the title."""
    return [
        str(Path(each).absolute()) if isinstance(each, str | PathLike) else folder.hold(title, each)
        for each in _each(inputs)
    ]


def _overruled(spec: StudySpec, options: Options, file_options: Mapping[str, Any]) -> StudySpec:
    overruling = {key: value for key, value in options if value is not None}
    for place in spec.entries:
        keys = [FILE_KEYS.get(key, key) for key in overruling]
        spec = spec.with_keys(place, {key: None for key in keys if fits(key, place, spec)})
    for name, keys in file_options.items():
        names = {place: {base_name(file.file), *_path_ends(file.file)} for place, file in spec.entries.items()}
        if not (places := [place for place in names if name in names[place]]):
            raise unknown("file", name, (base_name(file.file) for file in spec.entries.values()))
        for place in reversed(places):
            spec = spec.with_keys(place, keys)
    return spec.changed(**overruling)


def _path_ends(file: str) -> set[str]:
    parts = file.replace("\\", "/").split("/")
    return {"/".join(parts[start:]) for start in range(len(parts))}


def spec_within(name: str, folder: Folder) -> StudySpec | None:
    """An archive's own study.toml, whose paths then lead into the archive."""
    bundle = folder.whole(name)
    if not isinstance(bundle, Bundle) or bundle.format not in (packed.ZIP, packed.TAR):
        return None
    inside = [part for part in bundle.parts if base_name(part) == SPEC_FILE]
    if len(inside) != 1:
        return None
    spec = StudySpec.read(packed.member(bundle.file, inside[0], bundle.format).path, SPEC_FILE)
    spec, start = spec.changed(taken_from=inside[0]), inside[0].removesuffix(SPEC_FILE)
    members = {file: start + file.removeprefix("./") for file in spec.file_names}
    if not bundle.parts.keys() & members.values():
        raise InputError(f"{bundle.file.name} has a {SPEC_FILE}, but not its files. Unpack it beside them.")
    return spec.with_file_names({file: f"{name}{PART}{member}" for file, member in members.items()})


def deriving(spec: StudySpec) -> StudySpec:
    """The part of a spec that makes other scores of those read: its fusions, its filters, and the bands these name."""
    filtered = [condition.column.casefold() for condition in spec.filters]
    bands = (band for band in spec.bands if any(f"{band.column}_band".casefold() in name for name in filtered))
    return StudySpec(filters=spec.filters, fusions=spec.fusions, bands=tuple(bands))


def derived(read: Study, spec: StudySpec) -> Study:
    """The study with the spec's filters and fusions."""
    study = subset(replace(read, covariates=read.covariates.with_bands(spec.bands)), spec.filters)
    for fusion in spec.fusions:
        from .fusion.fuse import fuse, with_fusion

        study = with_fusion(study, fuse(study, fusion)[0])
    return study


def described(study: Study, spec: StudySpec, folder: Path) -> Study:
    """The study with the spec's bands, name and formula. Its scores are not copied."""
    about: dict[str, Any] = {"name": spec.name or study.name, "synthetic": spec.synthetic, "formula": spec.formula}
    return replace(study, covariates=study.covariates.with_bands(spec.bands), origin=(spec, folder), **about)
