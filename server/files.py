"""Writing, moving and removing a workspace's files, so that a reader never sees half of one."""

import gc
import os
import shutil
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from threading import RLock
from typing import IO

from ..analysis.errors import InputError
from ..analysis.files import writing
from ..analysis.progress import tracked
from ..analysis.reading.formats import limits
from ..analysis.reading.formats.file import cache_name
from .turns import changing_under

BLOCK_BYTES = 2**22
PAUSES = (0, 0.02, 0.05, 0.1, 0.3, 0.5)  # in seconds

_replacing_links: defaultdict[Path, RLock] = defaultdict(RLock)


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` once it is complete, and vanishes if writing it fails."""
    with writing("The result" if path.name.startswith("result-") else path.name):
        path.parent.mkdir(exist_ok=True)
        descriptor, name = tempfile.mkstemp(dir=path.parent, prefix=".partial-")
        try:
            with os.fdopen(descriptor, "wb") as stream:
                yield stream
                stream.flush()
                os.fsync(descriptor)
            _patiently(partial(Path(name).replace, path))
        finally:
            Path(name).unlink(missing_ok=True)


def move(source: Path, target: Path) -> Path:
    """Rename a file, over any other of that name."""
    with writing(target.name):
        _patiently(partial(source.replace, target))
    return target


def remove(path: Path) -> None:
    """Remove a file or a folder, as far as that is possible now."""
    with suppress(OSError):
        _patiently(partial(shutil.rmtree, path) if path.is_dir() else path.unlink)
    shutil.rmtree(path, ignore_errors=True)


def _patiently(change: Callable[[], object]) -> None:
    """Windows refuses to change a file that is open or mapped, if only by a short read or by garbage in a cycle."""
    for pause in PAUSES if sys.platform == "win32" else ():
        with suppress(PermissionError):
            change()
            return
        time.sleep(pause)
        gc.collect()
    change()


def copy_whole(source: Path, target: Path) -> None:
    """Copy a file that others may be writing. Nothing is left of the copy unless the file stayed as it was."""
    with replacing(target) as out, source.open("rb") as stream:
        before = os.fstat(stream.fileno())
        limits.check_room(source.name, before.st_size, target.parent)
        blocks = iter(partial(stream.read, BLOCK_BYTES), b"")
        out.writelines(tracked(blocks, f"Copying {source.name}", before.st_size // BLOCK_BYTES + 1))
        if (out.tell(), os.fstat(stream.fileno()).st_mtime_ns) != (before.st_size, before.st_mtime_ns):
            raise InputError(f"{source.name} changed while it was copied. Add it again once it is complete.")


def replace_links(files: Path, cache: Path) -> None:
    """Put copies in the place of the links to the data folder that release 0.1.0 made.

    A link for which there is no room stays. Its file is then read, but never mapped.
    """
    with suppress(OSError), os.scandir(files) as entries:
        for link in [Path(entry) for entry in entries if entry.is_symlink()]:
            with changing_under(_replacing_links[files]), suppress(InputError, OSError):
                if link.is_symlink():
                    converted, status, copy = cache / cache_name(link), link.stat(), files.parent / ".partial-link"
                    copy_whole(link, copy)
                    # The time is part of the study's revision, which so stays the same.
                    os.utime(copy, ns=(status.st_atime_ns, status.st_mtime_ns))
                    move(copy, link)
                    remove(converted)
