"""The token that admits the owner of a workspace without accounts, and keeps the machine's other users out."""

import hashlib
import logging
import os
import secrets
import time
from contextlib import suppress
from pathlib import Path

from ..analysis.errors import InputError
from ..analysis.files import CannotStore
from .files import replacing

TOKEN_FILE, TOKEN_VARIABLE = "token", "SCORELENS_TOKEN"
TICKET_SECONDS = 300
SOCKET_TABLES = (Path("/proc/net/tcp"), Path("/proc/net/tcp6"))


class Token:
    """The lasting secret, and the tickets that stand in for it where others could read it."""

    def __init__(self, folder: Path) -> None:
        given = os.environ.get(TOKEN_VARIABLE, "").strip()
        self.path = None if given else folder / TOKEN_FILE
        self.secret = given or _read_or_made(folder / TOKEN_FILE)
        self._tickets: dict[str, float] = {}  # when each expires

    @property
    def cookie(self) -> str:
        """What a browser keeps in place of the token. It ends when the token changes."""
        return hashlib.sha256(f"cookie {self.secret}".encode()).hexdigest()

    def new_ticket(self) -> str:
        """A token that works once and soon, for the command line of a browser, which every user can list."""
        ticket = secrets.token_hex(24)
        self._tickets[ticket] = time.monotonic() + TICKET_SECONDS
        return ticket

    def redeem(self, ticket: str, port: int) -> bool:
        """Use up a ticket that came from this port, unless another user of the machine was quicker than the browser."""
        if ticket not in self._tickets or _is_another_users(port):
            return False
        return self._tickets.pop(ticket, 0) > time.monotonic()


def is_same(given: str, secret: str) -> bool:
    """Compare in a time that tells nothing of the secret."""
    return secrets.compare_digest(given.encode(errors="replace"), secret.encode())


def _read_or_made(path: Path) -> str:
    try:
        if path.exists() and (secret := path.read_text("ascii", "ignore").strip()):
            with suppress(OSError):  # a file system without permissions
                path.chmod(0o600)
            return secret
    except OSError as error:
        raise InputError(f"The token in {path} cannot be read: {error.strerror}.") from None
    secret = secrets.token_hex(24)
    try:
        with replacing(path) as stream:
            stream.write(f"{secret}\n".encode())
    except CannotStore as error:  # the server must start, so that a study can be deleted
        logging.getLogger(__name__).warning("The %s This link works until scorelens stops.", error)
    return secret


def _is_another_users(port: int) -> bool:
    """Whether Linux lists a socket at this port as another user's.

    Root can read the token anyway. Windows hides command lines from other users, and macOS opens a link without one.
    """
    for table in filter(Path.exists, SOCKET_TABLES):
        for line in table.read_text().splitlines()[1:]:
            fields = line.split()
            if fields[1].endswith(f":{port:04X}") and int(fields[7]) not in (0, os.getuid()):
                return True
    return False
