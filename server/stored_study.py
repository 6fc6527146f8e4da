"""What the workspace holds of one study, and reading it. All changes to it go through `OpenStudy`."""

import hashlib
import sqlite3
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..analysis.errors import InputError
from ..analysis.loading import described
from ..analysis.memory import Outcome
from ..analysis.meta.learned import Predictor
from ..analysis.meta.settings import PredictSettings
from ..analysis.reading.formats.folder import Folder
from ..analysis.study.study import Study
from ..analysis.study_file import SPEC_FILE, StudySpec
from .cache import CACHE
from .database import Database
from .files import replace_links
from .loading import Attempt, attempt, finished, for_reading

DRAFT_FILE, PREDICTOR_FILE, WAITING = "draft.toml", "predictor.json", "waiting"


@dataclass(frozen=True)
class Entry:
    id: str
    name: str
    summary: str | None  # None until the files have been read as a study
    synthetic: bool
    created: str
    owner: str
    may: str  # the right of the user who asked

    @classmethod
    def of(cls, row: sqlite3.Row) -> "Entry":
        is_synthetic = bool(row["synthetic"])
        return cls(row["id"], row["name"], row["summary"], is_synthetic, row["created"], row["owner"], row["may"])


@dataclass(frozen=True)
class StoredStudy:
    entry: Entry
    folder: Path
    database: Database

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

    @property
    def draft_version(self) -> str:
        draft = self.draft
        return f"{self.revision(draft)} {draft.name}"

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
    def is_empty(self) -> bool:
        """Whether no file has arrived, and none is on its way."""
        has_files = any(any(self.folder.glob(part)) for part in ("*.toml", "files/*", "incoming/*"))
        return not self.is_ready and not has_files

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

    def revision(self, spec: StudySpec) -> str:
        """A hash of the files and choices, which changes whenever the study's numbers could."""
        paths = (self.files / name for name in spec.file_names)
        stamps = [(path.stat().st_size, path.stat().st_mtime_ns) for path in paths if path.exists()]
        return hashlib.sha256(repr((spec.model_dump_json(exclude={"name", "report"}), stamps)).encode()).hexdigest()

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
