"""A file on disk, and what is made from it once and then kept."""

import hashlib
import math
import re
import shutil
import sys
import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from ...errors import InputError
from ...files import DISK_IS_FULL, NO_ROOM, writing
from ...study.mapped import SMALLEST_MAP, TEMPORARY_IS_FULL, MappedFile, scratch_array

# Between a file and a part of it: scores.mat::distances, book.xlsx::Sheet2, all.zip::good/scores.csv.
PART = "::"
# Raise this with any change to what is derived from a file.
CACHE_VERSION = 5
# What a workspace adds to a name that is taken: scores (upload 2).csv.
UPLOAD_MARK = re.compile(r" \(upload \d+\)")


def outer(name: str) -> str:
    """The file on disk that holds this part."""
    return name.partition(PART)[0]


def base_name(name: str) -> str:
    return name.split(PART)[-1].replace("\\", "/").rpartition("/")[2]


def cited_name(name: str) -> str:
    """The name by which another file refers to this one."""
    return UPLOAD_MARK.sub("", base_name(name)).removesuffix(".gz")


def stem(name: str) -> str:
    """A first upload has no namesake to be told from."""
    return Path(base_name(name).replace(" (upload 1)", "").removesuffix(".gz").removesuffix(".zip")).stem


def cache_name(path: Path) -> str:
    """Changes with the file's content, and not when it is moved."""
    status = path.stat()
    return f"read-{_digest((CACHE_VERSION, status.st_ino, status.st_size, status.st_mtime_ns))}"


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:20]


@dataclass(frozen=True)
class File:
    name: str  # as the user knows it, even where `path` is an unpacked or converted copy
    path: Path
    cache: Path
    is_cache_kept: bool = True  # or else it is deleted once the study has been read
    packed_bytes: int = 0  # of the outermost file, which limits what may be unpacked

    def part(self, name: str) -> "File":
        return replace(self, name=f"{self.name}{PART}{name}")

    def at(self, path: Path) -> "File":
        return replace(self, path=path)

    def derived(self, purpose: object, make: Callable[[Path], object]) -> Path:
        """A folder that `make` has filled. If making it fails, nothing is left of it."""
        origin = self.path.relative_to(self.cache).parts if self.path.is_relative_to(self.cache) else ()
        folder = self.cache / _digest((origin, purpose))
        if not folder.exists():
            with writing(f"What is read from {self.name}", DISK_IS_FULL if self.is_cache_kept else TEMPORARY_IS_FULL):
                self.cache.parent.mkdir(exist_ok=True)
                self.cache.mkdir(exist_ok=True)
                unfinished = Path(tempfile.mkdtemp(dir=self.cache, prefix=".partial-"))
                try:
                    make(unfinished)
                    unfinished.rename(folder)
                except OSError:
                    if not folder.exists():  # else another request made it meanwhile
                        raise
                finally:
                    shutil.rmtree(unfinished, ignore_errors=True)
        return folder

    def array(self, dtype: DTypeLike, shape: tuple[int, ...], offset: int = 0) -> np.ndarray[Any, Any]:
        """The raw values in the file, for reading only. A large file is mapped. One length may be -1, for the rest."""
        with self.reading("an array", TypeError, ValueError), self.path.open("rb") as stream:
            size = self.path.stat().st_size
            content: Any
            if size < SMALLEST_MAP:
                content = np.frombuffer(stream.read(), np.uint8)
            elif self._may_be_mapped:
                content = MappedFile.of(stream, self.path.absolute())
            else:
                blocks: Any = (np.frombuffer(block, np.uint8) for block in iter(partial(stream.read, 2**22), b""))
                content = scratch_array(f"A copy of {self.name}", (size,), np.uint8, blocks)
                if stream.tell() != size:
                    raise ValueError("it changed while it was read")
            count = (size - offset) // np.dtype(dtype).itemsize if -1 in shape else math.prod(shape)
            return np.ndarray(count, dtype, content, offset).reshape(shape)

    @property
    def _may_be_mapped(self) -> bool:
        """Others may rewrite what a workspace only links to, and Windows cannot delete a mapped file."""
        if self.is_cache_kept:
            return not self.path.is_symlink()
        return sys.platform != "win32" or not self.path.is_relative_to(self.cache)

    @contextmanager
    def reading(self, kind: str, *faults: type[Exception]) -> Iterator[None]:
        """Turns what a library raises at a damaged file into a message."""
        faults = (OSError, EOFError, zlib.error, *faults)
        try:
            yield
        except InputError:
            raise
        except UnicodeDecodeError:
            raise InputError(
                f"{self.name} holds characters that do not fit the encoding of its first lines. Save it as UTF-8."
            ) from None
        except faults as error:
            if getattr(error, "errno", None) in NO_ROOM:  # in writing what was unpacked
                raise
            cause = str(getattr(error, "strerror", None) or error).replace(str(self.path), self.name)
            cause = cause[:200].rstrip(". \n")
            raise InputError(f"{self.name} cannot be read as {kind}: {cause}.") from None
