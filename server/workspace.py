"""The folder in which studies are kept. `Workspace.open` is the only way to one, so access control has one home.

workspace.sqlite
studies/<id>/files/       the files as they were uploaded, and the study.toml that reads them
studies/<id>/draft.toml   the choices that are being edited
studies/<id>/predictor.json   a learned predictor, for a study without ground truth
studies/<id>/cache/       converted matrices and bootstrap replicates, which can be made again
"""

import hashlib
import secrets
import shutil
import sqlite3
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from ..analysis.errors import InputError, counted
from ..analysis.files import replacing
from ..analysis.fusion.spec import FusionSpec
from ..analysis.meta.learned import Predictor
from ..analysis.readers.file import cache_name
from ..analysis.readers.folder import Folder
from ..analysis.readers.loading import derive, read_whole
from ..analysis.readers.spec import SPEC_FILE, StudySpec
from ..analysis.study.covariates import Band
from ..analysis.study.filters import Filter
from ..analysis.study.study import Study
from .database import Database
from .jobs import Jobs, forget_interrupted

UNNAMED = "New study"


class NoSuchStudy(InputError):
    def __init__(self) -> None:
        super().__init__("There is no such study. It may have been deleted.")


@dataclass(frozen=True)
class Entry:
    id: str
    name: str
    summary: str | None  # None until the files have been read as a study
    synthetic: bool
    created: str


@dataclass(frozen=True)
class OpenStudy:
    """A study that its user is allowed to see."""

    entry: Entry
    folder: Path
    jobs: Jobs
    database: Database

    @property
    def files(self) -> Path:
        return self.folder / "files"

    @property
    def cache(self) -> Path:
        return self.folder / "cache"

    @property
    def is_ready(self) -> bool:
        return self.entry.summary is not None

    @property
    def spec(self) -> StudySpec:
        return StudySpec.read(self.files / SPEC_FILE) if self.is_ready else StudySpec()

    @property
    def draft(self) -> StudySpec:
        path = self.folder / "draft.toml"
        return StudySpec.read(path) if path.exists() else self.spec

    def save_draft(self, spec: StudySpec) -> None:
        _write(self.folder / "draft.toml", spec)
        if not self.is_ready:
            self.database.run("UPDATE studies SET name = ? WHERE id = ?", spec.name or UNNAMED, self.entry.id)

    @property
    def reader(self) -> Folder:
        return Folder(self.files, self.cache)

    def load(self, spec: StudySpec | None = None) -> Study:
        spec = spec or self.spec
        return _derive(self.whole(spec), spec.filters, spec.fusions)

    def whole(self, spec: StudySpec | None = None) -> Study:
        """Before any filter or fusion."""
        spec = (spec or self.spec).model_copy(update={"filters": (), "fusions": ()})
        return _read(spec.model_dump_json(), self.files, self.cache, self.revision(spec))

    def revision(self, spec: StudySpec) -> str:
        """Changes whenever the study's numbers could."""
        paths = (self.files / name for name in spec.file_names)
        stamps = [(path.stat().st_size, path.stat().st_mtime_ns) for path in paths if path.exists()]
        return hashlib.sha256(
            repr((self.entry.id, spec.model_dump_json(exclude={"name"}), stamps)).encode()
        ).hexdigest()

    def publish(self, spec: StudySpec) -> None:
        """Make these choices the study. If they cannot be read, nothing changes."""
        self._store(spec)
        (self.folder / "draft.toml").unlink(missing_ok=True)
        for path in self.files.iterdir():
            if path.name not in (SPEC_FILE, *spec.file_names):
                self.remove_file(path.name)

    def set_band(self, band: Band) -> None:
        """In place of any earlier bands of that number."""

        def banded(spec: StudySpec) -> StudySpec:
            return spec.model_copy(update={"bands": (*(old for old in spec.bands if old.column != band.column), band)})

        covariates, name = self.load(banded(self.spec)).covariates, f"{band.column}_band"
        home = covariates.per_sample if name in covariates.per_sample else covariates.per_subject
        if home[name].nunique() < 2:
            raise InputError(
                f"All values lie in one band: they run from {home[band.column].min():g} to {home[band.column].max():g}."
            )
        self._amend(banded)

    def set_filters(self, filters: Sequence[Filter]) -> None:
        self._amend(lambda spec: spec.model_copy(update={"filters": tuple(filters)}))

    def set_fusion(self, fusion: FusionSpec) -> None:
        """In place of any earlier fusion of that name."""
        self._amend(
            lambda spec: spec.model_copy(update={"fusions": (*spec.without_fusion(fusion.algorithm).fusions, fusion)})
        )

    @property
    def predictor(self) -> Predictor | None:
        path = self.folder / "predictor.json"
        return Predictor.read(path) if path.exists() else None

    def set_predictor(self, predictor: Predictor) -> None:
        with replacing(self.folder / "predictor.json") as stream:
            stream.write(predictor.to_json().encode())

    def _amend(self, change: Callable[[StudySpec], StudySpec]) -> None:
        """Change the study, and a draft that is under way. If the result cannot be read, nothing changes."""
        self._store(change(self.spec))
        if (self.folder / "draft.toml").exists():
            self.save_draft(change(self.draft))

    def _store(self, spec: StudySpec) -> None:
        study = self.load(spec)
        _write(self.files / SPEC_FILE, spec)
        listed_as = (study.name, _summary(study), study.synthetic)
        self.database.run(
            "UPDATE studies SET name = ?, summary = ?, synthetic = ? WHERE id = ?", *listed_as, self.entry.id
        )

    def remove_file(self, name: str) -> None:
        self.forget(self.files / name)
        (self.files / name).unlink(missing_ok=True)

    def forget(self, path: Path) -> None:
        """Remove what was unpacked or converted from a file."""
        if path.exists():
            shutil.rmtree(self.cache / cache_name(path), ignore_errors=True)

    @property
    def is_empty(self) -> bool:
        """Nothing has arrived, and nothing is on its way."""
        return not self.is_ready and not any(self.folder.glob("draft.toml")) and not any(self.folder.glob("*/*"))

    def delete(self) -> None:
        self.database.run("DELETE FROM studies WHERE id = ?", self.entry.id)
        _read.cache_clear()
        _derive.cache_clear()
        shutil.rmtree(self.folder, ignore_errors=True)


class Workspace:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.absolute()
        try:
            folder.mkdir(parents=True, exist_ok=True)
            # Scores and covariates are personal data.
            (folder / "studies").mkdir(mode=0o700, exist_ok=True)
            (folder / "workspace.sqlite").touch(mode=0o600)
            self.database = Database(self.folder / "workspace.sqlite")
        except (OSError, sqlite3.Error) as error:
            raise InputError(f"The workspace {folder} cannot be opened: {getattr(error, 'strerror', error)}.") from None
        self._clear_interrupted_work()

    def _clear_interrupted_work(self) -> None:
        forget_interrupted(self.database)
        for incoming in (*self.folder.glob("studies/*/incoming"), *self.folder.glob("studies/*/cache/*/.partial-*")):
            shutil.rmtree(incoming, ignore_errors=True)
        for row in self.database.run("SELECT * FROM studies WHERE summary IS NULL"):
            study = self.open(row["owner"], row["id"])
            if not any(study.files.glob("*")):
                study.delete()

    def studies(self, user: str) -> list[Entry]:
        """The newest first. One whose first upload never arrived is not listed."""
        entries = map(_entry, self.database.run("SELECT * FROM studies WHERE owner = ? ORDER BY created DESC", user))
        return [
            entry for entry in entries if entry.summary or (self.folder / "studies" / entry.id / "draft.toml").exists()
        ]

    def create(self, user: str) -> OpenStudy:
        study_id = secrets.token_hex(6)
        (self.folder / "studies" / study_id / "files").mkdir(parents=True)
        self.database.run("INSERT INTO studies (id, owner, name) VALUES (?, ?, ?)", study_id, user, UNNAMED)
        return self.open(user, study_id)

    def open(self, user: str, study_id: str) -> OpenStudy:
        rows = self.database.run("SELECT * FROM studies WHERE id = ? AND owner = ?", study_id, user)
        if not rows:
            raise NoSuchStudy
        return OpenStudy(
            _entry(rows[0]), self.folder / "studies" / study_id, Jobs(self.database, study_id, user), self.database
        )


def _entry(row: sqlite3.Row) -> Entry:
    return Entry(row["id"], row["name"], row["summary"], bool(row["synthetic"]), row["created"])


@lru_cache(maxsize=8)
def _read(spec: str, files: Path, cache: Path, revision: str) -> Study:
    return read_whole(StudySpec.model_validate_json(spec), Folder(files, cache))


_derive = lru_cache(maxsize=8)(derive)


def _write(path: Path, spec: StudySpec) -> None:
    with replacing(path) as stream:
        stream.write(spec.to_toml().encode())


def _summary(study: Study) -> str:
    parts = [
        counted(len(study.algorithms), "algorithm"),
        counted(len(study.partitions), "partition") if len(study.partitions) > 1 else "",
        counted(len(study.subjects), "subject") if study.knows_subjects else "",
        counted(sum(scores.cells.mated + scores.cells.non_mated for scores in study.scores), "score"),
        counted(len(study.covariates.names), "covariate"),
        "a subset" if study.filters else "",
    ]
    return " · ".join(filter(None, parts))
