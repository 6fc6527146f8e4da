"""The folder in which studies are kept. `Workspace.open` is the only way to one, so access control has one home."""

import secrets
import sqlite3
import time
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path

import platformdirs

from ..analysis.errors import InputError
from ..analysis.files import CannotStore, writing
from ..analysis.lazy import cached_property
from ..analysis.parallel import Cluster
from .accounts import DEMO_USER, Accounts
from .database import DATABASE_FILE, Database
from .erasing import erase, tombstone
from .files import remove
from .jobs import Jobs, fail_interrupted
from .open_study import UNNAMED, OpenStudy
from .stored_study import DRAFT_FILE, Entry
from .tokens import Token

ABANDONED_SECONDS = 3600
VISIBLE = """
    SELECT studies.*, CASE WHEN owner = :user THEN 'own' ELSE may END AS may
    FROM studies LEFT JOIN shares ON study = id AND user = :user
    WHERE NOT deleted AND (owner = :user OR may IS NOT NULL)
"""


def default_folder() -> Path:
    return platformdirs.user_data_path("scorelens", appauthor=False)


def is_workspace(folder: Path) -> bool:
    try:
        return (folder / DATABASE_FILE).is_file()
    except OSError as error:
        raise InputError(f"The workspace {folder} cannot be opened: {error.strerror}.") from None


def perhaps_meant(folder: Path) -> str:
    """A question that names a workspace in, above or beside this folder, or nothing if there is none."""
    folder = folder.absolute()
    with suppress(OSError):
        names = [path.name for path in folder.parent.iterdir()]
        beside = [folder.parent / name for name in get_close_matches(folder.name, names)]
        for near in (*folder.glob("*"), folder.parent, *beside):
            if (near / DATABASE_FILE).is_file():
                return f" Did you mean {near}?"
    return ""


class NoSuchStudy(InputError):
    def __init__(self) -> None:
        super().__init__("There is no such study. It may have been deleted, or not be shared with you.")


class Workspace:
    def __init__(self, folder: Path, data_folder: Path | None = None, cluster: Cluster | None = None) -> None:
        self.folder, self.data_folder, self.cluster = folder.absolute(), data_folder, cluster
        try:
            # Scores and covariates are personal data.
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            (folder / "studies").mkdir(mode=0o700, exist_ok=True)
            (folder / DATABASE_FILE).touch(mode=0o600)
            self.database = Database(self.folder / DATABASE_FILE)
        except (OSError, sqlite3.Error) as error:
            raise InputError(f"The workspace {folder} cannot be opened: {getattr(error, 'strerror', error)}.") from None
        self.accounts = Accounts(self.database)

    @cached_property
    def token(self) -> Token:
        return Token(self.folder)

    def recover(self) -> bool:
        """Clear away what a server that was stopped left half done. No other server may be running.

        Returns False if a full disk had no room to mark its jobs as interrupted. The server must start all the same.
        """
        for depth in ("", "*/", "cache/*/"):
            for path in list(self.folder.glob(f"studies/*/{depth}.partial-*")):
                remove(path)
        self.sweep(idle_seconds=0)
        return self.mark_interrupted()

    def mark_interrupted(self) -> bool:
        """Mark the jobs that are listed as under way, and say whether there was room to."""
        with suppress(CannotStore):
            fail_interrupted(self.database)
            return True
        return False

    def sweep(self, idle_seconds: float = ABANDONED_SECONDS) -> None:
        """Remove uploads that nobody goes on with, and the studies that they were to start."""

        def is_idle(folder: Path) -> bool:
            if not idle_seconds or not folder.exists():
                return True
            return time.time() - max(path.lstat().st_mtime for path in (folder, *folder.rglob("*"))) > idle_seconds

        for upload in filter(is_idle, list(self.folder.glob("studies/*/incoming/*"))):
            remove(upload)
        for row in self.database.run("SELECT * FROM studies"):
            folder = self._folder(row["id"])
            is_abandoned = row["summary"] is None and not (folder / DRAFT_FILE).exists() and is_idle(folder)
            if row["deleted"] or tombstone(folder).exists() or is_abandoned:
                erase(self.database, folder)

    def studies(self, user: str) -> list[Entry]:
        """The studies that a user may see, the newest first, without any whose first upload never arrived."""
        entries = self._entries(user, "ORDER BY created DESC")
        return [entry for entry in entries if entry.summary or (self._folder(entry.id) / DRAFT_FILE).exists()]

    def create(self, user: str) -> OpenStudy:
        study_id = secrets.token_hex(6)
        self.database.run("INSERT INTO studies (id, owner, name) VALUES (?, ?, ?)", study_id, user, UNNAMED)
        with writing("A new study"):
            (self._folder(study_id) / "files").mkdir(parents=True)
        return self.open(user, study_id)

    def open(self, user: str, study_id: str) -> OpenStudy:
        entries = self._entries(user, "AND id = :id", id=study_id)
        if not entries:
            raise NoSuchStudy
        # A copy of the demo finds the results that were computed for it ahead of time.
        demos = self._entries(DEMO_USER, "") if entries[0].synthetic else []
        ready_made = self._folder(demos[0].id) / "cache" if demos else None
        jobs = Jobs(self.database, study_id, user, self.cluster)
        return OpenStudy(entries[0], self._folder(study_id), self.database, user, jobs, ready_made)

    def _entries(self, user: str, clause: str, **values: str) -> list[Entry]:
        with self.database.transaction() as connection:
            rows = connection.execute(f"{VISIBLE} {clause}", {"user": user, **values}).fetchall()
        return [Entry.of(row) for row in rows if not tombstone(self._folder(row["id"])).exists()]

    def _folder(self, study_id: str) -> Path:
        return self.folder / "studies" / study_id
