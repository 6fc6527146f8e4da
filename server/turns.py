"""Sharing the server's own process fairly, and stopping work that nobody waits for any more.

Every request and every job is a `Work`. A quick one just runs. A slow one takes turns at its checkpoints: first among
the users, and then among one user's own. So whatever a user starts, they get one share, and quick pages stay quick.
"""

import os
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from threading import RLock
from typing import Any

from ..analysis.progress import WATCHER, Watcher, checkpoint, idling, watched_by

# Work is slow after this much processor time, and after a tenth of it if it computes what is not in the cache.
QUICK_SECONDS = 0.2
TURN_SECONDS, NAP_SECONDS = 0.25, 0.02
# Python runs one thread at a time, and only its libraries more. The other cores are for quick pages and job workers.
AT_ONCE = min(max((os.cpu_count() or 1) // 2, 1), 4)
# Work whose page has gone lasts this long, so that a reload can take it over.
GRACE_SECONDS = 3.0
MOST_PER_USER = 16  # slow requests, since each holds one of the server's threads

_under_way: list["Work"] = []  # the oldest first


class Cancelled(Exception):
    """The work was stopped. It is no InputError, since those are caught and become part of results."""


class Work(Watcher):
    """One request or one job, on the thread that makes this object."""

    def __init__(self, user: str, window: str | None = None, is_gone: Callable[[], bool] = lambda: False) -> None:
        super().__init__()
        self.user, self.window, self._is_gone = user, window, is_gone  # a job has no window
        self.started, self._processor_start = time.monotonic(), time.thread_time()
        self.is_slow = self.has_computed = False
        self.running_since: float | None = None  # its last checkpoint, unless it is paused there
        self.is_changing = False  # whether it changes a study, and so goes on without its page
        self.awaited: Work | None = None  # the work whose outcome it waits for
        self._wanted_until = 0.0
        self._cancelled_because = ""

    @contextmanager
    def running(self) -> Iterator[None]:
        _under_way.append(self)
        try:
            with watched_by(self):
                yield
        finally:
            _under_way.remove(self)

    def cancel(self, reason: str = "This was cancelled.") -> None:
        self._cancelled_because = reason

    def checkpoint(self) -> None:
        allowed = QUICK_SECONDS / 10 if self.has_computed else QUICK_SECONDS
        if not self.is_slow and (self.is_idle or time.thread_time() - self._processor_start > allowed):
            self.is_slow = True
            _limit(self.user)
        while True:
            self._check_wanted()
            if not self.is_slow or self.is_idle or _has_turn(self):
                self.running_since = time.monotonic()
                return
            self.running_since = None
            time.sleep(NAP_SECONDS)

    def _check_wanted(self) -> None:
        if self._cancelled_because:
            raise Cancelled(self._cancelled_because)
        if self.is_changing or not self._is_gone():
            self._wanted_until = time.monotonic() + (0 if self.is_idle else GRACE_SECONDS)
        elif time.monotonic() > self._wanted_until:
            raise Cancelled("Nobody waits for this any more.")
        if awaited := self.awaited:
            awaited._wanted_until = time.monotonic() + GRACE_SECONDS

    @property
    def computing(self) -> "Work":
        """The work that it waits for in the end, or itself."""
        awaited = self.awaited
        return awaited.computing if awaited else self


def _has_turn(work: Work) -> bool:
    """The turns go round with the clock, so nothing needs a lock, and work that is stuck holds up no other for long."""
    ready, now = [each for each in list(_under_way) if each.is_slow and not each.is_idle], time.monotonic()
    # Work whose turn has ended goes on to its next checkpoint, and the next waits a turn's length for that.
    others = [each.running_since for each in ready if each is not work]
    if sum(since is not None and now - since < TURN_SECONDS for since in others) >= AT_ONCE:
        return False
    by_user: dict[str, list[Work]] = {}
    for each in ready:
        by_user.setdefault(each.user, []).append(each)
    users, own = sorted(by_user), by_user[work.user]
    rounds, first = divmod(int(now / TURN_SECONDS), len(users))
    return (users.index(work.user) - first) % len(users) < AT_ONCE and own[rounds % len(own)] is work


def _limit(user: str) -> None:
    """Of too many requests, those that only wait go first, the oldest first. Then go those that have done least."""
    slow = [work for work in requests_of(user) if work.is_slow and not work._cancelled_because]
    expendable = [work for work in slow if work.is_idle] + [work for work in reversed(slow) if not work.is_idle]
    for work in expendable[: max(len(slow) - MOST_PER_USER, 0)]:
        work.cancel("You have too many slow requests under way.")


def requests_of(user: str) -> list[Work]:
    """Those under way, the oldest first."""
    return [work for work in list(_under_way) if work.user == user and work.window is not None]


def begin_computing() -> None:
    """Mark the work of this thread as computing something new."""
    if work := current():
        work.has_computed = True


def current() -> Work | None:
    watcher = WATCHER.get()
    return watcher if isinstance(watcher, Work) else None


def wait_for(outcome: Future[Any], of: Work | None) -> None:
    """Wait until another work has an outcome, which keeps that work going."""
    work = current() or Work("")
    work.awaited = of
    try:
        with idling():
            while not wait([outcome], NAP_SECONDS).done:
                checkpoint()
    finally:
        work.awaited = None


@contextmanager
def changing_under(lock: RLock) -> Iterator[None]:
    """Hold a study's lock. Until it is free the work can be stopped, and afterwards closing its page loses nothing."""
    with idling():
        while not lock.acquire(timeout=NAP_SECONDS):
            checkpoint()
    work = current() or Work("")
    was_changing, work.is_changing = work.is_changing, True
    try:
        yield
    finally:
        work.is_changing = was_changing
        lock.release()
