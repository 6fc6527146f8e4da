"""What the server keeps between requests: one cache for all steps of all studies, limited in bytes."""

import mmap
import sys
import weakref
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass, field
from pathlib import PurePath
from threading import Lock
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from ..analysis.glmm.formula import Formula
from ..analysis.progress import checkpoint
from ..analysis.settings import Settings
from . import turns

Outcome = TypeVar("Outcome")

MAX_BYTES = 1_500_000_000
BYTES_PER_OBJECT = 64  # in an array of ids
MOST_WALKED = 100  # of a long list, whose other items are taken to be as large


@dataclass(eq=False)
class _Entry:
    outcome: Future[Any] = field(default_factory=Future)
    work: turns.Work | None = field(default_factory=turns.current)  # that computes it
    blocks: dict[int, int] = field(default_factory=dict)  # the bytes of each object that it holds, by its id


class Cache:
    """Outcomes by their study, step and arguments. The least recently used go first."""

    def __init__(self, max_bytes: int = MAX_BYTES) -> None:
        self.max_bytes = max_bytes
        self._entries: OrderedDict[tuple[Hashable, ...], _Entry] = OrderedDict()
        self._lock = Lock()

    def recall(self, study: str, step: Callable[..., Outcome], *arguments: Any) -> Outcome:
        """What the step gives. Requests that ask at the same time wait for one computation, and no error is kept."""
        key = (study, step, *map(_token, arguments))
        checkpoint()
        with self._lock:
            is_new = key not in self._entries
            entry = self._entries.setdefault(key, _Entry())
            self._entries.move_to_end(key)
        if is_new:
            try:
                entry.outcome.set_result(step(*arguments))
            except BaseException as error:
                with self._lock:
                    self._entries.pop(key, None)
                entry.outcome.set_exception(error)
        else:
            turns.wait_for(entry.outcome, entry.work)
            if isinstance(entry.outcome.exception(), turns.Cancelled):  # by someone else
                return self.recall(study, step, *arguments)
        outcome: Outcome = entry.outcome.result()
        # A study counts and sorts its scores when they are first needed, and so grows while it is kept.
        entry.blocks = dict(_blocks(outcome, set()))
        if is_new:
            self._make_room(study)
        return outcome

    def forget(self, study: str) -> None:
        """Keep nothing of a study, so that a deleted one holds neither memory nor its files' space."""
        with self._lock:
            self._entries = OrderedDict((key, entry) for key, entry in self._entries.items() if key[0] != study)

    @property
    def size(self) -> int:
        """The bytes that are held. An array that several outcomes share counts once."""
        return sum({key: size for entry in list(self._entries.values()) for key, size in entry.blocks.items()}.values())

    def _make_room(self, study: str) -> None:
        """Drop the least recently used outcomes until the rest fit.

        The study in use keeps the last outcome of each step, or a very large one would be read for every request.
        """
        with self._lock:
            in_use = {key[1]: key for key in self._entries if key[0] == study}
            for key in [key for key in self._entries if key != in_use.get(key[1])]:
                if self.size <= self.max_bytes:
                    return
                del self._entries[key]


class _Same:
    """Stands for one object in a key, without keeping it in memory."""

    def __init__(self, argument: object) -> None:
        self._id, self._object = id(argument), weakref.ref(argument)

    def __hash__(self) -> int:
        return self._id

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Same) and self._object() is other._object() is not None


def _token(argument: Any) -> Hashable:
    """An argument as part of a key: settings and plain values by content, studies and results by identity."""
    if isinstance(argument, Settings | dict):
        return repr(argument)
    is_plain = argument is None or isinstance(argument, str | int | float | tuple | PurePath | Formula)
    return argument if is_plain else _Same(argument)


def _blocks(value: Any, seen: set[int]) -> Iterator[tuple[int, int]]:
    """The id and the bytes of all that a value holds in memory. A mapped file is the system's to keep or drop."""
    while isinstance(value, np.ndarray) and isinstance(value.base, np.ndarray | mmap.mmap):
        value = value.base
    if id(value) in seen or isinstance(value, mmap.mmap) or callable(value):
        return
    seen.add(id(value))
    if isinstance(value, np.ndarray):
        yield id(value), value.nbytes + (BYTES_PER_OBJECT * value.size if value.dtype == object else 0)
    elif isinstance(value, pd.DataFrame | pd.Series | pd.Index):
        yield id(value), int(np.sum(value.memory_usage()))
    elif isinstance(value, list | tuple) and len(value) > MOST_WALKED:
        yield id(value), len(value) * (8 + sum(size for _, size in _blocks(value[0], set())))
    else:
        yield id(value), sys.getsizeof(value)
        parts = value if isinstance(value, dict) else getattr(value, "__dict__", {})
        for part in value if isinstance(value, list | tuple) else list(parts.values()):
            yield from _blocks(part, seen)


CACHE = Cache()
