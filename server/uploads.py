"""Receiving a file in chunks, and adding it to a study's draft."""

import re
import secrets
import shutil
from itertools import count
from pathlib import Path, PureWindowsPath
from typing import IO

from ..analysis.errors import InputError
from ..analysis.readers.proposing import with_file
from ..analysis.readers.spec import StudySpec
from .workspace import OpenStudy

CHUNK_BYTES = 16 * 2**20
MAX_FILE_BYTES = 20 * 10**9
MAX_SPEC_BYTES = 10**6
MAX_NAME_BYTES = 150


def check_size(name: str, size: int, folder: Path) -> None:
    """Refuse before the transfer what could not be kept after it."""
    limit = MAX_SPEC_BYTES if name.endswith(".toml") else MAX_FILE_BYTES
    if size <= 0:
        raise InputError(f"{name} is empty.")
    if size > limit:
        raise InputError(f"{name} has {_size(size)}, and the limit is {_size(limit)}.")
    if size > (free := shutil.disk_usage(folder).free):
        raise InputError(f"{name} has {_size(size)}, and the workspace's disk has only {_size(free)} free.")


def begin(study: OpenStudy, name: str, size: int) -> str:
    """The id of a new upload."""
    upload = f"{secrets.token_hex(8)}-{size}"
    (study.folder / "incoming" / upload).mkdir(parents=True)
    (study.folder / "incoming" / upload / safe_name(name)).touch()
    return upload


def receive(study: OpenStudy, upload: str, offset: int, chunk: IO[bytes]) -> bool:
    """Write one chunk, and say whether it was the last. The same chunk may be sent twice."""
    folder = study.folder / "incoming" / upload
    if not re.fullmatch(r"[0-9a-f]+-\d+", upload) or not folder.is_dir():
        raise InputError("This upload is no longer open. Choose the file again.")
    (path,), size = folder.iterdir(), int(upload.partition("-")[2])
    finished = True
    try:
        if not 0 <= offset <= path.stat().st_size:
            raise InputError(f"A part of {path.name} went missing on the way. Choose the file again.")
        with path.open("r+b") as stream:
            stream.seek(offset)
            shutil.copyfileobj(chunk, stream, 2**20)
        if path.stat().st_size > size:
            raise InputError(f"{path.name} is longer than it was said to be. Choose the file again.")
        finished = path.stat().st_size == size
        if finished:
            _adopt_spec(study, path) if path.suffix == ".toml" else _adopt_table(study, path)
        return finished
    except OSError as error:
        raise InputError(f"{path.name} cannot be stored: {error.strerror}.") from None
    finally:
        if finished:
            shutil.rmtree(folder, ignore_errors=True)


def safe_name(name: str) -> str:
    """A name that stays inside its folder on every system."""
    name = re.sub(r'[\x00-\x1f\x7f<>:"|?*\ud800-\udfff]', "_", PureWindowsPath(name).name).strip(". ") or "file"
    return name.encode()[-MAX_NAME_BYTES:].decode(errors="ignore")


def _adopt_table(study: OpenStudy, path: Path) -> None:
    """A file of a name that the draft has takes that file's place. What the study itself uses is never overwritten."""
    stem, dot, suffixes = path.name.partition(".")
    in_use = {name.casefold() for name in study.spec.file_names}
    name = next(
        name
        for number in count(1)
        if (name := f"{stem}{f' ({number})' * (number > 1)}{dot}{suffixes}").casefold() not in in_use
    )
    draft = study.draft if path.name in study.draft.file_names else with_file(study.draft, path)
    path.replace(study.files / name)
    study.save_draft(draft.with_file_names({path.name: name}))


def _adopt_spec(study: OpenStudy, path: Path) -> None:
    """An uploaded study.toml can name only files of its own study."""
    spec = StudySpec.read(path)
    study.save_draft(spec.with_file_names({name: safe_name(name) for name in spec.file_names}))


def _size(size: int) -> str:
    return f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{size / 1e6:,.1f} MB"
