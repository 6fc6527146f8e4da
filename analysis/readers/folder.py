"""Opening files, and parts of them, by the names that a study.toml gives."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from ..errors import InputError, unknown
from ..wording import listed
from .content import Bundle, Content
from .file import PART, File, cache_name
from .formats import open_file


class WhichPart(InputError):
    def __init__(self, bundle: Bundle) -> None:
        super().__init__(
            f"{bundle.file.name} holds several parts: {listed(bundle.main)}. Choose one on the Files page, "
            f"or name it as {bundle.file.name}{PART}{bundle.main[0]}."
        )


@dataclass(frozen=True)
class Folder:
    path: Path
    cache: Path
    _opened: dict[str, Content | Bundle] = field(default_factory=dict, compare=False)

    @classmethod
    @contextmanager
    def temporary(cls, path: Path) -> Iterator["Folder"]:
        """A memory map outlives its file, so what was converted can go as soon as it is read."""
        with tempfile.TemporaryDirectory(prefix="scorelens-", ignore_cleanup_errors=True) as cache:
            yield cls(path, Path(cache))

    def open(self, name: str) -> Content:
        found = self.peek(name)
        if isinstance(found, Bundle):
            raise WhichPart(found)
        return found

    def peek(self, name: str) -> Content | Bundle:
        """A file with one main part stands for that part."""
        found = self.whole(name)
        while isinstance(found, Bundle) and len(found.main) < 2:
            if not found.main:
                raise InputError(f"{found.file.name} holds no table or matrix of numbers.")
            found = found.parts[found.main[0]]()
        return found

    def whole(self, name: str) -> Content | Bundle:
        if name not in self._opened:
            holder, _, part = name.rpartition(PART)
            self._opened[name] = self._part(holder, part) if holder else open_file(self._file(name))
        return self._opened[name]

    def _part(self, holder: str, part: str) -> Content | Bundle:
        found = self.whole(holder)
        while isinstance(found, Bundle) and part not in found.parts and len(found.main) == 1:
            if not isinstance(inner := found.parts[found.main[0]](), Bundle):
                break
            found = inner
        if not isinstance(found, Bundle):
            raise InputError(f"{found.name} has no parts, so '{part}' cannot be taken from it.")
        if part not in found.parts:
            raise InputError(f"{found.file.name}: {unknown('part', part, found.parts)}")
        return found.parts[part]()

    def _file(self, name: str) -> File:
        path = self.path / name
        try:
            if path.is_file():
                return File(path.name, path, self.cache / cache_name(path))
        except OSError as error:
            raise InputError(f"{path} cannot be read: {error.strerror}.") from None
        raise InputError(f"There is no file {path}.")
