"""Copying a workspace while its server runs. A backup is itself a workspace, so restoring is the same copy."""

import os
import shutil
import sqlite3
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path

from ..analysis.errors import InputError
from ..analysis.files import writing
from .database import DATABASE_FILE, format_of
from .erasing import tombstone
from .tokens import TOKEN_FILE

LEFT_OUT = ("cache", "incoming")  # what can be made again, and unfinished uploads
MOST_ROUNDS = 1_000

Stamps = dict[Path, tuple[int, int, int]]  # a file's inode, size and time, by its place in the study's folder


@dataclass
class Copied:
    """What a copy holds, and what it lacks."""

    studies: int = 0
    size: int = 0
    missing: list[str] = field(default_factory=list)  # a sentence for each link whose file is gone


def copy_workspace(source: Path, target: Path) -> Copied:
    """Copy the accounts and studies into a new or empty folder. The source is only read, and keeps its format."""
    if target.resolve().is_relative_to(source.resolve()):
        raise InputError(f"{target} lies inside {source}. Choose a folder elsewhere.")
    try:
        with writing(f"The copy in {target}"):
            if target.exists() and (not target.is_dir() or any(target.iterdir())):
                raise InputError(f"{target} is already there, and nothing is overwritten. Name a new or empty folder.")
            return _copy_or_remove(source, target)
    except sqlite3.Error as error:
        raise InputError(f"{source / DATABASE_FILE} cannot be copied to {target}: {error}.") from None


def _copy_or_remove(source: Path, target: Path) -> Copied:
    was_there, index = target.exists(), target / f".partial-{DATABASE_FILE}"
    target.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        (target / "studies").mkdir(mode=0o700)
        index.touch(mode=0o600)
        with (
            closing(sqlite3.connect(source / DATABASE_FILE, timeout=30)) as live,
            closing(sqlite3.connect(index)) as snapshot,
        ):
            format_of(live, source)
            live.backup(snapshot)
            copied = _copy_studies(live, snapshot, source / "studies", target / "studies")
        if (source / TOKEN_FILE).exists():
            _copy_file(source / TOKEN_FILE, target / TOKEN_FILE)
        index.replace(target / DATABASE_FILE)  # last, so that half a copy is never taken for a workspace
    except BaseException:
        shutil.rmtree(target / "studies", ignore_errors=True)
        for path in (index, target / TOKEN_FILE):
            path.unlink(missing_ok=True)
        if not was_there:
            target.rmdir()
        raise
    return copied


def _copy_studies(live: sqlite3.Connection, snapshot: sqlite3.Connection, source: Path, target: Path) -> Copied:
    copied = Copied()
    # A session that has been ended since the backup must not come back with it.
    snapshot.executescript("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON; DELETE FROM sessions;")
    for (study,) in snapshot.execute("SELECT id FROM studies").fetchall():
        listed_as, stamps = _copy_study(live, source / study, target / study)
        if listed_as is None:
            snapshot.execute("DELETE FROM studies WHERE id = ?", (study,))
            shutil.rmtree(target / study)
            continue
        name, summary, _ = listed_as
        snapshot.execute("UPDATE studies SET name = ?, summary = ?, synthetic = ? WHERE id = ?", (*listed_as, study))
        copied.studies += 1
        copied.size += sum(size for _, size, _ in stamps.values())
        if summary and not stamps:
            copied.missing.append(f"The study '{name}' has no files in {source / study}.")
        for link in (source / study).glob("files/*"):
            if link.is_symlink() and not link.exists():
                copied.missing.append(f"The study '{name}' lacks {link.name}, since {link.readlink()} is gone.")
    snapshot.commit()
    return copied


def _copy_study(live: sqlite3.Connection, source: Path, target: Path) -> tuple[tuple[str, str, int] | None, Stamps]:
    """Copy what has changed until nothing has, so that the files and the study's row are those of one moment.

    Returns the row, or None if the study has been deleted, and the files.
    """
    (target / "files").mkdir(parents=True)
    done: Stamps = {}
    for _ in range(MOST_ROUNDS):
        rows = live.execute(
            "SELECT name, summary, synthetic FROM studies WHERE id = ? AND NOT deleted", (source.name,)
        ).fetchall()
        if not rows or tombstone(source).exists():
            return None, {}
        if (stamps := _stamps(source)) == done:
            return rows[0], stamps
        for place in done.keys() - stamps.keys():
            (target / place).unlink(missing_ok=True)
        for place in (place for place, stamp in stamps.items() if done.get(place) != stamp):
            with suppress(FileNotFoundError):  # the next round sees that it is gone
                _copy_file(source / place, target / place)
        done = stamps
    raise InputError(f"The study '{rows[0][0]}' changes faster than it can be copied. Try again.")


def _stamps(folder: Path) -> Stamps:
    """The study's files. A link counts as the file that it leads to."""
    stamps = {}
    for holder, folders, names in os.walk(folder, onerror=_raise_unless_gone):
        folders[:] = [name for name in folders if name not in LEFT_OUT and not name.startswith(".")]
        for path in (Path(holder, name) for name in names if not name.startswith(".partial-")):
            with suppress(FileNotFoundError):
                status = path.stat()
                stamps[path.relative_to(folder)] = (status.st_ino, status.st_size, status.st_mtime_ns)
    return stamps


def _raise_unless_gone(error: OSError) -> None:
    """A folder that cannot be listed must not pass for an empty one."""
    if not isinstance(error, FileNotFoundError):
        raise InputError(f"{error.filename} cannot be read: {error.strerror}.")


def _copy_file(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    target.touch(mode=0o600)
    with source.open("rb") as original, target.open("wb") as copy:
        shutil.copyfileobj(original, copy, 2**22)
        copy.flush()
        os.fsync(copy.fileno())
