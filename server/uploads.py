"""Receiving a file in chunks, and adding it to a study's draft."""

import re
import secrets
import shutil
from itertools import count
from pathlib import Path, PureWindowsPath
from typing import IO

from ..analysis.errors import InputError
from ..analysis.readers import limits
from ..analysis.readers.file import outer
from ..analysis.readers.folder import Folder
from ..analysis.readers.proposing import paired, with_file, with_signature_sets
from ..analysis.readers.spec import MAX_SPEC_BYTES, StudySpec
from .workspace import OpenStudy

CHUNK_BYTES = 16 * 2**20
MAX_NAME_BYTES = 150


def check_size(name: str, size: int, folder: Path) -> None:
    """Refuse before the transfer what could not be kept after it."""
    if size <= 0:
        raise InputError(f"{name} is empty.")
    limits.check_bytes(name, size, MAX_SPEC_BYTES if name.endswith(".toml") else limits.MAX_FILE_BYTES)
    limits.check_room(name, size, folder)


def begin(study: OpenStudy, name: str, size: int) -> str:
    """The id of a new upload."""
    upload = f"{secrets.token_hex(8)}-{size}"
    (study.folder / "incoming" / upload).mkdir(parents=True)
    (study.folder / "incoming" / upload / safe_name(name)).touch()
    return upload


def receive(study: OpenStudy, upload: str, offset: int, chunk: IO[bytes]) -> bool:
    """Write one chunk, and say whether it was the last. The same chunk may be sent twice."""
    if (folder := _folder(study, upload)) is None:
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
            _adopt_spec(study, path) if path.suffix == ".toml" else _adopt_file(study, path)
        return finished
    except OSError as error:
        raise InputError(f"{path.name} cannot be stored: {error.strerror}.") from None
    finally:
        if finished:
            shutil.rmtree(folder, ignore_errors=True)


def abandon(study: OpenStudy, upload: str) -> None:
    """A study that this upload was to start goes with it."""
    if folder := _folder(study, upload):
        shutil.rmtree(folder, ignore_errors=True)
    if study.is_empty:
        study.delete()


def _folder(study: OpenStudy, upload: str) -> Path | None:
    folder = study.folder / "incoming" / upload
    return folder if re.fullmatch(r"[0-9a-f]+-\d+", upload) and folder.is_dir() else None


def safe_name(name: str) -> str:
    """A name that stays inside its folder on every system."""
    name = re.sub(r'[\x00-\x1f\x7f<>:"|?*\ud800-\udfff]', "_", PureWindowsPath(name).name).strip(". ") or "file"
    return name.encode()[-MAX_NAME_BYTES:].decode(errors="ignore")


def _adopt_file(study: OpenStudy, path: Path) -> None:
    """A file of a name that the draft has takes that file's place. What the study itself uses is never overwritten."""
    given = path.name
    stem, dot, suffixes = given.partition(".")
    in_use = {name.casefold() for name in study.spec.file_names}
    name = next(
        name
        for number in count(1)
        if (name := f"{stem}{f' ({number})' * (number > 1)}{dot}{suffixes}").casefold() not in in_use
    )
    path, draft = path.rename(path.with_name(name)), study.draft
    replaced = next(
        (
            known
            for known in draft.file_names
            if re.sub(r" \(\d+\)(?=\.|$)", "", known, count=1) == given or known == given
        ),
        None,
    )
    try:
        # Read where it is, so that a bad file never takes the place of a good one.
        proposed = with_file(StudySpec() if replaced else draft, name, Folder(path.parent, study.cache))
    except BaseException:
        study.forget(path)
        raise
    study.remove_file(name)
    path.replace(study.files / name)
    study.save_draft(_replacing(draft, replaced, name) if replaced else paired(proposed, study.reader))


def _replacing(draft: StudySpec, old: str, new: str) -> StudySpec:
    """The choices stay, but for the direction, which the new scores must show for themselves."""
    scores = (file.model_copy(update={"distance": None}) if outer(file.file) == old else file for file in draft.scores)
    return draft.model_copy(update={"scores": tuple(scores)}).with_file_names({old: new})


def _adopt_spec(study: OpenStudy, path: Path) -> None:
    """An uploaded study.toml can name only files of its own study."""
    spec = StudySpec.read(path)
    spec = spec.with_file_names({name: safe_name(name) for name in spec.file_names})
    study.save_draft(with_signature_sets(spec, study.reader))
