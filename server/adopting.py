"""Adding a file that has arrived to a study's draft. No file takes another's place unless the user says so."""

import filecmp
import secrets
import shutil
from collections.abc import Callable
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
from ..analysis.reading.spec import Place, is_column_key
from ..analysis.study_file import Photographs, StudySpec
from . import archive
from .names import as_uploaded, distinct_names, free_name
from .open_study import WAITING, OpenStudy


def adopt(study: OpenStudy, path: Path, create: Callable[[], OpenStudy]) -> OpenStudy:
    """Returns the study that the file went to. One that is a whole study never joins another, but gets a new one."""
    with study.changing():
        if path.suffix.casefold() == ".toml":
            _adopt_spec(study, StudySpec.read(path))
        elif is_image(path.name):
            raise InputError(f"{path.name} is a photograph. Put them all in one zip, and add that.")
        elif holds_photographs(path):
            _adopt_photographs(study, path)
        elif not archive.holds_a_study(path):
            _adopt_file(study, path)
        elif study.draft.file_names and path.name not in as_uploaded(study.draft.file_names).values():
            other = create()
            try:
                _adopt_study(other, path)
            except BaseException:
                other.delete()
                raise
            return other
        elif study.draft.file_names:
            _adopt_file(study, path)
        else:
            _adopt_study(study, path)
    return study


def _adopt_study(study: OpenStudy, path: Path) -> None:
    if archive.restore(study, path):
        return
    if spec := archive.of_report(path):
        _adopt_spec(study, spec)
    else:
        _add(study, path)


def _adopt_photographs(study: OpenStudy, path: Path) -> None:
    """In place of any earlier ones."""
    draft, name = study.draft, free_name(path.name, [*study.spec.file_names, *study.draft.file_names])
    path.replace(study.files / name)
    photographs = Photographs(file=name, made=draft.photographs.made if draft.photographs else ())
    study.save_draft(draft.changed(name=draft.name or path.stem, photographs=photographs))


def _adopt_file(study: OpenStudy, path: Path) -> None:
    """A file of a name that the draft has waits for the user's word, unless it is the same or the draft lacked it."""
    namesake = namesake_of(study, path.name)
    if namesake is None:
        _add(study, path)
    elif not (study.files / namesake).exists():
        _replace(study, path, namesake)
    elif not filecmp.cmp(path, study.files / namesake, shallow=False):
        _checked(study, path, StudySpec())
        (place := study.folder / WAITING / secrets.token_hex(8)).mkdir(parents=True)
        path.replace(place / path.name)


def namesake_of(study: OpenStudy, name: str) -> str | None:
    names = as_uploaded(study.draft.file_names).items()
    return next((known for known, plain in names if name.casefold() in (known.casefold(), plain.casefold())), None)


def settle(study: OpenStudy, path: Path, answer: Literal["replace", "add", "drop"]) -> None:
    """Do as the user says with a file that is waiting."""
    with study.changing():
        if answer == "replace" and (namesake := namesake_of(study, path.name)):
            _replace(study, path, namesake)
        elif answer != "drop":
            _add(study, path)
        study.forget(path)
        shutil.rmtree(path.parent)


def _add(study: OpenStudy, path: Path) -> None:
    """What the study itself uses is never overwritten."""
    draft = study.draft
    path = path.rename(path.with_name(free_name(path.name, [*study.spec.file_names, *draft.file_names])))
    draft = _checked(study, path, draft)
    _store(study, path)
    study.save_draft(expanded(draft, study.reader))


def _replace(study: OpenStudy, path: Path, old: str) -> None:
    """The choices stay where the new file still fits them, but for the direction, which it must show for itself."""
    draft, was_there = study.draft, (study.files / old).exists()
    path = path.rename(path.with_name(free_name(path.name, study.spec.file_names)))
    _checked(study, path, StudySpec())
    _store(study, path)
    draft = expanded(draft.with_file_names({old: path.name}), study.reader)
    for place, file in reversed(draft.entries.items()):
        if was_there and outer(file.file) == path.name:
            draft = _without_stale_choices(draft, place, study.reader)
    study.save_draft(draft if path.name in draft.file_names else with_file(draft, path.name, study.reader))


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
        if not draft.file_names and (own := spec_within(path.name, folder)):
            return own.changed(name=own.name or stem(path.name))
        return with_file(draft, path.name, folder)
    except BaseException:
        study.forget(path)
        raise


def _store(study: OpenStudy, path: Path) -> None:
    study.forget(study.files / path.name)
    path.replace(study.files / path.name)


def _adopt_spec(study: OpenStudy, spec: StudySpec) -> None:
    """An uploaded study.toml can name only files of its own study."""
    names = distinct_names(spec.file_names)
    current = {plain: stored for stored, plain in as_uploaded(study.draft.file_names).items()}
    spec = spec.with_file_names({name: current.get(own, own) for name, own in names.items()})
    study.save_draft(expanded(spec, study.reader))
