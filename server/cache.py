"""What the server keeps between requests: one cache for all steps of all studies, limited in bytes."""

import sys
import time
import weakref
from collections import Counter, OrderedDict
from collections.abc import Callable, Collection, Hashable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from threading import Lock
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from ..analysis.glmm.formula import Formula
from ..analysis.progress import checkpoint
from ..analysis.settings import Settings
from ..analysis.study.mapped import SMALLEST_MAP, MappedFile, owner_of
from ..analysis.study.scores import Scores
from . import turns
from .allocator import return_memory

Outcome = TypeVar("Outcome")

Key = tuple[Hashable, ...]  # the study, the step and its arguments
Block = tuple[int, int]  # an object's id and its bytes

MAX_BYTES = 1_500_000_000
LONG_SECONDS = 0.1  # of a step that has probably needed much memory for a while
BYTES_PER_OBJECT = 64  # in an array of ids
SMALLEST_BLOCK = 2**12  # smaller objects count with each outcome that has them
MOST_WALKED = 100  # of a long list, whose other items are taken to be as large


@dataclass(eq=False)
class _Entry:
    outcome: Future[Any] = field(default_factory=Future)
    work: turns.Work | None = field(default_factory=turns.current)  # that computes it
    blocks: set[Block] = field(default_factory=set)  # that it holds, and may share with others
    files: set[Path] = field(default_factory=set)  # that it has mapped


class Cache:
    """Outcomes by their study, step and arguments. The least recently used go first.

    Their memory and their scratch files count alike.
    """

    def __init__(self, max_bytes: int = MAX_BYTES) -> None:
        self.max_bytes = max_bytes
        self.size = 0  # the bytes that are held. What several outcomes share counts once
        self._entries: OrderedDict[Key, _Entry] = OrderedDict()
        self._holders: Counter[Block] = Counter()
        self._lock = Lock()

    def recall(self, study: str, step: Callable[..., Outcome], *arguments: Any) -> Outcome:
        """What the step gives. Requests that ask at the same time wait for one computation, and no error is kept."""
        key = (study, step, *map(_token, arguments))
        checkpoint()
        with self._lock:
            is_new = key not in self._entries
            entry = self._entries.setdefault(key, _Entry())
            self._entries.move_to_end(key)
        started = time.thread_time()
        if is_new:
            turns.begin_computing()
            try:
                entry.outcome.set_result(step(*arguments))
            except BaseException as error:
                with self._lock:
                    if self._entries.get(key) is entry:
                        del self._entries[key]
                entry.outcome.set_exception(error)
        else:
            turns.wait_for(entry.outcome, entry.work)
            if isinstance(entry.outcome.exception(), turns.Cancelled):  # by someone else
                return self.recall(study, step, *arguments)
        outcome: Outcome = entry.outcome.result()
        # A study counts and sorts its scores when they are first needed, and so grows while it is kept.
        blocks, entry.files = _measured(outcome, entry)
        with self._lock:
            if self._entries.get(key) is entry:
                self._count(entry, blocks)
                self._make_room(study)
        if time.thread_time() - started > LONG_SECONDS:
            return_memory()
        return outcome

    def forget(self, study: str, keeping: Collection[Hashable] = ()) -> None:
        """Keep nothing of a study that was changed or deleted, but the last outcome of each step in `keeping`."""
        with self._lock:
            kept = [key for step, key in self._last_used(study).items() if step in keeping]
            for key in [key for key in self._entries if key[0] == study and key not in kept]:
                self._drop(key)

    def release(self, *places: Path) -> None:
        """Keep nothing that maps these files, or any in these folders. A map holds its file's space, or locks it."""
        with self._lock:
            for key, entry in list(self._entries.items()):
                if any(file.is_relative_to(place) for file in entry.files for place in places):
                    self._drop(key)

    def _make_room(self, study: str) -> None:
        """Drop the least recently used outcomes until the rest fit.

        The study in use keeps the last outcome of each step, or a very large one would be read for every request.
        """
        if self.size > self.max_bytes:
            in_use = self._last_used(study)
            for key, entry in list(self._entries.items()):
                if self.size > self.max_bytes and entry.outcome.done() and key is not in_use.get(key[1]):
                    self._drop(key)

    def _last_used(self, study: str) -> dict[Hashable, Key]:
        return {key[1]: key for key in self._entries if key[0] == study}

    def _drop(self, key: Key) -> None:
        self._count(self._entries.pop(key), set())

    def _count(self, entry: _Entry, blocks: set[Block]) -> None:
        """Take these to be all that the entry holds."""
        for block in blocks - entry.blocks:
            if not self._holders[block]:
                self.size += block[1]
            self._holders[block] += 1
        for block in entry.blocks - blocks:
            self._holders[block] -= 1
            if not self._holders[block]:
                self.size -= block[1]
                del self._holders[block]
        entry.blocks = blocks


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


def _measured(outcome: Any, entry: _Entry) -> tuple[set[Block], set[Path]]:
    """The blocks that an outcome holds, with all its small objects as one, and the files that it has mapped."""
    parts = list(_parts(outcome, set()))
    blocks = {(id(part), size) for part, size in parts if size >= SMALLEST_BLOCK}
    blocks.add((id(entry), sum(size for _, size in parts if size < SMALLEST_BLOCK)))
    return blocks, {part.path for part, _ in parts if isinstance(part, MappedFile) and part.path}


def _parts(value: Any, seen: set[int]) -> Iterator[tuple[object, int]]:
    """Each object that a value holds, with its bytes in memory or in a scratch file."""
    value = owner_of(value) if isinstance(value, np.ndarray) else value
    if id(value) in seen or callable(value):
        return
    seen.add(id(value))
    if isinstance(value, MappedFile):
        # A study's own file is the system's to page in and out. It counts a little, so that few are open at a time.
        yield value, SMALLEST_MAP if value.path else len(value)
    elif isinstance(value, np.ndarray):
        yield value, value.nbytes + (BYTES_PER_OBJECT * value.size if value.dtype == object else 0)
    elif isinstance(value, pd.DataFrame | pd.Series | pd.Index):
        yield value, int(np.sum(value.memory_usage()))
    elif isinstance(value, list | tuple) and len(value) > MOST_WALKED and not isinstance(value[0], Scores):
        yield value, len(value) * (8 + sum(size for _, size in _parts(value[0], set())))
    else:
        yield value, sys.getsizeof(value)
        parts = value if isinstance(value, dict) else getattr(value, "__dict__", {})
        for part in value if isinstance(value, list | tuple) else list(parts.values()):
            yield from _parts(part, seen)


CACHE = Cache()
