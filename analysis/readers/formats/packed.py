"""Gzip and zip. What is unpacked gets a name of ours, so no member's name can lead out of the cache."""

import gzip
import lzma
import re
import zipfile
from collections.abc import Callable
from functools import partial
from io import BufferedIOBase
from pathlib import Path
from typing import IO

from ...errors import InputError
from .. import limits
from ..content import Bundle, Content
from ..file import File
from . import converted, numpy_files

NOT_DATA = re.compile(
    r"(?i)(^|/)(\.[^./]|__MACOSX/|~\$|read_?me|licen[cs]e|thumbs\.db|desktop\.ini)|\.(md|pdf|docx?|png|jpe?g|py|m|r|sh|toml)$"
)
ZIP = "zip archive"
ZIP_FAULTS = (zipfile.BadZipFile, lzma.LZMAError, RuntimeError, ValueError)


def gunzipped(file: File) -> File:
    def unpack(folder: Path) -> None:
        with file.reading("gzip"), gzip.open(file.path) as stream:
            _copy(file, stream, folder)

    return file.at(file.derived("gunzip", unpack) / "unpacked")


def open_zip(file: File, open_member: Callable[[File], Content | Bundle]) -> Content | Bundle:
    """A workbook and an .npz are zip archives too."""
    with file.reading("a zip archive", *ZIP_FAULTS), zipfile.ZipFile(file.path) as archive:
        sizes = {member.filename: member.file_size for member in archive.infolist() if not member.is_dir()}
    _check_size(file, sum(sizes.values()))
    if sizes.keys() & {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}:
        return converted.open_workbook(file)
    names = [name for name in sizes if not NOT_DATA.search(name)]
    if len(names) > limits.MAX_MEMBERS:
        raise InputError(f"{file.name} holds {len(names):,} files, and the limit is {limits.MAX_MEMBERS:,}.")
    if names and all(name.endswith(".npy") for name in names) and not file.name.endswith(".zip"):
        return numpy_files.open_npz(file, {name.removesuffix(".npy"): member(file, name).path for name in names})
    parts = {name: partial(lambda name: open_member(member(file, name)), name) for name in sizes}
    return Bundle(file, ZIP, parts, names, belong_together=True)


def member(file: File, name: str) -> File:
    def unpack(folder: Path) -> None:
        with file.reading("a zip archive", *ZIP_FAULTS), zipfile.ZipFile(file.path) as archive:
            limits.check_room(file.name, archive.getinfo(name).file_size, folder)
            with archive.open(name) as stream:
                _copy(file, stream, folder)

    return file.part(name).at(file.derived(("member", name), unpack) / "unpacked")


def _copy(file: File, stream: IO[bytes] | BufferedIOBase, folder: Path) -> None:
    with (folder / "unpacked").open("wb") as out:
        while block := stream.read(2**22):
            _check_size(file, out.tell() + len(block))
            out.write(block)


def _check_size(file: File, unpacked: int) -> None:
    packed = file.path.stat().st_size
    if unpacked > (limit := limits.unpacked_limit(packed)):
        raise InputError(
            f"{file.name} unpacks to more than {limits.size_text(limit)}, the limit for a packed file of "
            f"{limits.size_text(packed)}. If it is genuine, unpack it first."
        )
