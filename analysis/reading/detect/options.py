"""Handing the options that are for all files to the files that they fit."""

from ...errors import InputError
from ..formats.folder import Folder
from ..formats.sheet import Sheet
from ..spec import FILE_TYPES, Files, FileSpec, ListOptions, Options, Place, is_column_key, named
from .decisions import SHARED_KEYS, Log, ScoreEntry, TableEntry
from .opening import open_entry, resolved

FILE_KEYS = {shared: key for key, shared in SHARED_KEYS.items()}


def with_options(spec: Files, folder: Folder) -> dict[Place, FileSpec]:
    """A file's own key overrules the option. A column goes to the files that have it."""
    files = spec.entries
    for option in Options.model_fields:
        key, value = FILE_KEYS.get(option, option), getattr(spec, option)
        if value is None or option == "accept_equal":
            continue
        places = [place for place in files if fits(key, place, spec)]
        if is_column_key(key):
            places = _having(key, value, {place: files[place] for place in places}, folder)
        files |= {place: files[place].changed(**{key: value}) for place in places if getattr(files[place], key) is None}
    return files


def fits(key: str, place: Place, spec: Files) -> bool:
    """Labels are in the file of labels, where there is one."""
    if key not in FILE_TYPES[place[0]].model_fields:
        return False
    if key in ("header", "probes", "score_column"):
        return place[0] == "scores"
    if key in ListOptions.model_fields and "label" in key:
        return place[0] == ("labels" if spec.labels else "scores")
    return True


def _having(key: str, value: str | tuple[str, ...], files: dict[Place, FileSpec], folder: Folder) -> list[Place]:
    """The files that have a column.

    A number can fit any file. It is meant for the tables, else for scores that are a list with ids, else for labels.
    """
    sheets, faults = {}, []
    for place, file in files.items():
        sheet = open_entry(place, file, folder, Log()).sheet
        try:
            resolved(sheet, key, value)
            sheets[place] = sheet
        except InputError as fault:
            faults.append(fault)
    places = list(sheets)
    if any(map(str.isdecimal, named(value))) and any(role != "scores" for role, _ in files):
        lists = [
            place for place in places if place[0] == "scores" and key not in SHARED_KEYS and _has_pairs(sheets[place])
        ]
        places = lists or [place for place in places if place[0] != "scores"]
    if faults and not places:
        raise faults[0]
    return places


def _has_pairs(sheet: Sheet) -> bool:
    return 2 < len(sheet.columns) < 20 and len(sheet.of_kind("text", "whole")) > 1


def check_options_apply(spec: Files, scores: list[ScoreEntry], tables: list[TableEntry]) -> None:
    for option, key in FILE_KEYS.items():
        if getattr(spec, option) and not any(getattr(entry.file, key) for entry in (*scores, *tables)):
            raise InputError(
                f"{option} is for a table of covariates or embeddings. A list has probe_column and gallery_column, and "
                "for its subjects the file options probe_subject_column and gallery_subject_column."
            )
