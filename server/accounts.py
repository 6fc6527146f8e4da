"""Accounts and their sessions."""

import hashlib
import hmac
import re
import secrets
import sqlite3
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache

from werkzeug.security import check_password_hash, generate_password_hash

from ..analysis.errors import InputError
from ..analysis.files import CannotStore
from .database import Database
from .guesses import Guesses, network_of
from .tokens import is_same

# No account can have these names, since brackets and colons are not allowed in one.
LOCAL_USER, DEMO_USER = "(local)", "(demo)"
REMOVED = "removed:"
MIN_PASSWORD, MAX_PASSWORD = 8, 1_000
SESSION_SECONDS = 14 * 24 * 3600


@dataclass(frozen=True)
class Accounts:
    database: Database
    _guesses: Guesses = field(default_factory=Guesses)
    # What a full disk had no room for, by the session's hash. It holds until the server stops.
    _unstored: dict[str, tuple[str, float]] = field(default_factory=dict)  # the password's hash, and when it expires
    _ended: set[str] = field(default_factory=set)

    @property
    def names(self) -> list[str]:
        return [row["name"] for row in self.database.run("SELECT name FROM users ORDER BY name")]

    @property
    def require_login(self) -> bool:
        """Whether a login is needed. Removing the last account does not end that, or it would open the server."""
        return self.database.setting("login") is not None

    def find(self, name: str) -> str:
        rows = self.database.run("SELECT name FROM users WHERE name = ?", name.strip())
        if not rows:
            raise InputError(f"There is no account '{name}'.")
        return str(rows[0]["name"])

    def add(self, name: str, password: str) -> int:
        """Add an account, and return how many studies it took over. The first gets those made without a login."""
        check_name(name)
        hashed = _hashed(password)
        try:
            with self.database.transaction() as connection:
                connection.execute("INSERT INTO users VALUES (?, ?)", (name, hashed))
                connection.execute("INSERT OR IGNORE INTO settings VALUES ('login', 'required')")
                connection.execute("UPDATE choices SET user = ? WHERE user = ?", (name, LOCAL_USER))
                return connection.execute("UPDATE studies SET owner = ? WHERE owner = ?", (name, LOCAL_USER)).rowcount
        except sqlite3.IntegrityError:
            raise InputError(f"There is already an account '{name}'.") from None

    def set_password(self, name: str, password: str) -> None:
        name, hashed = self.find(name), _hashed(password)
        with self.database.transaction() as connection:
            connection.execute("UPDATE users SET password = ? WHERE name = ?", (hashed, name))
            connection.execute("DELETE FROM sessions WHERE user = ?", (name,))

    def remove(self, name: str, heir: str | None) -> tuple[int, str]:
        """Remove an account, and return the number of its studies and their new owner.

        Without an heir the owner is a name that no account can have, so no new account of the old name gets them.
        That name can be given here again to hand them on.
        """
        if not (name.startswith(REMOVED) and self.database.run("SELECT 1 FROM studies WHERE owner = ?", name)):
            name = self.find(name)
        owner = self.find(heir) if heir else REMOVED + name.removeprefix(REMOVED)
        if owner == name:
            raise InputError("Name another account to take over the studies.")
        with self.database.transaction() as connection:
            connection.execute("DELETE FROM users WHERE name = ?", (name,))
            connection.execute("DELETE FROM jobs WHERE owner = ?", (name,))
            connection.execute("DELETE FROM choices WHERE user = ?", (name,))
            count = connection.execute("UPDATE studies SET owner = ? WHERE owner = ?", (owner, name)).rowcount
            connection.execute("DELETE FROM shares WHERE user = (SELECT owner FROM studies WHERE id = study)")
        return count, owner

    def log_in(self, name: str, password: str, address: str, marks: Sequence[str] = ()) -> str:
        """Check the password, and return a new session's token. `marks` are those that the browser has been given."""
        rows = self.database.run("SELECT * FROM users WHERE name = ?", name.strip())
        # An unknown name is counted alike, and takes as long as a wrong password.
        hashed = rows[0]["password"] if rows else _decoy()
        # By the hash, so that a new password starts the count anew. Names are compared as the table does it.
        target = hashed if rows else name.strip()[:100].encode(errors="replace").lower().hex()
        is_known = any(is_same(mark, _mark(hashed)) for mark in marks)
        source = _mark(hashed) if is_known else network_of(address)
        self._guesses.count(target, source, is_known)
        if not check_password_hash(hashed, password[:MAX_PASSWORD]) or not rows:
            raise InputError("The name or the password is wrong.")
        self._guesses.forgive(target, source)
        token, expires = secrets.token_urlsafe(32), time.time() + SESSION_SECONDS
        try:
            with self.database.transaction() as connection:
                connection.execute("DELETE FROM sessions WHERE expires < ?", (time.time(),))
                connection.execute("INSERT INTO sessions VALUES (?, ?, ?)", (_digest(token), rows[0]["name"], expires))
        except CannotStore:
            self._unstored[_digest(token)] = (hashed, expires)
        return token

    def mark_for(self, name: str) -> str:
        """What a browser keeps to show that it has logged in with this account's present password."""
        return _mark(self.database.run("SELECT password FROM users WHERE name = ?", name.strip())[0]["password"])

    def log_out(self, token: str) -> None:
        self._unstored.pop(_digest(token), None)
        try:
            self.database.run("DELETE FROM sessions WHERE token_hash = ?", _digest(token))
        except CannotStore:
            self._ended.add(_digest(token))

    def user_of(self, token: str) -> str | None:
        if (digest := _digest(token)) in self._ended:
            return None
        if unstored := self._unstored.get(digest):
            rows = self.database.run("SELECT name FROM users WHERE password = ? AND ? > ?", *unstored, time.time())
        else:
            rows = self.database.run(
                "SELECT user FROM sessions WHERE token_hash = ? AND expires > ?", digest, time.time()
            )
        return str(rows[0][0]) if rows else None


def check_name(name: str) -> None:
    if not re.fullmatch(r"\w[\w.@-]{0,63}", name):
        raise InputError("An account's name has up to 64 letters, digits, dots, dashes and @.")


def check_password(password: str) -> None:
    if not MIN_PASSWORD <= len(password) <= MAX_PASSWORD:
        raise InputError(f"A password has {MIN_PASSWORD} to {MAX_PASSWORD:,} characters.")


def _hashed(password: str) -> str:
    check_password(password)
    return generate_password_hash(password)


@cache
def _decoy() -> str:
    return generate_password_hash(secrets.token_hex())


def _mark(hashed_password: str) -> str:
    return hmac.new(hashed_password.encode(), b"known browser", "sha256").hexdigest()[:32]


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
