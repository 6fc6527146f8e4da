"""Adding a file that has arrived to a study's draft. No file takes another's place unless the user says so."""

import filecmp
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path
from typing import Literal

from ..analysis.errors import InputError
from ..analysis.faces.album import holds_photographs, is_image
from ..analysis.loading import spec_within
from ..analysis.reading.detect.decisions import Log
from ..analysis.reading.detect.opening import open_entry
from ..analysis.reading.detect.parts import expanded, with_file
from ..analysis.reading.formats.file import outer, stem
from ..analysis.reading.formats.folder import Folder
from ..analysis.reading.spec import Place, ScoreFile, is_column_key
from ..analysis.study_file import Photographs, StudySpec
from . import archive
from .files import move, remove
from .names import as_uploaded, distinct_names, free_name
from .open_study import OpenStudy
from .stored_study import WAITING


def add_file(study: OpenStudy, path: Path, create: Callable[[], OpenStudy]) -> OpenStudy:
    """Add a file to a study, and return the study that it went to. A file that is a whole study gets a new one."""
    with study.changing():
        if path.suffix.casefold() == ".toml":
            _use_spec(study, StudySpec.read(path), path.name)
        elif is_image(path.name):
            raise InputError(f"{path.name} is a photograph. Put them all in one zip, and add that.")
        elif holds_photographs(path) or not archive.holds_a_study(path) or path.name in _missing(study):
            _add_or_hold(study, path)
        elif not study.is_ready and (not study.draft.file_names or _is_report_of(study, path)):
            _import_study(study, path)
        else:
            new_study = create()
            try:
                _import_study(new_study, path)
            except BaseException:
                new_study.delete()
                raise
            return new_study
    return study


def _missing(study: OpenStudy) -> list[str]:
    """The draft's missing files, under the names that their user knows."""
    draft = study.draft
    return [as_uploaded(draft.file_names)[name] for name in study.missing(draft)]


def _is_report_of(study: OpenStudy, path: Path) -> bool:
    """Whether this is a report's zip that came after its inputs."""
    spec = archive.of_report(path)
    return spec is not None and any(name in study.stored_files for name in distinct_names(spec.file_names).values())


def _import_study(study: OpenStudy, path: Path) -> None:
    if archive.restore(study, path):
        return
    if spec := archive.of_report(path):
        _use_spec(study, spec, path.name)
    else:
        _add(study, path)


def _use_photographs(study: OpenStudy, path: Path) -> None:
    """Make this zip the draft's photographs, in place of any earlier ones."""
    draft, name = study.draft, free_name(path.name, [*study.spec.file_names, *study.draft.file_names])
    store(study, path, name)
    photographs = Photographs(file=name, made=draft.photographs.made if draft.photographs else ())
    study.save_draft(draft.changed(name=draft.name or path.stem, photographs=photographs))


def _add_or_hold(study: OpenStudy, path: Path) -> None:
    """Add a file. One that could replace another waits for the user's word, unless the study has it or lacked it."""
    clash = clashing_file(study, path)
    if clash is None or not (study.files / clash).exists():
        _take(study, path, clash)
        return
    known = [*(study.files / name for name in study.draft.file_names), *study.waiting]
    if not any(file.exists() and filecmp.cmp(path, file, shallow=False) for file in known):
        if not holds_photographs(path):
            _checked(study, path, StudySpec())
        (place := study.folder / WAITING / str(time.time_ns())).mkdir(parents=True)
        move(path, place / path.name)


def clashing_file(study: OpenStudy, path: Path) -> str | None:
    """The draft's file that this one may be meant to replace: its photographs, or else one of the same name."""
    draft, name = study.draft, path.name.casefold()
    if holds_photographs(path):
        return draft.photographs.file if draft.photographs else None
    names = as_uploaded(draft.file_names).items()
    return next((known for known, plain in names if name in (known.casefold(), plain.casefold())), None)


def resolve_clash(study: OpenStudy, path: Path, answer: Literal["replace", "add", "drop"]) -> None:
    """Do as the user says with a file that is waiting."""
    with study.changing():
        if answer != "drop":
            _take(study, path, clashing_file(study, path) if answer == "replace" else None)
        study.forget(path)
        remove(path.parent)


def _take(study: OpenStudy, path: Path, replaced: str | None) -> None:
    if holds_photographs(path):
        _use_photographs(study, path)
    elif replaced:
        _replace(study, path, replaced)
    else:
        _add(study, path)


def _add(study: OpenStudy, path: Path) -> None:
    """Add a file under a free name, so that what the study uses is never overwritten."""
    draft = study.draft
    path = move(path, path.with_name(free_name(path.name, [*study.spec.file_names, *draft.file_names])))
    draft = _checked(study, path, draft)
    store(study, path, path.name)
    study.save_draft(expanded(draft, study.reader))


def _replace(study: OpenStudy, path: Path, old: str) -> None:
    """Put a file in the place of `old`, and keep the choices that still fit it. It must show its direction anew."""
    draft, was_there = study.draft, (study.files / old).exists()
    _checked(study, path, StudySpec())
    if path.name == old and old not in study.spec.file_names:
        study.remove_file(old)  # On Windows it stays if another request is reading it.
    others = [name for name in draft.file_names if name != old or (study.files / old).exists()]
    name = free_name(path.name, [*study.spec.file_names, *others])
    if name != old:
        draft = _with_names_fixed(study, draft)
    store(study, path, name)
    draft = expanded(draft.with_file_names({old: name}), study.reader)
    for place, file in reversed(draft.entries.items()):
        if was_there and outer(file.file) == name:
            draft = _without_stale_choices(draft, place, study.reader)
    study.save_draft(draft if name in draft.file_names else with_file(draft, name, study.reader))


def _with_names_fixed(study: OpenStudy, draft: StudySpec) -> StudySpec:
    """The draft with what its files' names decided as keys, so that a new name changes no algorithm or partition."""
    draft = expanded(draft, study.reader)
    for place, read in study.attempt(draft).files.items():
        file = read.file
        if isinstance(file, ScoreFile) and not file.names_algorithms_by_column:
            draft = draft.with_keys(place, file.model_dump(include={"algorithm", "partition", "holds", "side"}))
    return draft


def _without_stale_choices(draft: StudySpec, place: Place, reader: Folder) -> StudySpec:
    file = draft.entries[place]
    try:
        reader.whole(file.file)
    except InputError:  # a sheet or a variable that is gone
        return draft.with_keys(place, {"role": None})
    named = [{key: value} for key, value in file if value and (is_column_key(key) or key == "columns")]
    plain = file.changed(**{key: None for keys in named for key in keys}, types={})
    draft = draft.with_keys(place, dict(plain) | {"types": dict.fromkeys(file.types)})
    for keys in (*named, *({"types": {name: kind}} for name, kind in file.types.items())):
        with suppress(InputError):
            open_entry(place, plain.changed(**keys), reader, Log())
            draft = draft.with_keys(place, keys)
    return draft.with_keys(place, {"distance": None}) if place[0] == "scores" else draft


def _checked(study: OpenStudy, path: Path, draft: StudySpec) -> StudySpec:
    """The draft with this file, which is read where it is so that a bad one never takes the place of a good one."""
    folder = Folder(path.parent, study.cache)
    try:
        if not draft.file_names and (packed_spec := spec_within(path.name, folder)):
            return packed_spec.changed(name=packed_spec.name or stem(path.name))
        return with_file(draft, path.name, folder)
    except BaseException:
        study.forget(path)
        raise


def store(study: OpenStudy, path: Path, name: str, replaced: Collection[str] = ()) -> None:
    """Move a file into the study. A removed one of that name steps aside, so that it can still be used again."""
    for rival in [study.files / known for known in study.stored_files if known.casefold() == name.casefold()]:
        study.forget(rival)
        if rival.name not in replaced and rival.exists() and not filecmp.cmp(path, rival, shallow=False):
            start, dot, suffixes = rival.name.partition(".")
            move(rival, rival.with_name(free_name(f"{start} (removed){dot}{suffixes}", study.stored_files)))
    move(path, study.files / name)


def _use_spec(study: OpenStudy, spec: StudySpec, source: str) -> None:
    """Make an uploaded study.toml the draft. It can name only files of its own study."""
    if not spec.file_names:
        raise InputError(f"{source} names no files, so it describes no study.")
    names = distinct_names(spec.file_names)
    current = {plain: stored for stored, plain in as_uploaded(study.draft.file_names).items()}
    spec = spec.with_file_names({name: current.get(safe, safe) for name, safe in names.items()})
    study.save_draft(expanded(spec.changed(name=spec.name or study.draft.name), study.reader))
