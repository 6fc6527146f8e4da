"""A source from an array in memory."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ...arrays import Texts
from ...errors import InputError
from ...names import as_text
from ..sources import Source

Names = Sequence[Any] | Texts | None


def source_from_array(name: str, array: Any, subjects: tuple[Names, ...], ids: tuple[Names, ...]) -> Source:
    if isinstance(array, pd.DataFrame) and ids[0] is None and not array.index.equals(pd.RangeIndex(len(array))):
        ids = (array.index.tolist(), array.columns.tolist())
    values = np.asarray(np.ma.filled(array.astype(float), np.nan) if isinstance(array, np.ma.MaskedArray) else array)
    if values.ndim != 2 or not values.size or values.dtype.kind not in "iuf":
        raise InputError(
            f"{name} must be a matrix of numbers, but has the shape {values.shape} and the type {values.dtype}."
        )
    for kind, (probes, gallery) in {"subjects": subjects, "ids": ids}.items():
        if (probes is None) != (gallery is None):
            raise InputError(f"In {name}, give both probe_{kind} and gallery_{kind}, or neither.")
    probe_ids, gallery_ids = (
        np.array(list(map(str, range(size))), object) if labels is None else _texts(f"{side}_ids", labels, size)
        for side, labels, size in zip(("probe", "gallery"), ids, values.shape, strict=True)
    )
    if ids[0] is not None:
        check_unique(name, "row", probe_ids)
        check_unique(name, "column", gallery_ids)
    probe_subjects, gallery_subjects = (
        None if labels is None else _texts(f"{side}_subjects", labels, size)
        for side, labels, size in zip(("probe", "gallery"), subjects, values.shape, strict=True)
    )
    return Source(
        name,
        values,
        probe_ids,
        gallery_ids,
        has_own_ids=ids[0] is not None,
        probe_subjects=probe_subjects,
        gallery_subjects=gallery_subjects,
    )


def check_unique(name: str, axis: str, ids: Texts) -> None:
    repeated = pd.Index(ids, dtype=object).duplicated()
    if repeated.any():
        raise InputError(
            f"In {name}, more than one {axis} has the id '{ids[repeated][0]}'. Give each sample its own id."
        )


def _texts(what: str, labels: Sequence[Any] | Texts, size: int) -> Texts:
    codes, distinct = pd.Series(list(labels), dtype=object).factorize()
    if len(codes) != size:
        raise InputError(f"{what} has {len(codes):,} entries, but that side of the matrix has {size:,}.")
    if (codes < 0).any():
        raise InputError(f"{what} has no value at position {codes.argmin()}.")
    return np.array(list(map(as_text, distinct.tolist())), dtype=object).take(codes)
