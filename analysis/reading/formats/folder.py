"""Opening files, parts of them and objects in memory, by the names that a study.toml gives."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...errors import InputError, unknown
from ...files import writing
from ...study.mapped import TEMPORARY_IS_FULL
from ...wording import listed
from . import open_file, open_object
from .file import PART, File, cache_name
from .sheet import Bundle, Sheet


@dataclass(frozen=True)
class Folder:
    path: Path
    cache: Path
    is_cache_kept: bool = True
    held: list[str] = field(default_factory=list, compare=False)  # the names of what is in memory
    _opened: dict[str, Sheet | Bundle] = field(default_factory=dict, compare=False)

    @classmethod
    @contextmanager
    def temporary(cls, path: Path) -> Iterator["Folder"]:
        """A memory map outlives its file, so what was converted can go as soon as it is read."""
        with writing("What is read", TEMPORARY_IS_FULL):
            scratch = tempfile.TemporaryDirectory(prefix="scorelens-", ignore_cleanup_errors=True)
        with scratch as cache:
            yield cls(path, Path(cache), is_cache_kept=False)

    def hold(self, name: str, given: Any, **variables: Any) -> str:
        """Take a DataFrame or an array as if it were a file of this name, with these vectors beside it."""
        if name in self.held:
            name = f"{name} {len(self.held) + 1}"
        self.held.append(name)
        file = File(name, Path(), self.cache / f"held-{len(self._opened)}", self.is_cache_kept)
        self._opened[name] = open_object(file, given, variables)
        return name

    def open(self, name: str) -> Sheet:
        content = self.peek(name)
        if isinstance(content, Sheet):
            return content
        if content.table:
            return content.table
        if not content.main:
            unread = listed(f"{part} is {reason}" for part, reason in content.left_out.items()) or "it is empty"
            raise InputError(f"{content.file.name} holds no table or matrix of numbers: {unread}.")
        raise InputError(
            f"{content.file.name} holds several parts: {listed(content.main)}. Name one, as in "
            f"{content.file.name}{PART}{content.main[0]}."
        )

    def peek(self, name: str) -> Sheet | Bundle:
        """A file with one main part stands for that part."""
        content = self.whole(name)
        while isinstance(content, Bundle) and len(content.main) == 1:
            content = self.whole(name := f"{name}{PART}{content.main[0]}")
        return content

    def whole(self, name: str) -> Sheet | Bundle:
        if name not in self._opened:
            holder, _, part = name.rpartition(PART)
            self._opened[name] = self._part(holder, part) if holder else open_file(self._file(name))
        return self._opened[name]

    def _part(self, holder: str, part: str) -> Sheet | Bundle:
        content = self.whole(holder)
        if isinstance(content, Bundle) and part not in content.parts and isinstance(self.peek(holder), Bundle):
            content = self.peek(holder)
        if not isinstance(content, Bundle):
            raise InputError(f"{content.name} has no parts, so '{part}' cannot be taken from it.")
        if part not in content.parts:
            cause = f"{part} is {content.left_out[part]}." if part in content.left_out else None
            raise InputError(f"{content.file.name}: {cause or unknown('part', part, content.parts)}")
        return content.parts[part]()

    def _file(self, name: str) -> File:
        path = self.path / name
        try:
            if path.is_file():
                return File(path.name, path, self.cache / cache_name(path), self.is_cache_kept, path.stat().st_size)
        except OSError as error:
            raise InputError(f"{path} cannot be read: {error.strerror}.") from None
        raise InputError(f"There is no file {path}.")
