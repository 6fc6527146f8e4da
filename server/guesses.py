"""Slowing the guessing of passwords, without letting a guesser keep an account's user out.

A guess comes from a source: a browser that has logged in to the account before, or else a network address. Each
source waits for its own wrong passwords.
"""

import ipaddress
import time
from threading import Lock

from ..analysis.errors import InputError

FREE_AT_ONE_NAME, FREE_AT_ALL_NAMES = 5, 20  # for one source
# Against a guesser with many addresses, all that have had a few tries at a name share one wait.
FREE_FOR_ALL_SOURCES, OWN_TRIES = 20, 2
LONGEST_WAIT, FORGOTTEN_AFTER = 300, 3600
ANY = "*"


class TooManyGuesses(InputError):
    def __init__(self, seconds: float) -> None:
        super().__init__(f"There have been too many wrong passwords. Try again in {seconds + 1:.0f} seconds.")


class Guesses:
    def __init__(self) -> None:
        self._counts: dict[tuple[str, str], tuple[int, float]] = {}  # by target and source: how many, and the last
        self._lock = Lock()

    def count(self, target: str, source: str, is_known: bool) -> None:
        """Count a guess, or refuse one that comes too soon. Each beyond the free ones doubles the wait.

        It is counted before the password is checked, so that guesses sent together count too.
        """
        now = time.monotonic()
        with self._lock:
            self._counts = {key: entry for key, entry in self._counts.items() if now - entry[1] < FORGOTTEN_AFTER}
            free = {(target, source): FREE_AT_ONE_NAME, (ANY, source): FREE_AT_ALL_NAMES}
            if not is_known and self._count((target, source)) >= OWN_TRIES:
                free[target, ANY] = FREE_FOR_ALL_SOURCES
            if (wait := max(self._wait(key, most, now) for key, most in free.items())) > 0:
                raise TooManyGuesses(wait)
            keys = [(target, source), (ANY, source)]
            # One source alone never brings about the shared wait, however long it goes on.
            if self._count((target, source)) < FREE_AT_ONE_NAME or self._count((target, ANY)) >= FREE_FOR_ALL_SOURCES:
                keys.append((target, ANY))
            for key in keys:
                self._counts[key] = (self._count(key) + 1, now)

    def forgive(self, target: str, source: str) -> None:
        """Take back a guess that was right, and with it this source's earlier ones at the target."""
        with self._lock:
            self._counts.pop((target, source), None)
            for key in {(ANY, source), (target, ANY)} & self._counts.keys():
                self._counts[key] = (self._count(key) - 1, self._counts[key][1])

    def _count(self, key: tuple[str, str]) -> int:
        return self._counts[key][0] if key in self._counts else 0

    def _wait(self, key: tuple[str, str], free: int, now: float) -> float:
        if (beyond := self._count(key) - free) < 0:
            return 0
        return self._counts[key][1] + min(2.0 ** min(beyond + 1, 20), LONGEST_WAIT) - now


def network_of(address: str) -> str:
    """The address or, for IPv6, its /64, since one machine can take any address in that."""
    try:
        parsed = ipaddress.IPv6Address(address)
    except ValueError:
        return address
    return str(parsed.ipv4_mapped or ipaddress.IPv6Network((int(parsed), 64), strict=False))
