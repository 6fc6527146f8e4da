"""One study of the workspace, in the hands of one user. Every change checks that user's right first."""

import hashlib
import json
import shutil
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from threading import RLock
from typing import Any

from ..analysis.errors import InputError
from ..analysis.files import CannotStore, writing
from ..analysis.fusion.settings import FusionSpec
from ..analysis.loading import described
from ..analysis.memory import Outcome
from ..analysis.meta.learned import Predictor
from ..analysis.meta.settings import PredictSettings
from ..analysis.reading.formats.file import cache_name, outer, stem
from ..analysis.reading.formats.folder import Folder
from ..analysis.study.covariates import Band
from ..analysis.study.filters import Filter
from ..analysis.study.study import Study
from ..analysis.study_file import SPEC_FILE, StudySpec
from .cache import CACHE
from .database import Database
from .files import remove, replace_links, replacing
from .jobs import Jobs
from .loading import STEPS, Attempt, attempt, finished, for_reading, summary
from .names import check_inside
from .turns import changing_under

UNNAMED = "New study"
DRAFT_FILE, PREDICTOR_FILE, WAITING = "draft.toml", "predictor.json", "waiting"
RIGHTS = ("read", "edit", "own")

_locks: defaultdict[Path, RLock] = defaultdict(RLock)
_last_edits: dict[Path, tuple[str, str]] = {}  # by which window, and the version that it left


class NotAllowed(InputError):
    pass


@dataclass(frozen=True)
class Entry:
    id: str
    name: str
    summary: str | None  # None until the files have been read as a study
    synthetic: bool
    created: str
    owner: str
    may: str  # the right of the user who asked


@dataclass(frozen=True)
class OpenStudy:
    """A study that its user is allowed to see."""

    entry: Entry
    user: str
    folder: Path
    jobs: Jobs
    database: Database
    ready_made: Path | None  # another folder in which its results may be found

    def may(self, right: str) -> bool:
        return RIGHTS.index(self.entry.may) >= RIGHTS.index(right)

    def require(self, right: str) -> None:
        if not self.may(right):
            raise NotAllowed(f"This study is {self.entry.owner}'s, and you may only {self.entry.may} it.")

    @contextmanager
    def changing(self, right: str = "edit") -> Iterator[None]:
        """Check the right and lock the study, so that two editors lose none of each other's changes."""
        self.require(right)
        with changing_under(_locks[self.folder]):
            if not self.folder.exists():
                raise InputError("The study has just been deleted.")
            yield

    @contextmanager
    def all_or_nothing(self) -> Iterator[None]:
        """Put the draft back as it was if a change of it fails half-way."""
        with self.changing():
            before = self.draft
            try:
                yield
            except Exception:
                if self.draft != before:
                    self.save_draft(before)
                raise

    @property
    def draft_version(self) -> str:
        draft = self.draft
        return f"{self.revision(draft)} {draft.name}"

    @contextmanager
    def editing(self, window: str, seen_version: str) -> Iterator[None]:
        """Change the draft from a form that holds all of it. Refuse if it has changed since the form was drawn."""
        with self.changing():
            if (version := self.draft_version) != seen_version and _last_edits.get(self.folder) != (window, version):
                raise InputError(
                    "The study's files or choices have been changed elsewhere. Reload this page to see them."
                )
            try:
                with self.all_or_nothing():
                    yield
            finally:
                _last_edits[self.folder] = (window, self.draft_version)

    @property
    def shares(self) -> dict[str, str]:
        self.require("own")
        return {
            row["user"]: row["may"]
            for row in self.database.run("SELECT * FROM shares WHERE study = ? ORDER BY user", self.entry.id)
        }

    def share(self, user: str, may: str | None) -> None:
        """Let another user read or edit the study. With None, take that right away."""
        self.require("own")
        if may is None:
            self.database.run("DELETE FROM shares WHERE study = ? AND user = ?", self.entry.id, user)
            self.database.run("DELETE FROM jobs WHERE study = ? AND owner = ?", self.entry.id, user)
        elif may not in RIGHTS[:2] or not self.is_ready:
            raise InputError("A study can be shared for reading or editing, once it has been opened.")
        elif user == self.entry.owner:
            raise InputError("You own this study, so you may already do everything with it.")
        else:
            self.database.run("INSERT OR REPLACE INTO shares VALUES (?, ?, ?)", self.entry.id, user, may)

    def rename(self, name: str) -> None:
        if not name.strip():
            raise InputError("A study needs a name.")
        self._amend(lambda spec: spec.model_copy(update={"name": name.strip()}))

    @property
    def files(self) -> Path:
        return self.folder / "files"

    @property
    def cache(self) -> Path:
        return self.folder / "cache"

    @property
    def is_ready(self) -> bool:
        """Whether its files have been read as a study, which another request may have done since it was opened."""
        return self.entry.summary is not None or bool(
            self.database.run("SELECT 1 FROM studies WHERE id = ? AND summary IS NOT NULL", self.entry.id)
        )

    @property
    def spec(self) -> StudySpec:
        return StudySpec.read(self.files / SPEC_FILE) if self.is_ready else StudySpec()

    @property
    def draft(self) -> StudySpec:
        path = self.folder / DRAFT_FILE
        return StudySpec.read(path) if path.exists() else self.spec

    def save_draft(self, spec: StudySpec) -> None:
        with self.changing():
            check_inside(spec.file_names)
            _write(self.folder / DRAFT_FILE, spec)
        if not self.is_ready:
            first = next((stem(outer(file.file)) for file in spec.scores), None)
            self.database.run("UPDATE studies SET name = ? WHERE id = ?", spec.name or first or UNNAMED, self.entry.id)

    @property
    def reader(self) -> Folder:
        replace_links(self.files, self.cache)
        return Folder(self.files, self.cache)

    def load(self, spec: StudySpec | None = None) -> Study:
        spec = spec or self.spec
        return finished(self.recall, self._as_read(spec), spec, self.files)

    def whole(self) -> Study:
        """The study before any filter or fusion."""
        spec = self.spec.changed(filters=(), fusions=())
        return described(self._as_read(spec), spec, self.files)

    def _as_read(self, spec: StudySpec) -> Study:
        for path in (self.files / name for name in spec.file_names):
            if path.is_symlink() and not path.exists():
                raise InputError(f"{path.name} is no longer in the server's data folder. Put it back, or add it again.")
        return self.attempt(spec).study

    def attempt(self, spec: StudySpec) -> Attempt:
        spec = for_reading(spec)
        return attempt(self.recall, spec, self.reader, self.revision(spec))

    def recall(self, step: Callable[..., Outcome], *arguments: Any) -> Outcome:
        """What a step gives for this study, from the server's cache if it is there."""
        return CACHE.recall(self.entry.id, step, *arguments)

    @property
    def saved_settings(self) -> dict[str, Any]:
        """The settings of the analyses that this user has chosen for this study."""
        rows = self.database.run("SELECT * FROM choices WHERE study = ? AND user = ?", self.entry.id, self.user)
        return {row["name"]: json.loads(row["value"]) for row in rows}

    def save_setting(self, name: str, value: Any) -> None:
        """Keep one of them, or with None forget it. They are the user's own, so a reader may too."""
        place = (self.entry.id, self.user, name)
        if value is None:
            self.database.run("DELETE FROM choices WHERE study = ? AND user = ? AND name = ?", *place)
        else:
            self.database.run("INSERT OR REPLACE INTO choices VALUES (?, ?, ?, ?)", *place, json.dumps(value))

    def revision(self, spec: StudySpec) -> str:
        """A hash of the files and choices, which changes whenever the study's numbers could."""
        paths = (self.files / name for name in spec.file_names)
        stamps = [(path.stat().st_size, path.stat().st_mtime_ns) for path in paths if path.exists()]
        return hashlib.sha256(repr((spec.model_dump_json(exclude={"name", "report"}), stamps)).encode()).hexdigest()

    def publish(self, spec: StudySpec) -> None:
        """Make these choices the study. If they cannot be read, nothing changes."""
        with self.changing():
            self._store(spec)
            self._end_draft(spec)

    def discard(self) -> None:
        """Go back to the study as it was saved."""
        with self.changing():
            if self.is_ready:
                for path in self.waiting:
                    self.forget(path)
                shutil.rmtree(self.folder / WAITING, ignore_errors=True)
                self._end_draft(self.spec)

    def _end_draft(self, kept: StudySpec) -> None:
        (self.folder / DRAFT_FILE).unlink(missing_ok=True)
        for name in set(self.stored_files) - set(kept.file_names):
            self.remove_file(name)

    @property
    def stored_files(self) -> list[str]:
        return sorted(path.name for path in self.files.iterdir() if path.name != SPEC_FILE)

    def missing(self, spec: StudySpec) -> list[str]:
        """The files that it names, and that are not there."""
        return [name for name in spec.file_names if not (self.files / name).exists()]

    @property
    def waiting(self) -> list[Path]:
        """Files that arrived under a name that the draft has, until the user says whether they replace or add."""
        return sorted(self.folder.glob(f"{WAITING}/*/*"))

    @property
    def has_unsaved_changes(self) -> bool:
        return self.is_ready and self.may("edit") and (self.draft != self.spec or bool(self.waiting))

    def set_band(self, band: Band) -> None:
        """Cut a number into bands, in place of any earlier bands of it."""

        def banded(spec: StudySpec) -> StudySpec:
            return spec.model_copy(update={"bands": (*(old for old in spec.bands if old.column != band.column), band)})

        covariates, name = self.load(banded(self.spec)).covariates, f"{band.column}_band"
        home = covariates.per_sample if name in covariates.per_sample else covariates.per_subject
        if home[name].nunique() < 2:
            raise InputError(
                f"All values lie in one band: they run from {home[band.column].min():g} to {home[band.column].max():g}."
            )
        self._amend(banded)

    def add_filter(self, condition: Filter) -> None:
        self._amend(lambda spec: spec.model_copy(update={"filters": tuple(dict.fromkeys((*spec.filters, condition)))}))

    def remove_filter(self, condition: Filter) -> None:
        self._amend(
            lambda spec: spec.model_copy(update={"filters": tuple(kept for kept in spec.filters if kept != condition)})
        )

    def set_fusion(self, fusion: FusionSpec) -> None:
        """Add a fusion, in place of any earlier one of that name."""
        self._amend(
            lambda spec: spec.model_copy(update={"fusions": (*spec.without_fusion(fusion.algorithm).fusions, fusion)})
        )

    @property
    def shared_settings(self) -> dict[str, Any]:
        """The settings of the analyses that all its users start from: its `[report]`, and its predictor."""
        settings, path = dict(self.spec.report or {}), self.folder / PREDICTOR_FILE
        if path.exists():
            settings["predictor"] = Predictor.read(path)
        return settings

    @property
    def predictor(self) -> Predictor | None:
        """The saved predictor that was added to it, or else that of the report that it was made from."""
        predictor: Predictor | None = PredictSettings.of(predictor=self.shared_settings.get("predictor")).predictor
        return predictor

    def set_predictor(self, predictor: Predictor) -> None:
        with self.changing(), replacing(self.folder / PREDICTOR_FILE) as stream:
            stream.write(predictor.to_json().encode())

    def remove_predictor(self) -> None:
        def without(spec: StudySpec) -> StudySpec:
            kept = {key: value for key, value in (spec.report or {}).items() if key not in ("predictor", "force")}
            return spec.changed(report=kept or None)

        with self.changing():
            (self.folder / PREDICTOR_FILE).unlink(missing_ok=True)
            self._amend(without)

    def _amend(self, change: Callable[[StudySpec], StudySpec]) -> None:
        """Change the study, and a draft that is under way. If the result cannot be read, nothing changes."""
        with self.changing():
            self._store(change(self.spec))
            if (self.folder / DRAFT_FILE).exists():
                self.save_draft(change(self.draft))

    def _store(self, spec: StudySpec) -> None:
        study = self.load(spec)
        listed_as = (study.name, summary(study), study.synthetic)  # before any change, since it can be cancelled
        _write(self.files / SPEC_FILE, spec)
        CACHE.forget(self.entry.id, keeping=STEPS)
        self.database.run(
            "UPDATE studies SET name = ?, summary = ?, synthetic = ? WHERE id = ?", *listed_as, self.entry.id
        )

    def remove_file(self, name: str) -> None:
        self.forget(self.files / name)
        remove(self.files / name)

    def forget(self, path: Path) -> None:
        """Remove what was unpacked or converted from a file."""
        if path.exists():
            CACHE.release(path, converted := self.cache / cache_name(path))
            remove(converted)

    @property
    def is_empty(self) -> bool:
        """Whether no file has arrived, and none is on its way."""
        return not self.is_ready and not any(
            any(self.folder.glob(part)) for part in ("*.toml", "files/*", "incoming/*")
        )

    def delete(self) -> None:
        self.require("own")
        with changing_under(_locks[self.folder]):
            erase(self.database, self.folder)


def tombstone(folder: Path) -> Path:
    """What a deleted study's folder is renamed to when a full disk has no room to note that in the database."""
    return folder.with_suffix(".deleted")


def erase(database: Database, folder: Path) -> None:
    """Remove a study, on a full disk too. Its row goes last, so that a sweep can finish what is left."""
    try:
        with database.transaction() as connection:
            connection.execute("UPDATE studies SET deleted = 1 WHERE id = ?", (folder.name,))
            connection.execute("DELETE FROM jobs WHERE study = ?", (folder.name,))
    except CannotStore:
        with writing("The deletion"):
            if folder.exists() and not tombstone(folder).exists():
                folder.rename(tombstone(folder))
    CACHE.forget(folder.name)
    for part in (folder, *tombstone(folder).glob("*")):
        remove(part)
    if not folder.exists():
        with suppress(CannotStore):
            database.run("DELETE FROM studies WHERE id = ?", folder.name)
            remove(tombstone(folder))


def _write(path: Path, spec: StudySpec) -> None:
    with replacing(path) as stream:
        stream.write(spec.to_toml().encode())
