"""NIST's signature sets, as a table with a row for each presentation in the order of the document."""

from collections.abc import Iterator
from xml.etree.ElementTree import ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from ...errors import InputError
from . import limits
from .file import File
from .frames import frame_sheet
from .sheet import Sheet

FORMAT = "signature set"
# They say where a sample is stored, and nothing about it.
STORAGE_COLUMNS = ("name", "file-name", "file-format", "modality")


def open_set(file: File) -> Sheet:
    limits.check_bytes(file.name, file.path.stat().st_size, limits.MAX_SIGNATURE_SET_BYTES)
    with file.reading("a signature set", ParseError, LookupError, ValueError):
        try:
            rows = list(_presentations(file))
        except DefusedXmlException:
            raise InputError(f"{file.name} defines XML entities, which are never expanded. Remove them.") from None
    if not rows:
        raise InputError(f"{file.name} is XML, but has no biometric-signature with a presentation in it.")
    names = dict.fromkeys(name for row in rows for name in row)
    limits.check_columns(file.name, len(names), limits.MAX_TABLE_COLUMNS)
    order = sorted(names, key=lambda name: name != "name")
    return frame_sheet(file, FORMAT, {name: [row.get(name, "") for row in rows] for name in order})


def _presentations(file: File) -> Iterator[dict[str, str]]:
    with file.path.open("rb") as stream:
        for _, element in iterparse(stream):
            if not _local(element.tag).endswith("biometric-signature"):
                continue
            shared = {_local(key): value for key, value in element.attrib.items()}
            subject = shared.pop("name", "")
            for child in element.iter():
                if _local(child.tag) == "presentation":
                    yield shared | {_local(key): value for key, value in child.attrib.items()} | {"subject": subject}
            element.clear()


def _local(name: str) -> str:
    return name.rpartition("}")[2]
