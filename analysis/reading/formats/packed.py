"""Gzip, zip and tar. What is unpacked gets a name of ours, so no member's name can lead out of the cache."""

import gzip
import lzma
import re
import tarfile
import zipfile
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from ...errors import InputError
from . import arrays, converted, limits
from .file import File
from .sheet import Bundle, Sheet

LITTER = re.compile(r"(?i)(^|/)(\.[^./]|__MACOSX/|~\$|thumbs\.db|desktop\.ini)")
NOT_DATA = re.compile(r"(?i)(^|/)(read_?me|licen[cs]e)|\.(md|pdf|docx?|png|jpe?g|py|m|r|sh)$")
ZIP, TAR = "zip archive", "tar archive"
BLOCK_BYTES = 2**20
ZIP_FAULTS = (zipfile.BadZipFile, lzma.LZMAError, RuntimeError, ValueError)

Opener = Callable[[File], Sheet | Bundle]


def gunzipped(file: File) -> File:
    def unpack(folder: Path) -> None:
        with file.reading("gzip"), gzip.open(file.path) as stream:
            _copy(file, stream, folder)

    return file.at(file.derived("gunzip", unpack) / "unpacked")


def open_zip(file: File, open_member: Opener) -> Bundle:
    """A workbook and an .npz are zip archives too."""
    with file.reading("a zip archive", *ZIP_FAULTS), zipfile.ZipFile(file.path) as archive:
        sizes = {member.filename: member.file_size for member in archive.infolist() if not member.is_dir()}
    _check_size(file, sum(sizes.values()))
    if sizes.keys() & {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}:
        return converted.open_workbook(file)
    bundle = _archive(file, ZIP, sizes, open_member)
    if sizes and all(name.endswith(".npy") for name in sizes) and not file.name.endswith(".zip"):
        named = {name.removesuffix(".npy"): arrays.mapped(member(file, name)) for name in sizes}
        return arrays.variables(file, "NumPy archive", named, {})
    return bundle


def open_tar(file: File, open_member: Opener) -> Bundle:
    with file.reading("a tar archive", tarfile.TarError), tarfile.open(file.path, "r:") as archive:
        sizes = {member.name: member.size for member in archive if member.isfile()}
    _check_size(file, sum(sizes.values()))
    return _archive(file, TAR, sizes, open_member)


def _archive(file: File, kind: str, sizes: Mapping[str, int], open_member: Opener) -> Bundle:
    names = [name for name in sizes if not LITTER.search(name)]
    left_out = {name: "no data, by its name" for name in names if NOT_DATA.search(name)}
    left_out |= {name: "settings that were not applied" for name in names if name.endswith(".toml")}
    if (count := len(names) - len(left_out)) > limits.MAX_MEMBERS:
        raise InputError(f"{file.name} holds {count:,} files, and the limit is {limits.MAX_MEMBERS:,}.")
    parts = {name: partial(lambda name: open_member(member(file, name, kind)), name) for name in names}
    return Bundle(file, kind, parts, left_out)


def member(file: File, name: str, kind: str = ZIP) -> File:
    def unpack(folder: Path) -> None:
        with file.reading(f"a {kind}", tarfile.TarError, *ZIP_FAULTS):
            if kind == TAR:
                with tarfile.open(file.path, "r:") as tar:
                    _copy(file, tar.extractfile(name), folder)
            else:
                with zipfile.ZipFile(file.path) as archive, archive.open(name) as stream:
                    limits.check_room(file.name, archive.getinfo(name).file_size, folder)
                    _copy(file, stream, folder)

    return file.part(name).at(file.derived(("member", name), unpack) / "unpacked")


def _copy(file: File, stream: Any, folder: Path) -> None:
    """Unpack, as long as all that has come out of the outermost file stays within its limit."""
    others = 0
    with (folder / "unpacked").open("wb") as out:
        while block := stream.read(BLOCK_BYTES):
            if out.tell() == BLOCK_BYTES:  # small members are spared the counting
                others = sum(path.stat().st_size for path in file.cache.glob("[!.]*/unpacked") if path != file.path)
            _check_size(file, others + out.tell() + len(block))
            out.write(block)


def _check_size(file: File, unpacked: int) -> None:
    if unpacked > (limit := limits.unpacked_limit(file.packed_bytes)):
        raise InputError(
            f"{file.name} unpacks to more than {limits.size_text(limit)}, the limit for a packed file of "
            f"{limits.size_text(file.packed_bytes)}. If it is genuine, unpack it first."
        )
