"""A study as one zip: its study.toml, its files and its predictor.

Results are not in it, since they can be made again.
"""

import io
import json
import shutil
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..analysis import report_settings
from ..analysis.errors import InputError, Undecided
from ..analysis.faces.album import names_in
from ..analysis.meta.learned import Predictor
from ..analysis.reading.formats import packed
from ..analysis.reading.formats.file import UPLOAD_MARK, base_name
from ..analysis.reading.formats.folder import Folder
from ..analysis.reading.formats.sheet import Bundle
from ..analysis.study_file import SPEC_FILE, StudySpec
from .names import safe_name
from .open_study import OpenStudy

ABOUT, FORMAT_VERSION = ".scorelens.json", 1
BLOCK_BYTES = 2**22


class _Pipe(io.RawIOBase):
    """A stream that hands on what is written to it, so that the archive needs no room on the server."""

    def __init__(self) -> None:
        self.written: list[bytes] = []

    def write(self, data: Any) -> int:
        self.written.append(bytes(data))
        return len(data)

    def drained(self) -> bytes:
        data, self.written = b"".join(self.written), []
        return data


def exported(study: OpenStudy) -> Iterator[bytes]:
    if not study.is_ready:
        raise InputError("Only a study that has been opened can be exported.")
    spec, predictor = study.spec, study.predictor
    if predictor:  # so that a report of the export has its decisions, as one of the study does
        spec = spec.changed(report=report_settings.checked(study.shared_settings))
    if missing := study.missing(spec):
        raise InputError(f"The study cannot be exported, since {missing[0]} is no longer in the server's data folder.")

    def blocks() -> Iterator[bytes]:
        with zipfile.ZipFile(pipe := _Pipe(), "w") as archive:
            archive.writestr(
                ABOUT, json.dumps({"format": FORMAT_VERSION, "predictor": predictor.to_json() if predictor else None})
            )
            archive.writestr(SPEC_FILE, spec.to_toml())
            for name in spec.file_names:
                with (study.files / name).open("rb") as stream, archive.open(name, "w", force_zip64=True) as out:
                    while block := stream.read(BLOCK_BYTES):
                        out.write(block)
                        yield pipe.drained()
        yield pipe.drained()

    return blocks()


def holds_a_study(path: Path) -> bool:
    """Whether this is an export, a report's zip, or any other zip with a study.toml in it."""
    return zipfile.is_zipfile(path) and any(base_name(name) == SPEC_FILE for name in names_in(path))


def _opened(path: Path) -> Bundle:
    bundle = Folder(path.parent, path.parent / ".unpacked").whole(path.name)
    assert isinstance(bundle, Bundle)
    return bundle


def of_report(path: Path) -> StudySpec | None:
    """The study.toml of a zip that has none of the files that it names, as a report's has not."""
    if SPEC_FILE not in (bundle := _opened(path)).parts:
        return None
    spec = StudySpec.read(packed.member(bundle.file, SPEC_FILE).path, SPEC_FILE)
    return None if bundle.parts.keys() & {name.removeprefix("./") for name in spec.file_names} else spec


def restore(study: OpenStudy, path: Path) -> bool:
    """Make a new study the one in this archive. False if it is no exported study."""
    if not set(names := names_in(path)) >= {ABOUT, SPEC_FILE}:
        return False
    bundle = _opened(path)
    predictor = _predictor(packed.member(bundle.file, ABOUT).path, path.name)
    spec = StudySpec.read(packed.member(bundle.file, SPEC_FILE).path, SPEC_FILE)
    for name in spec.file_names:
        if name not in names or UPLOAD_MARK.sub("", safe_name(name)) != UPLOAD_MARK.sub("", name) or name == SPEC_FILE:
            raise InputError(f"{path.name} is not whole: it lacks {name}.")
    unpacked = {safe_name(name): packed.member(bundle.file, name).path for name in spec.file_names}
    spec = spec.with_file_names({name: safe_name(name) for name in spec.file_names})
    try:
        for name, member in unpacked.items():
            shutil.move(member, study.files / name)
        if predictor:
            study.set_predictor(predictor)
        _publish_or_ask(study, spec)
    except BaseException:
        for name in unpacked:
            study.remove_file(name)
        raise
    return True


def _publish_or_ask(study: OpenStudy, spec: StudySpec) -> None:
    """Publish the study, or keep it as a draft if what an earlier release guessed is now a question."""
    try:
        study.publish(spec)
    except Undecided:
        study.save_draft(spec)


def _predictor(about: Path, name: str) -> Predictor | None:
    try:
        with about.open("rb") as stream:
            description = json.loads(stream.read(10**7))
        if description["format"] > FORMAT_VERSION:
            raise InputError(f"{name} was exported by a newer scorelens. Upgrade to open it.")
        return Predictor.from_json(description["predictor"].encode(), name) if description["predictor"] else None
    except (json.JSONDecodeError, UnicodeDecodeError, KeyError, TypeError, AttributeError):
        raise InputError(f"{name} is a damaged export.") from None
