"""The first step: bytes to named tables and arrays. A file is known by its first bytes, whatever its name."""

import re
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ...errors import InputError
from . import arrays, bee, converted, frames, packed, signature_sets, text
from .file import File
from .sheet import Bundle, Sheet

MAX_NESTING = 3


def open_file(file: File, depth: int = 0) -> Sheet | Bundle:
    if depth > MAX_NESTING:
        raise InputError(f"{file.name} is packed more than {MAX_NESTING} times over. Unpack it first.")
    inner = partial(open_file, depth=depth + 1)
    openers: dict[bytes, packed.Opener] = {
        rb"\x1f\x8b": lambda file: inner(packed.gunzipped(file)),
        rb"PK(\x03\x04|\x05\x06)": lambda file: packed.open_zip(file, inner),
        rb"(?s).{257}ustar[\0 ]": lambda file: packed.open_tar(file, inner),
        rb"\x93NUMPY": arrays.open_npy,
        rb"PAR1": frames.open_parquet,
        rb"\xd0\xcf\x11\xe0": converted.open_workbook,
        rb"MATLAB \d\.\d MAT-file|\x89HDF": converted.open_variables,
        bee.START: bee.open_matrix,
        rb"(\xef\xbb\xbf)?\s*<(\?xml|!|[\w:-]*signature)|(\xff\xfe|\xfe\xff\0)<\0": signature_sets.open_set,
    }
    with file.reading("a file"), file.path.open("rb") as stream:
        start = stream.read(4096)
    return next((opener for magic, opener in openers.items() if re.match(magic, start)), text.open_text)(file)


def open_object(file: File, given: Any, variables: dict[str, Any]) -> Sheet:
    """A DataFrame, a Series, or anything that NumPy takes for an array."""
    is_records = isinstance(given, list) and given and isinstance(given[0], dict)
    if is_records or isinstance(given, pd.DataFrame | pd.Series):
        return frames.open_frame(file, pd.DataFrame(given))
    with file.reading("a table or an array", ValueError, TypeError):
        array = np.ma.filled(given.astype(float), np.nan) if isinstance(given, np.ma.MaskedArray) else np.asarray(given)
    return arrays.array_sheet(file, "array", array, beside=variables)
