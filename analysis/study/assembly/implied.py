"""The subjects that labels imply: samples that mated pairs connect are one subject's."""

import numpy as np
import pandas as pd

from ...arrays import Bools, Ints, Texts, factorize, positions_in
from ..scores import blocks
from ..sources import Lines, Source

# In a sparse list two groups may be one person whose samples were never compared. Non-mated pairs must rule that out.
TOLD_APART = 0.9


def implied_subjects(source: Source) -> tuple[Texts, Texts] | None:
    """Each is named for its folder, or its first gallery id.

    None if there are no labels, or they do not settle the subjects.
    """
    lines = source.lines
    if source.truth:
        rows, columns = source.truth.rows, source.truth.columns
    elif lines and lines.mated is not None and lines.has_ids:
        rows, columns = lines.rows[lines.mated], lines.columns[lines.mated]
    else:
        return None
    twins = positions_in(source.probe_ids, source.gallery_ids)
    if len(rows) and (folders := _folders(source, twins)):
        return folders
    shared = np.flatnonzero(twins >= 0)
    # Equal ids are one sample or one subject, unless each side has its own numbering.
    for is_own_numbering in (False, True)[: 1 + bool(len(shared))]:
        kept = shared[:0] if is_own_numbering else shared
        probes, gallery = _groups(source, np.concatenate([rows, twins[kept]]), np.concatenate([columns, kept]))
        own_twins = np.full(len(twins), -1) if is_own_numbering else twins
        if contradiction(source, probes, gallery, own_twins) is None:
            is_settled = source.truth is not None or (lines is not None and _told_apart(lines, probes, gallery))
            return _named(source, probes, gallery, is_own_numbering) if is_settled else None
    return None


def contradiction(source: Source, probes: Ints, gallery: Ints, twins: Ints) -> tuple[int, int, bool] | None:
    """The first pair whose label and subjects disagree, and its label. `twins` has each column's own row, or -1."""
    if (lines := source.lines) and lines.mated is not None:
        wrong = lines.mated != (probes[lines.rows] == gallery[lines.columns])
        # True pairs do not list a sample with itself.
        wrong &= (twins[lines.columns] != lines.rows) | (source.truth is None)
        wrong &= True if lines.left_out is None else ~lines.left_out
        first = int(wrong.argmax())
        return (int(lines.rows[first]), int(lines.columns[first]), bool(lines.mated[first])) if wrong[first] else None
    if source.truth is None:
        return None
    rows, columns = source.truth.rows, source.truth.columns
    if len(apart := np.flatnonzero(probes[rows] != gallery[columns])):
        return int(rows[apart[0]]), int(columns[apart[0]]), True
    shared = np.flatnonzero(twins >= 0)
    if len(shared) == len(twins) == len(probes):  # all against all, where a pair has no order
        rows, columns = np.concatenate([rows, twins[columns]]), np.concatenate([columns, np.argsort(twins)[rows]])
    rows, columns = np.concatenate([rows, twins[shared]]), np.concatenate([columns, shared])
    order = np.argsort(rows)
    rows, columns = rows[order], columns[order]
    for block in blocks(len(probes), len(gallery)):
        unexplained: Bools = probes[block, None] == gallery
        within = slice(*np.searchsorted(rows, [block.start, block.stop]))
        unexplained[rows[within] - block.start, columns[within]] = False
        unexplained &= True if source.compared is None else source.compared[block]
        if unexplained.any():
            row, column = np.argwhere(unexplained)[0]
            return block.start + int(row), int(column), False
    return None


def _folders(source: Source, twins: Ints) -> tuple[Texts, Texts] | None:
    """The ids' first folders, as in VoxCeleb, if there are several and every label agrees with them."""
    ids = pd.Series(np.concatenate([source.probe_ids, source.gallery_ids]), dtype="str")
    if not ids.str.contains("^[^/]+/").all():
        return None
    codes, folders = factorize(ids.str.replace("/.*", "", regex=True))
    probes, gallery = np.split(codes, [len(source.probe_ids)])
    if len(folders) < 2 or contradiction(source, probes, gallery, twins):
        return None
    names = folders.to_numpy(dtype=object)
    return names[probes], names[gallery]


def _groups(source: Source, rows: Ints, columns: Ints) -> tuple[Ints, Ints]:
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    probes, size = len(source.probe_ids), len(source.probe_ids) + len(source.gallery_ids)
    edges = coo_array((np.ones(len(rows), bool), (rows, columns.astype(np.int64) + probes)), shape=(size, size))
    groups = connected_components(edges, directed=False)[1]
    return groups[:probes], groups[probes:]


def _told_apart(lines: Lines, probes: Ints, gallery: Ints) -> bool:
    """Whether nearly every two groups with mated pairs also have a non-mated pair between them."""
    one, other = probes[lines.rows].astype(np.int64), gallery[lines.columns].astype(np.int64)
    has_pairs = np.bincount(one[one == other], minlength=max(probes.max(), gallery.max()) + 1) > 0
    between = has_pairs[one] & has_pairs[other] & (one != other)
    needed = TOLD_APART * has_pairs.sum() * (has_pairs.sum() - 1) / 2
    keys = (np.minimum(one, other) * len(has_pairs) + np.maximum(one, other))[between]
    return bool(len(keys) >= needed and len(pd.unique(keys)) >= max(needed, 1))


def _named(source: Source, probes: Ints, gallery: Ints, is_own_numbering: bool) -> tuple[Texts, Texts]:
    names = np.empty(max(probes.max(), gallery.max()) + 1, object)
    probe_names = source.probe_ids + " (probe)" if is_own_numbering else source.probe_ids
    for groups, ids in ((probes, probe_names), (gallery, source.gallery_ids)):
        last_first = np.argsort(ids.astype(str))[::-1]
        names[groups[last_first]] = ids[last_first]
    return names[probes], names[gallery]
