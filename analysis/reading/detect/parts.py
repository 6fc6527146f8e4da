"""Which parts of an archive, a workbook or a file of variables are meant."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from ...errors import InputError
from ...wording import listed
from ..formats import signature_sets
from ..formats.file import PART, base_name, cited_name, outer
from ..formats.folder import Folder
from ..formats.limits import MAX_TABLE_COLUMNS
from ..formats.sheet import Bundle, Sheet
from ..spec import FILE_TYPES, ROLES, Files, FileSpec, Place, Role, used_columns
from . import hints
from .decisions import Entry, Question
from .roles import role_of

Spec = TypeVar("Spec", bound=Files)


@dataclass(frozen=True)
class UnusedPart:
    name: str  # as its user knows it
    reason: str | None  # why it was left out, if not by choice
    is_usable: bool  # whether it can be given a role

    @property
    def title(self) -> str:
        return f"{self.name} ({self.reason})" if self.reason else self.name


def with_file(spec: Spec, name: str, folder: Folder) -> Spec:
    """With one more file, as what it looks like."""
    role = role_of(name, folder) if isinstance(folder.peek(name), Sheet) else "scores"
    return expanded(spec.with_file(role, name), folder)


def expanded(spec: Spec, folder: Folder) -> Spec:
    """With the parts of each file of several in its place, and with the signature sets that a BEE matrix names."""
    files: dict[Role, list[FileSpec]] = {role: [] for role in ROLES}
    for (role, _), file in spec.entries.items():
        parts: list[tuple[Role, FileSpec]] = [(role, file)]
        with suppress(InputError):  # which comes up again when the file is read
            parts = list(_parts(role, file, folder))
        for own_role, part in parts:
            files[own_role].append(part)
    spec = spec.changed(**{role: tuple(files[role]) for role in ROLES})
    for file in spec.scores:
        if file.labels and file.labels not in (labels.file for labels in spec.labels):
            spec = spec.with_file("labels", file.labels)
        with suppress(InputError):
            for name in filter(None, folder.open(file.file).described_in):
                beside = file.file.removesuffix(base_name(file.file)) + name
                is_new = name not in (cited_name(table.file) for table in spec.covariates)
                if is_new and folder.open(beside).format == signature_sets.FORMAT:
                    spec = spec.with_file("covariates", beside, partition=file.partition)
    return spec


def _parts(role: Role, file: FileSpec, folder: Folder) -> Iterator[tuple[Role, FileSpec]]:
    """The parts of a file of covariates or labels are all that. Those of a file of scores are what they look like."""
    bundle = folder.peek(file.file)
    if isinstance(bundle, Sheet) or not bundle.main:
        yield role, file
        return
    start = file.file + bundle.file.name.removeprefix(folder.whole(file.file).file.name) + PART
    if bundle.variables is not None:
        meant = _scores_among(bundle.variables, start) if role == "scores" else []
        yield from [(role, file.changed(**keys)) for keys in meant] or [(role, file)]
        return
    for name in (start + part for part in bundle.main):
        own = role_of(name, folder) if role == "scores" and isinstance(folder.peek(name), Sheet) else role
        part = file.changed(file=name) if own == role else FILE_TYPES[own](file=name, partition=file.partition)
        yield from _parts(own, part.changed(optional=True) if own == "covariates" else part, folder)


def _scores_among(arrays: Mapping[str, np.ndarray], start: str) -> list[dict[str, Any]]:
    """The keys for one matrix with its mask, two sets of embeddings or two lists. None, if it is not clear which."""
    matrices = [name for name, array in arrays.items() if array.ndim == 2 and array.dtype.kind in "biuf"]
    masks = [name for name in matrices if hints.names_labels(name) or arrays[name].dtype == bool]
    matrices = [name for name in matrices if name not in masks]
    labels = {"labels": start + masks[0]} if len(masks) == 1 else {}
    sides = {hints.side(name, loosely=True): name for name in matrices}
    if len(matrices) == 2 and sides.keys() == {"probes", "gallery"}:
        return [{"file": start + name, "side": side, **labels} for side, name in sides.items()]
    lists = [name for name, array in arrays.items() if array.ndim == 1 and hints.holds(name)]
    if not matrices and len(lists) == len(set(map(hints.holds, lists))) == 2:
        return [{"file": start + name} for name in lists]
    return [{"file": start + matrices[0], **labels}] if len(matrices) == 1 else []


def check_one_part(place: Place, file: FileSpec, folder: Folder) -> None:
    bundle = folder.peek(file.file)
    if isinstance(bundle, Bundle) and len(bundle.main) > 1 and not bundle.table:
        parts = [name for name, array in (bundle.variables or {}).items() if array.ndim == 2] or bundle.main
        answers = {part: {"file": f"{file.file}{PART}{part}"} for part in parts}
        text = f"{bundle.file.name} holds several parts: {listed(parts)}. Which is meant?"
        raise Question(text, place, file.file, answers)


def unused_parts(spec: Files, entries: list[Entry[FileSpec]], folder: Folder) -> dict[str, UnusedPart]:
    """The sheets, members and variables that nothing reads, by their names in a study.toml."""
    used = {entry.name for entry in entries}
    for entry in entries:
        used |= {f"{entry.name.rpartition(PART)[0]}{PART}{name}" for name in used_columns(entry.file)}
        used |= {f"{entry.name}{PART}{name}" for name in entry.sheet.titles[:MAX_TABLE_COLUMNS]}
    unused, holders = {}, list(dict.fromkeys(outer(entry.file.file) for entry in entries))
    for holder in holders:
        if isinstance(bundle := folder.whole(holder), Bundle):
            for part in {**bundle.parts, **bundle.left_out}:
                title, reason = f"{bundle.file.name}{PART}{part}", bundle.left_out.get(part)
                if any(entry.name.startswith(title + PART) for entry in entries):
                    holders.append(f"{holder}{PART}{part}")
                elif title not in used and part != spec.taken_from:
                    unused[f"{holder}{PART}{part}"] = UnusedPart(title, reason, not reason or part in bundle.hidden)
    return unused
