"""Several files of one algorithm as one list."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ...arrays import Ints, Texts
from ...errors import InputError
from .lists import samples_of
from .sources import Lines, Source


def stacked(parts: Sequence[Source]) -> Source:
    """The sources of one algorithm and partition, one below the other."""
    if len(parts) == 1:
        return parts[0]
    parts = [part.listed() for part in parts]
    lines = [part.lines for part in parts if part.lines]
    kinds = [(part.has_ids, part.subjects is None, part.mated is None) for part in parts]
    if unlike := [part.name for part, kind in zip(parts, kinds, strict=True) if kind != kinds[0]]:
        raise InputError(
            f"{parts[0].name} and {unlike[0]} are one algorithm, but only one has ids, subjects or labels."
        )
    rows, probes, probe_subjects = _merged_side(parts, 0, [own.rows for own in lines])
    columns, gallery, gallery_subjects = _merged_side(parts, 1, [own.columns for own in lines])
    described = pd.concat([own.covariates for own in lines], ignore_index=True)
    whole = Lines(
        rows,
        columns,
        None if lines[0].mated is None else np.concatenate([own.mated for own in lines if own.mated is not None]),
        described.astype({name: "category" for name, column in described.items() if column.dtype.kind == "O"}),
        np.concatenate([np.zeros(len(own.rows), bool) if own.left_out is None else own.left_out for own in lines]),
        lines[0].ranked,
    )
    values = np.concatenate([part.values for part in parts])
    subjects = (probe_subjects, gallery_subjects) if parts[0].subjects else None
    return replace(parts[0], values=values, ids=(probes, gallery), subjects=subjects, lines=whole)


def _merged_side(parts: Sequence[Source], side: int, places: list[Ints]) -> tuple[Ints, Texts, Texts]:
    samples = pd.concat(
        pd.DataFrame({"id": part.ids[side], "id_subject": (part.subjects or part.ids)[side]}) for part in parts
    )
    codes, ids, subjects = samples_of(parts[0].name, samples, "id")
    starts = np.cumsum([0, *(part.shape[side] for part in parts)])
    assert subjects is not None
    return codes[np.concatenate([start + own for start, own in zip(starts, places, strict=False)])], ids, subjects
