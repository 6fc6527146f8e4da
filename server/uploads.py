"""Receiving a file in chunks, or as a copy from the server's data folder."""

import hashlib
import os
import re
import secrets
import shutil
from collections.abc import Callable, Sequence
from itertools import islice
from pathlib import Path
from typing import IO

from ..analysis.errors import InputError
from ..analysis.files import CannotStore, writing
from ..analysis.reading.formats import limits
from ..analysis.study.mapped import TEMPORARY_IS_FULL, temporary_room
from ..analysis.study_file import MAX_SPEC_BYTES
from .draft_files import add_file
from .files import copy_whole, remove
from .names import distinct_names, safe_name
from .open_study import OpenStudy

CHUNK_BYTES = 16 * 2**20
BUFFERED_BYTES = 2**19  # the web server puts a larger chunk in the temporary folder
MOST_LISTED = 5_000


def check_size(name: str, size: int, folder: Path) -> None:
    """Refuse, before the transfer, a file that could not be kept after it."""
    if size <= 0:
        raise InputError(f"{name} is empty.")
    limits.check_bytes(name, size, MAX_SPEC_BYTES if name.endswith(".toml") else limits.MAX_FILE_BYTES)
    limits.check_room(name, size, folder)
    if size > BUFFERED_BYTES and temporary_room() < min(size, CHUNK_BYTES):
        raise CannotStore(f"{name} cannot be received: {TEMPORARY_IS_FULL}.")


def begin(study: OpenStudy, name: str, size: int) -> str:
    """Open an upload, and return its id."""
    study.require("edit")
    upload = f"{secrets.token_hex(8)}-{size}"
    with writing(name):
        _place(study, upload).mkdir(parents=True)
        (_place(study, upload) / safe_name(name)).touch()
    return upload


def receive(
    study: OpenStudy, upload: str, offset: int, chunk: IO[bytes], create: Callable[[], OpenStudy]
) -> OpenStudy | None:
    """Write one chunk, and after the last return the study that the file went to. A chunk may be sent twice."""
    study.require("edit")
    folder = _place(study, upload)
    if not folder.is_dir():
        raise InputError("This upload is no longer open. Choose the file again.")
    path, size = next(folder.glob("[!.]*")), int(upload.partition("-")[2])
    finished = True
    try:
        if not 0 <= offset <= path.stat().st_size:
            raise InputError(f"A part of {path.name} went missing on the way. Choose the file again.")
        with writing(path.name), path.open("r+b") as stream:
            stream.seek(offset)
            shutil.copyfileobj(chunk, stream, 2**20)
            stream.flush()
            os.fsync(stream.fileno())
        if path.stat().st_size > size:
            raise InputError(f"{path.name} is longer than it was said to be. Choose the file again.")
        if finished := path.stat().st_size == size:
            with writing(path.name):
                return add_file(study, path, create)
        return None
    finally:
        if finished:
            remove(folder)


def abandon(study: OpenStudy, upload: str) -> None:
    """Remove an unfinished upload, and with it a study that it was to start."""
    study.require("edit")
    remove(_place(study, upload))
    if study.is_empty:
        study.delete()


def _place(study: OpenStudy, upload: str) -> Path:
    """The folder of an upload. Another user who has the same id gets another folder."""
    if not re.fullmatch(r"[0-9a-f]{16}-\d{1,15}", upload):
        raise InputError("There is no such upload.")
    return study.folder / "incoming" / f"{hashlib.sha256(study.user.encode()).hexdigest()[:12]}-{upload}"


def offered(folder: Path) -> list[str]:
    """The data folder's files, without hidden ones and links that lead out of it."""
    root = folder.resolve()
    paths = (Path(holder, name) for holder, _, names in os.walk(root) for name in names)
    inside = (path.relative_to(root) for path in paths if path.is_file() and path.resolve().is_relative_to(root))
    visible = (path.as_posix() for path in inside if not any(part.startswith(".") for part in path.parts))
    return sorted(islice(visible, MOST_LISTED))


def copy_in(study: OpenStudy, folder: Path, names: Sequence[str], create: Callable[[], OpenStudy]) -> list[OpenStudy]:
    """Add copies of all these files of the data folder or of none, and return the study that each went to."""
    known, stored = offered(folder), distinct_names(names)
    for name in names:
        if name not in known:
            raise InputError(f"There is no file {name} in the server's data folder.")
    copies = []
    try:
        for name in sorted(names, key=lambda name: name.endswith(".toml")):
            copies.append(_place(study, begin(study, stored[name], 0)) / stored[name])
            copy_whole(folder / name, copies[-1])
        with study.all_or_nothing(), writing("A file of the data folder"):
            return [add_file(study, copy, create) for copy in copies]
    finally:
        for copy in copies:
            remove(copy.parent)
