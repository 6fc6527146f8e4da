"""A file on disk, and what is made from it once and then kept."""

import hashlib
import shutil
import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from ...errors import InputError
from ...files import writing

# Between a file and a part of it: scores.mat::distances, book.xlsx::Sheet2, all.zip::good/scores.csv.
PART = "::"
# Raise this with any change to what is derived from a file.
CACHE_VERSION = 3


def outer(name: str) -> str:
    """The file on disk that holds this part."""
    return name.partition(PART)[0]


def base_name(name: str) -> str:
    return name.split(PART)[-1].replace("\\", "/").rpartition("/")[2]


def stem(name: str) -> str:
    return Path(base_name(name).removesuffix(".gz").removesuffix(".zip")).stem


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

    def part(self, name: str) -> "File":
        return replace(self, name=f"{self.name}{PART}{name}")

    def at(self, path: Path) -> "File":
        return replace(self, path=path)

    def derived(self, purpose: object, make: Callable[[Path], object]) -> Path:
        """A folder that `make` has filled. If making it fails, nothing is left of it."""
        folder = self.cache / _digest((self.path.parent.name, self.path.name, purpose))
        if not folder.exists():
            with writing(f"What is read from {self.name}"):
                self.cache.parent.mkdir(exist_ok=True)
                self.cache.mkdir(exist_ok=True)
                partial = Path(tempfile.mkdtemp(dir=self.cache, prefix=".partial-"))
                try:
                    make(partial)
                    partial.rename(folder)
                except OSError:
                    if not folder.exists():  # else another request made it meanwhile
                        raise
                finally:
                    shutil.rmtree(partial, ignore_errors=True)
        return folder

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
            cause = str(getattr(error, "strerror", None) or error).replace(str(self.path), self.name)
            cause = cause[:200].rstrip(". \n")
            raise InputError(f"{self.name} cannot be read as {kind}: {cause}.") from None
