"""The workspace's index of studies and jobs."""

import sqlite3
from contextlib import closing
from pathlib import Path

from ..analysis.errors import InputError

FORMAT_VERSION = 1
SCHEMA = f"""
BEGIN;
CREATE TABLE studies (
    id TEXT PRIMARY KEY,
    owner TEXT NOT NULL,
    name TEXT NOT NULL,
    summary TEXT, -- null until the files have been read as a study
    synthetic INTEGER NOT NULL DEFAULT 0,
    created TEXT NOT NULL DEFAULT (strftime('%Y-%m-%d %H:%M:%f'))
);
CREATE TABLE jobs (
    id TEXT PRIMARY KEY,
    study TEXT NOT NULL REFERENCES studies ON DELETE CASCADE,
    owner TEXT NOT NULL,
    kind TEXT NOT NULL,
    run TEXT NOT NULL, -- tells a restarted job from the thread that ran it before
    state TEXT NOT NULL,
    progress REAL NOT NULL DEFAULT 0,
    message TEXT NOT NULL DEFAULT ''
);
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""


class Database:
    def __init__(self, path: Path) -> None:
        self.path = path
        with closing(sqlite3.connect(path)) as connection:
            (version,) = connection.execute("PRAGMA user_version").fetchone()
            if version > FORMAT_VERSION:
                raise InputError(
                    f"The workspace {path.parent} was written by a newer scorelens. Upgrade, or choose another."
                )
            if not version:
                connection.executescript(SCHEMA)

    def run(self, statement: str, *values: object) -> list[sqlite3.Row]:
        """One statement in one transaction. A connection belongs to one thread, so each call has its own."""
        with closing(sqlite3.connect(self.path, timeout=30)) as connection, connection:
            connection.row_factory = sqlite3.Row
            connection.execute("PRAGMA foreign_keys = ON")
            return connection.execute(statement, values).fetchall()
