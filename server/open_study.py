"""One study of the workspace, in the hands of one user. Every change checks that user's right first."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from threading import RLock
from typing import Any

from ..analysis.errors import InputError
from ..analysis.fusion.settings import FusionSpec
from ..analysis.meta.learned import Predictor
from ..analysis.reading.formats.file import cache_name, outer, stem
from ..analysis.study.covariates import Band
from ..analysis.study.filters import Filter
from ..analysis.study_file import SPEC_FILE, StudySpec
from .cache import CACHE
from .erasing import erase
from .files import remove, replacing
from .jobs import Jobs
from .loading import STEPS, summary
from .names import check_inside
from .stored_study import DRAFT_FILE, PREDICTOR_FILE, WAITING, StoredStudy
from .turns import changing_under

UNNAMED = "New study"
RIGHTS = ("read", "edit", "own")

_locks: defaultdict[Path, RLock] = defaultdict(RLock)
_last_edits: dict[Path, tuple[str, str]] = {}  # by which window, and the version that it left


class NotAllowed(InputError):
    pass


@dataclass(frozen=True)
class OpenStudy(StoredStudy):
    """A study that its user is allowed to see."""

    user: str
    jobs: Jobs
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
        rows = self.database.run("SELECT * FROM shares WHERE study = ? ORDER BY user", self.entry.id)
        return {row["user"]: row["may"] for row in rows}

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
        self._amend(lambda spec: spec.changed(name=name.strip()))

    def save_draft(self, spec: StudySpec) -> None:
        with self.changing():
            check_inside(spec.file_names)
            _write(self.folder / DRAFT_FILE, spec)
        if not self.is_ready:
            first = next((stem(outer(file.file)) for file in spec.scores), None)
            self.database.run("UPDATE studies SET name = ? WHERE id = ?", spec.name or first or UNNAMED, self.entry.id)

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
                remove(self.folder / WAITING)
                self._end_draft(self.spec)

    def _end_draft(self, kept: StudySpec) -> None:
        (self.folder / DRAFT_FILE).unlink(missing_ok=True)
        for name in set(self.stored_files) - set(kept.file_names):
            self.remove_file(name)

    @property
    def has_unsaved_changes(self) -> bool:
        return self.is_ready and self.may("edit") and (self.draft != self.spec or bool(self.waiting))

    def set_band(self, band: Band) -> None:
        """Cut a number into bands, in place of any earlier bands of it."""

        def banded(spec: StudySpec) -> StudySpec:
            return spec.changed(bands=(*(old for old in spec.bands if old.column != band.column), band))

        covariates, name = self.load(banded(self.spec)).covariates, f"{band.column}_band"
        home = covariates.per_sample if name in covariates.per_sample else covariates.per_subject
        if home[name].nunique() < 2:
            raise InputError(
                f"All values lie in one band: they run from {home[band.column].min():g} to {home[band.column].max():g}."
            )
        self._amend(banded)

    def add_filter(self, condition: Filter) -> None:
        self._amend(lambda spec: spec.changed(filters=tuple(dict.fromkeys((*spec.filters, condition)))))

    def remove_filter(self, condition: Filter) -> None:
        self._amend(lambda spec: spec.changed(filters=tuple(kept for kept in spec.filters if kept != condition)))

    def set_fusion(self, fusion: FusionSpec) -> None:
        """Add a fusion, in place of any earlier one of that name."""
        self._amend(lambda spec: spec.changed(fusions=(*spec.without_fusion(fusion.algorithm).fusions, fusion)))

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

    def delete(self) -> None:
        self.require("own")
        with changing_under(_locks[self.folder]):
            erase(self.database, self.folder)


def _write(path: Path, spec: StudySpec) -> None:
    with replacing(path) as stream:
        stream.write(spec.to_toml().encode())
