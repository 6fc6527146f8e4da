"""Removing a study from the workspace."""

from contextlib import suppress
from pathlib import Path

from ..analysis.files import CannotStore, writing
from .cache import CACHE
from .database import Database
from .files import remove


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
