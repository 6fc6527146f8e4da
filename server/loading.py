"""A stored study's files as a `Study`, which is remembered between requests."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from ..analysis.errors import InputError
from ..analysis.loading import derived, deriving, described
from ..analysis.reading.describing import corner
from ..analysis.reading.detect.decisions import Question
from ..analysis.reading.detect.parts import UnusedPart
from ..analysis.reading.formats.folder import Folder
from ..analysis.reading.formats.sheet import Sheet
from ..analysis.reading.pipeline import Reading
from ..analysis.reading.spec import FileSpec, Place
from ..analysis.study.study import Study
from ..analysis.study_file import StudySpec
from ..analysis.wording import counted


@dataclass(frozen=True, eq=False)
class FileAsRead:
    file: FileSpec  # with all that was decided
    name: str
    format: str
    columns: list[str]
    variables: list[str]
    corner: pd.DataFrame


@dataclass(frozen=True, eq=False)
class Attempt:
    """What came of reading the files, without the tables that it took."""

    outcome: Study | InputError
    files: dict[Place, FileAsRead]
    doubts: list[Question]
    unused: dict[str, UnusedPart]

    @property
    def study(self) -> Study:
        if isinstance(self.outcome, InputError):
            raise _without_frames(self.outcome)
        return self.outcome


class _Failed(Exception):
    """Carries an attempt past the cache, since its cause may be gone the next time."""


def for_reading(spec: StudySpec) -> StudySpec:
    """The spec without all that can change while the files need not be read again."""
    return spec.changed(filters=(), fusions=(), bands=(), name=None, formula=None, synthetic=False, report=None)


def attempt(recall: Callable[..., Any], spec: StudySpec, folder: Folder, revision: str) -> Attempt:
    """Read the files, or `recall` what came of that. `spec` is `for_reading`."""
    try:
        ended: Attempt = recall(_read, spec, folder.path, folder.cache, revision)
    except _Failed as failed:
        ended = failed.args[0]
    return ended


def _read(spec: StudySpec, files: Path, cache: Path, revision: str) -> Attempt:
    reading = Reading(spec, Folder(files, cache))
    try:
        return _ended(reading, reading.study())
    except Question as question:
        return _ended(reading, _without_frames(question))
    except InputError as error:
        raise _Failed(_ended(reading, error)) from None


def _without_frames(error: InputError) -> InputError:
    """A copy without the traceback, whose frames hold all that was read."""
    bare = type(error).__new__(type(error), *error.args)
    vars(bare).update(vars(error))
    return bare


def _ended(reading: Reading, outcome: Study | InputError) -> Attempt:
    files = {place: _as_read(entry.file, entry.sheet) for place, entry in reading.entries.items()}
    return Attempt(outcome, files, reading.log.doubts, reading.unused)


def _as_read(file: FileSpec, sheet: Sheet) -> FileAsRead:
    return FileAsRead(file, sheet.name, sheet.format, sheet.columns, list(sheet.vectors), corner(sheet))


def finished(recall: Callable[..., Any], read: Study, spec: StudySpec, files: Path) -> Study:
    """The study that the spec makes of what was read. Specs that differ in bands or names share its scores."""
    study: Study = recall(described, recall(derived, read, deriving(spec)), spec, files)
    return study


STEPS = (_read, derived, described)


def summary(study: Study) -> str:
    parts = [
        counted(len(study.algorithms), "algorithm"),
        counted(len(study.partitions), "partition") if len(study.partitions) > 1 else "",
        counted(len(study.subjects), "subject") if study.knows_subjects else "",
        counted(sum(scores.cells.mated + scores.cells.non_mated for scores in study.scores), "score"),
        counted(len(study.covariates.names), "covariate"),
        "a subset" if study.filters else "",
    ]
    return " · ".join(filter(None, parts))
