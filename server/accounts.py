"""Accounts, their sessions, and the slowing of guesses."""

import hashlib
import re
import secrets
import sqlite3
import time
from dataclasses import dataclass, field
from functools import cache
from threading import Lock

from werkzeug.security import check_password_hash, generate_password_hash

from ..analysis.errors import InputError
from .database import Database

# No account can have these names, since brackets and colons are not allowed in one.
LOCAL_USER, DEMO_USER = "(local)", "(demo)"
REMOVED = "removed:"
MIN_PASSWORD, MAX_PASSWORD = 8, 1_000
SESSION_SECONDS = 14 * 24 * 3600
FREE_GUESSES = {"name": 5, "address": 20}
LONGEST_WAIT, FORGOTTEN_AFTER = 300, 3600


class TooManyGuesses(InputError):
    def __init__(self, seconds: float) -> None:
        super().__init__(f"There have been too many wrong passwords. Try again in {seconds + 1:.0f} seconds.")


@dataclass(frozen=True)
class Accounts:
    database: Database
    _guesses: dict[tuple[str, str], tuple[int, float]] = field(default_factory=dict)  # how many, and when the last was
    _lock: Lock = field(default_factory=Lock)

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
        if not re.fullmatch(r"\w[\w.@-]{0,63}", name):
            raise InputError("An account's name has up to 64 letters, digits, dots, dashes and @.")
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
        name = name if name.startswith(REMOVED) else self.find(name)
        owner = self.find(heir) if heir else REMOVED + name.removeprefix(REMOVED)
        if owner == name:
            raise InputError("Name another account to take over the studies.")
        with self.database.transaction() as connection:
            connection.execute("DELETE FROM users WHERE name = ?", (name,))
            connection.execute("DELETE FROM jobs WHERE owner = ?", (name,))
            connection.execute("DELETE FROM choices WHERE user = ?", (name,))
            return connection.execute("UPDATE studies SET owner = ? WHERE owner = ?", (owner, name)).rowcount, owner

    def log_in(self, name: str, password: str, address: str) -> str:
        """Check the password, and return a new session's token."""
        keys = [("name", name.strip().casefold()[:100]), ("address", address)]
        self._count_guess(keys)
        rows = self.database.run("SELECT * FROM users WHERE name = ?", name.strip())
        # An unknown name takes as long as a wrong password.
        if not check_password_hash(rows[0]["password"] if rows else _decoy(), password[:MAX_PASSWORD]) or not rows:
            raise InputError("The name or the password is wrong.")
        with self._lock:
            self._guesses.pop(keys[0], None)
            count, last = self._guesses.get(keys[1], (1, 0))
            self._guesses[keys[1]] = (count - 1, last)
        token = secrets.token_urlsafe(32)
        with self.database.transaction() as connection:
            connection.execute("DELETE FROM sessions WHERE expires < ?", (time.time(),))
            connection.execute(
                "INSERT INTO sessions VALUES (?, ?, ?)",
                (_digest(token), rows[0]["name"], time.time() + SESSION_SECONDS),
            )
        return token

    def log_out(self, token: str) -> None:
        self.database.run("DELETE FROM sessions WHERE token_hash = ?", _digest(token))

    def user_of(self, token: str) -> str | None:
        rows = self.database.run(
            "SELECT user FROM sessions WHERE token_hash = ? AND expires > ?", _digest(token), time.time()
        )
        return str(rows[0]["user"]) if rows else None

    def _count_guess(self, keys: list[tuple[str, str]]) -> None:
        """Count a guess, or refuse one that comes too soon. Each doubles the wait.

        It is counted before the password is checked, so that guesses sent together count too.
        """
        now = time.monotonic()
        with self._lock:
            for key in [key for key, (_, last) in self._guesses.items() if now - last > FORGOTTEN_AFTER]:
                del self._guesses[key]
            counts = {key: self._guesses.get(key, (0, now)) for key in keys}
            for (kind, _), (count, last) in counts.items():
                beyond = count - FREE_GUESSES[kind]
                if beyond >= 0 and (wait := last + min(2 ** min(beyond + 1, 20), LONGEST_WAIT) - now) > 0:
                    raise TooManyGuesses(wait)
            self._guesses.update({key: (count + 1, now) for key, (count, _) in counts.items()})


def _hashed(password: str) -> str:
    if not MIN_PASSWORD <= len(password) <= MAX_PASSWORD:
        raise InputError(f"A password has {MIN_PASSWORD} to {MAX_PASSWORD:,} characters.")
    return generate_password_hash(password)


@cache
def _decoy() -> str:
    return generate_password_hash(secrets.token_hex())


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
