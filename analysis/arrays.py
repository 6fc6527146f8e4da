"""The kinds of array that pass between modules, and a few operations on them."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]
Texts = NDArray[np.object_]


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """The concatenation of `arange(start, start + length)` for each start and length."""
    ends = np.cumsum(lengths)
    positions: Ints = np.arange(lengths.sum()) + np.repeat(starts - ends + lengths, lengths)
    return positions


def sum_by(codes: Ints, values: Floats, size: int = 0) -> Floats:
    return np.asarray(np.bincount(codes, values, size), float)


def factorize(texts: "Texts | pd.Series[str]", sort: bool = False) -> tuple[Ints, "pd.Index[str]"]:
    """A code for each text, and the distinct texts."""
    codes, distinct = pd.Index(texts, dtype="str").factorize(sort=sort)
    return codes, pd.Index(distinct)


def positions_in(known: Texts, ids: Texts) -> Ints:
    """The position of each id among the known ones, or -1."""
    return pd.Index(known, dtype=object).get_indexer(pd.Index(ids, dtype=object))


def is_among(texts: Any, known: Any) -> Bools:
    """Whether each text is among the known ones. The `isin` of pandas does this in a Python loop."""
    return np.asarray(pc.is_in(pa.array(texts, pa.large_string()), pa.array(known, pa.large_string())))


def renumber(keys: Ints, bound: int) -> tuple[Ints, Ints]:
    """`np.unique(keys, return_inverse=True)` for keys below `bound`, without a sort where the bound is small."""
    if bound > 8 * len(keys):
        return np.unique(keys, return_inverse=True)
    present = np.zeros(bound, bool)
    present[keys] = True
    return np.flatnonzero(present), (np.cumsum(present) - 1)[keys]
