"""One module for each file format. A file is known by its first bytes, whatever its name."""

import re
from collections.abc import Callable
from functools import partial

from ...errors import InputError
from ..content import Bundle, Content
from ..file import File
from . import bee, columnar, converted, numpy_files, packed, signature_sets, text

MAX_NESTING = 3


def open_file(file: File, depth: int = 0) -> Content | Bundle:
    if depth > MAX_NESTING:
        raise InputError(f"{file.name} is packed more than {MAX_NESTING} times over. Unpack it first.")
    inner = partial(open_file, depth=depth + 1)
    openers: dict[bytes, Callable[[File], Content | Bundle]] = {
        rb"\x1f\x8b": lambda file: inner(packed.gunzipped(file)),
        rb"PK(\x03\x04|\x05\x06)": lambda file: packed.open_zip(file, inner),
        rb"\x93NUMPY": numpy_files.open_npy,
        rb"PAR1": columnar.open_parquet,
        rb"\xd0\xcf\x11\xe0": converted.open_workbook,
        rb"MATLAB \d\.\d MAT-file|\x89HDF": converted.open_variables,
        bee.START: bee.open_matrix,
        rb"(\xef\xbb\xbf)?\s*<(\?xml|!|[\w:-]*signature)|(\xff\xfe|\xfe\xff\0)<\0": signature_sets.open_set,
    }
    with file.reading("a file"), file.path.open("rb") as stream:
        start = stream.read(4096)
    return next((opener for magic, opener in openers.items() if re.match(magic, start)), text.open_text)(file)
