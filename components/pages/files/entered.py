"""The way back from the forms' fields to a study.toml."""

from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from ....analysis.errors import InputError
from ....analysis.readers.folder import Folder
from ....analysis.readers.proposing import Role, paired, with_role
from ....analysis.readers.scores import holds_embeddings
from ....analysis.readers.spec import ROLES, AnyFile, CovariateFile, LabelFile, ScoreFile, StudySpec

# The fields of the study as a whole belong to no file.
STUDY = ""
TYPE = "type of "

Entered = Mapping[tuple[str, str], Any]


def entries(spec: StudySpec) -> dict[str, AnyFile]:
    """Each under the name that its fields carry. A study.toml may use one file twice."""
    seen: Counter[str] = Counter()
    found: dict[str, AnyFile] = {}
    files: list[AnyFile] = [*spec.score_files(), *spec.labels, *spec.covariates]
    for file in files:
        seen[file.file] += 1
        found[file.file if seen[file.file] == 1 else f"{file.file} | {seen[file.file]}"] = file
    return found


def additions(spec: StudySpec) -> dict[str, object]:
    """What other pages made of the files, by the name that it is shown under. It may have to go when a file does."""
    return {
        **{f"Subset: {condition}": condition for condition in spec.filters},
        **{f"Bands of {band.column}": band for band in spec.bands},
        **{fusion.algorithm: fusion for fusion in spec.fusions},
        **({"Thumbnails": spec.pictures} if spec.pictures else {}),
    }


def role(file: AnyFile, folder: Folder) -> Role:
    if isinstance(file, ScoreFile):
        with suppress(InputError):
            return "embeddings" if holds_embeddings(folder.open(file.file), file) else "scores"
        return "embeddings" if file.metric else "scores"
    return "labels" if isinstance(file, LabelFile) else "covariates"


def with_fields(spec: StudySpec, entered: Entered, removed: set[str], folder: Folder) -> StudySpec:
    """The study as the forms now describe it. What has no field stays as it is."""
    lists: dict[str, list[dict[str, Any]]] = {name: [] for name in ROLES}
    recast = []
    stored = [(name, file) for name in ROLES for file in getattr(spec, name)]
    for (name, file), (owner, effective) in zip(stored, entries(spec).items(), strict=True):
        values = _values(entered, owner)
        new_role = values.pop("role", old_role := role(effective, folder))
        if new_role != old_role:
            recast.append((file.file, new_role))
        elif owner not in removed:
            lists[name].append(file.model_dump() | _translated(values, effective))
    for scores in lists["scores"]:
        if scores["labels"] in removed | {name for name, _ in recast}:
            scores["labels"] = None
    changed = StudySpec.checked("the form", **spec.model_dump() | _values(entered, STUDY) | lists)
    gone = [addition for name, addition in additions(spec).items() if name in removed]
    kept = {
        key: tuple(addition for addition in getattr(spec, key) if addition not in gone)
        for key in ("filters", "bands", "fusions")
    }
    changed = changed.model_copy(update=kept)
    if spec.pictures in gone:
        changed = changed.model_copy(update={"pictures": None})
    if spec.photographs and spec.photographs.file in removed:
        changed = changed.model_copy(update={"photographs": None})
    for name, new_role in recast:
        content = None
        with suppress(InputError):
            content = folder.open(name)
        changed = paired(with_role(changed, name, new_role, content), folder)
    return changed


def _values(entered: Entered, owner: str) -> dict[str, Any]:
    return {key: value or None for (name, key), value in entered.items() if name == owner}


def _translated(values: dict[str, Any], file: AnyFile) -> dict[str, Any]:
    if values.get("header"):
        values["header"] = values["header"] == "yes"
    if "file" in values:
        values["file"] = values["file"] or file.file
    if isinstance(file, ScoreFile) and "distance" in values:
        # "Higher" counts as the user's word only once it was switched back to, so that distances are still noticed.
        values["distance"] = values["distance"] == "lower" or (None if file.distance is None else False)
    if isinstance(file, CovariateFile):
        types = file.types | {key.removeprefix(TYPE): values.pop(key) for key in list(values) if key.startswith(TYPE)}
        values["types"] = {name: kind for name, kind in types.items() if kind}
    if values.get("header", file.header) != file.header:  # the columns now have other names
        values |= {
            key: {} if key == "types" else None
            for key in values
            if key in ("id", "subject", "types") or key.endswith("_column")
        }
    return values
