"""How long loops make themselves known, so that a server can pause or stop them and a command can show a bar."""

from collections.abc import Iterable, Iterator, Sized
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TypeVar

Item = TypeVar("Item")

MANY_ROUNDS = 10


@dataclass(eq=False)
class Loop:
    label: str  # as a user is told of it
    total: int
    done: int = 0


class Watcher:
    """Follows the loops of one piece of work. This one lets them run."""

    def __init__(self) -> None:
        self.loops: list[Loop] = []  # those under way, the outermost first
        self.is_idle = False  # whether the work only waits for something else

    @property
    def step(self) -> tuple[str, float | None]:
        """What the work is doing, and how much of that is done. It is the outermost loop that has many rounds."""
        loops = list(self.loops)
        if not loops:
            return "Working", None
        shown = max(loops, key=lambda loop: min(loop.total, MANY_ROUNDS))
        around = [f" ({loop.done + 1} of {loop.total})" for loop in loops[: loops.index(shown)] if loop.total > 1]
        return shown.label + "".join(around[:1]), shown.done / shown.total if shown.total > 1 else None

    def checkpoint(self) -> None:
        """Called between rounds. It pauses the work by waiting, and stops it by raising."""


WATCHER: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


@contextmanager
def watched_by(watcher: Watcher) -> Iterator[None]:
    token = WATCHER.set(watcher)
    try:
        yield
    finally:
        WATCHER.reset(token)


def checkpoint() -> None:
    """Mark a place at which the work can be paused or stopped."""
    if watcher := WATCHER.get():
        watcher.checkpoint()


@contextmanager
def idling() -> Iterator[None]:
    """Mark a stretch in which the work uses no processor, so that other work may."""
    watcher = WATCHER.get() or Watcher()
    was_idle, watcher.is_idle = watcher.is_idle, True
    try:
        yield
    finally:
        watcher.is_idle = was_idle


def tracked(items: Iterable[Item], label: str, total: int = 0) -> Iterator[Item]:
    """The items, with a checkpoint before each. `total` is about how many there are, if they have no length."""
    if (watcher := WATCHER.get()) is None:
        yield from items
        return
    watcher.loops.append(loop := Loop(label, len(items) if isinstance(items, Sized) else total))
    try:
        for item in items:
            watcher.checkpoint()
            yield item
            loop.done = min(loop.done + 1, loop.total)
    finally:
        watcher.loops.remove(loop)
