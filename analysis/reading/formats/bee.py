"""NIST's BEE matrices and masks: four lines of text, then the raw values row by row."""

import re
from typing import Any

import numpy as np

from ...errors import InputError
from .arrays import ArraySheet
from .file import File, base_name

START = rb"[SDM]2\r?\n([^\n]*\n){2}M[FB] "
HEADER = re.compile(rb"([SDM])2\r?\n([^\n]*)\n([^\n]*)\nM([FB]) +(\d+) +(\d+) +(\x78\x56\x34\x12|\x12\x34\x56\x78)\n")
MASK = "BEE mask"
MATED, NON_MATED, IGNORED = 0xFF, 0x7F, 0x00


def open_matrix(file: File) -> ArraySheet:
    with file.reading("a BEE matrix"), file.path.open("rb") as stream:
        header = HEADER.match(stream.read(4096))
    if header is None:
        raise InputError(
            f"{file.name} starts like a BEE matrix, but its fourth line does not give rows, columns and byte order."
        )
    kind, gallery, probes, cell, rows, columns, order = header.groups()
    shape = (int(rows), int(columns))
    dtype = np.dtype("u1" if cell == b"B" else "<f4" if order[0] == 0x78 else ">f4")
    wanted, actual = shape[0] * shape[1] * dtype.itemsize, file.path.stat().st_size - header.end()
    if wanted != actual or not wanted:
        raise InputError(
            f"{file.name} should hold {shape[0]:,} × {shape[1]:,} values in {wanted:,} bytes, but has {actual:,}."
        )
    probe_set, gallery_set = (base_name(name.decode(errors="replace").strip()) for name in (probes, gallery))
    values = file.array(dtype, shape, header.end())
    says: dict[str, Any] = {"described_in": (probe_set, gallery_set), "distance": kind == b"D" or None}
    return ArraySheet(file, MASK if cell == b"B" else "BEE matrix", [""] * shape[1], values, has_header=False, **says)
