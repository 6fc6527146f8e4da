"""The subjects that labels imply: samples that mated pairs connect are one subject's."""

import numpy as np
import pandas as pd

from ...arrays import Ints, Texts, factorize, positions_in
from ..read.classify import contradiction
from ..read.sources import Lines, Source

# In a sparse list two groups may be one person whose samples were never compared. Non-mated pairs must rule that out.
TOLD_APART = 0.9


def implied_subjects(source: Source) -> tuple[Texts, Texts] | None:
    """The subjects of the probes and of the gallery. Each is named for its folder, or its first gallery id.

    None if there are no labels, or they do not settle the subjects.
    """
    lines = source.lines
    if source.truth:
        rows, columns = source.truth.rows, source.truth.columns
    elif lines and lines.mated is not None and source.has_ids:
        rows, columns = lines.rows[lines.mated], lines.columns[lines.mated]
    else:
        return None
    twins = positions_in(*source.ids)
    if len(rows) and (folders := _folders(source, twins)):
        return folders
    shared = np.flatnonzero(twins >= 0)
    # Equal ids are one sample or one subject, unless each side has its own numbering.
    probes, gallery = _groups(source, np.concatenate([rows, twins[shared]]), np.concatenate([columns, shared]))
    if is_own_numbering := contradiction(source, probes, gallery, twins) is not None:
        probes, gallery = _groups(source, rows, columns)
        if not len(shared) or contradiction(source, probes, gallery, np.full(len(twins), -1)):
            return None
    is_settled = source.truth is not None or (lines is not None and _told_apart(lines, probes, gallery))
    return _named(source, probes, gallery, is_own_numbering) if is_settled else None


def _folders(source: Source, twins: Ints) -> tuple[Texts, Texts] | None:
    """The ids' first folders, as in VoxCeleb, if there are several and every label agrees with them."""
    ids = pd.Series(np.concatenate(source.ids), dtype="str")
    if not ids.str.contains("^[^/]+/").all():
        return None
    codes, folders = factorize(ids.str.replace("/.*", "", regex=True))
    probes, gallery = np.split(codes, [source.shape[0]])
    if len(folders) < 2 or contradiction(source, probes, gallery, twins):
        return None
    names = folders.to_numpy(dtype=object)
    return names[probes], names[gallery]


def _groups(source: Source, rows: Ints, columns: Ints) -> tuple[Ints, Ints]:
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    probes, size = source.shape[0], sum(source.shape)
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
    probe_names = source.ids[0] + " (probe)" if is_own_numbering else source.ids[0]
    for groups, ids in ((probes, probe_names), (gallery, source.ids[1])):
        last_first = np.argsort(ids.astype(str))[::-1]
        names[groups[last_first]] = ids[last_first]
    return names[probes], names[gallery]
