"""The workspace's index of studies, jobs and accounts."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from ..analysis.errors import InputError
from ..analysis.files import CannotStore

DATABASE_FILE = "workspace.sqlite"
# Each brings a workspace from the format of its place in this list to the next. Released steps never change.
MIGRATIONS = (
    """
    CREATE TABLE studies (
        id TEXT PRIMARY KEY,
        owner TEXT NOT NULL,
        name TEXT NOT NULL,
        summary TEXT, -- null until the files have been read as a study
        synthetic INTEGER NOT NULL DEFAULT 0,
        created TEXT NOT NULL DEFAULT (strftime('%Y-%m-%d %H:%M:%f'))
    );
    """,
    """
    ALTER TABLE studies ADD COLUMN deleted INTEGER NOT NULL DEFAULT 0; -- its folder is still to be removed
    UPDATE studies SET owner = '(local)' WHERE owner = 'local';
    DROP TABLE IF EXISTS jobs;
    CREATE TABLE jobs (
        id TEXT NOT NULL,
        study TEXT NOT NULL REFERENCES studies ON DELETE CASCADE,
        owner TEXT NOT NULL,
        kind TEXT NOT NULL,
        run TEXT NOT NULL, -- tells a restarted job from the thread that ran it before
        state TEXT NOT NULL,
        since REAL NOT NULL, -- when it joined the queue, and then when it started
        progress REAL NOT NULL DEFAULT 0,
        message TEXT NOT NULL DEFAULT '',
        PRIMARY KEY (study, id)
    );
    CREATE TABLE users (name TEXT PRIMARY KEY COLLATE NOCASE, password TEXT NOT NULL);
    CREATE TABLE sessions (
        token_hash TEXT PRIMARY KEY,
        user TEXT NOT NULL REFERENCES users ON DELETE CASCADE,
        expires REAL NOT NULL
    );
    CREATE TABLE shares (
        study TEXT NOT NULL REFERENCES studies ON DELETE CASCADE,
        user TEXT NOT NULL REFERENCES users ON DELETE CASCADE,
        may TEXT NOT NULL CHECK (may IN ('read', 'edit')),
        PRIMARY KEY (study, user)
    );
    CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
    """,
    """
    CREATE TABLE choices ( -- each user's settings of the analyses of a study
        study TEXT NOT NULL REFERENCES studies ON DELETE CASCADE,
        user TEXT NOT NULL,
        name TEXT NOT NULL,
        value TEXT NOT NULL, -- as JSON
        PRIMARY KEY (study, user, name)
    );
    """,
    """
    ALTER TABLE jobs ADD COLUMN address TEXT NOT NULL DEFAULT ''; -- of the page that asked for it, within its study
    DELETE FROM shares WHERE user = (SELECT owner FROM studies WHERE id = study);
    """,
)
FORMAT_VERSION = len(MIGRATIONS)


def format_of(connection: sqlite3.Connection, folder: Path) -> int:
    """The format of a workspace, which must be one that this release knows."""
    version: int = connection.execute("PRAGMA user_version").fetchone()[0]
    if version > FORMAT_VERSION:
        raise InputError(f"The workspace {folder} was written by a newer scorelens. Upgrade, or choose another.")
    return version


class Database:
    def __init__(self, path: Path) -> None:
        self.path = path
        with closing(sqlite3.connect(path, timeout=30)) as connection:
            if (version := format_of(connection, path.parent)) == FORMAT_VERSION:
                return
            steps = "".join(MIGRATIONS[version:])
            try:
                connection.executescript(f"BEGIN IMMEDIATE; {steps} PRAGMA user_version = {FORMAT_VERSION}; COMMIT;")
            except sqlite3.OperationalError:
                connection.rollback()
                if format_of(connection, path.parent) < FORMAT_VERSION:  # or another process has just migrated it
                    raise

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """Open a connection for one transaction, since a connection belongs to one thread."""
        try:
            with closing(sqlite3.connect(self.path, timeout=30)) as connection, connection:
                connection.row_factory = sqlite3.Row
                connection.execute("PRAGMA foreign_keys = ON")
                connection.execute("PRAGMA secure_delete = ON")
                yield connection
        except sqlite3.OperationalError as error:
            raise CannotStore(
                f"The workspace cannot be used: {error}. If its disk is full, make room and try again."
            ) from None

    def run(self, statement: str, *values: object) -> list[sqlite3.Row]:
        with self.transaction() as connection:
            return connection.execute(statement, values).fetchall()

    def setting(self, name: str) -> str | None:
        return next((str(row["value"]) for row in self.run("SELECT value FROM settings WHERE name = ?", name)), None)
