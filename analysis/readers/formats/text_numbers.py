"""Lines of text as rows of numbers.

Arrow's CSV reader pays for each column in each block, which is slow and large for thousands of columns. Here all the
cells of a block are one array.
"""

import csv
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..sheet import NumberBlock
from ..values import NO_SCORE


class Irregular(ValueError):
    """A line has another number of cells, or a cell is no number."""


def number_block(
    lines: Any, delimiter: str, mark: str, width: int, texts: Sequence[int], numbers: Sequence[int]
) -> NumberBlock:
    rows = pc.split_pattern(lines, delimiter)
    is_plain = pc.all(pc.equal(pc.list_value_length(rows), width)).as_py()
    if not is_plain or any(pc.any(pc.match_substring(pc.list_element(rows, column), '"')).as_py() for column in texts):
        parsed = [row for row in csv.reader(lines.to_pylist(), delimiter=delimiter) if "".join(row).strip(" \t\x1a")]
        if any(len(row) != width for row in parsed):
            raise Irregular
        rows = pa.array(parsed, pa.list_(pa.string()))
    is_number = np.zeros(width, bool)
    is_number[numbers] = True
    cells = pc.list_flatten(rows).filter(np.tile(is_number, len(rows)))
    values = _floats(cells, mark).to_numpy(zero_copy_only=False).reshape(len(rows), len(numbers))
    return [pc.list_element(rows, column) for column in texts], values


def _floats(cells: Any, mark: str) -> Any:
    if mark == ",":
        if pc.any(pc.match_substring_regex(cells, r"\d\.|\.\d")).as_py():
            raise Irregular
        cells = pc.replace_substring(cells, ",", ".")
    try:
        return pc.cast(cells, pa.float64())
    except pa.ArrowInvalid:
        cells = pc.utf8_trim(cells, ' "\t\u00a0')
        return pc.cast(pc.if_else(pc.is_in(pc.utf8_lower(cells), pa.array(NO_SCORE)), None, cells), pa.float64())
