"""Sorting each cell of a source into mated, non-mated, a self-comparison or a mirror."""

from typing import Any

import numpy as np

from ...arrays import Bools, Ints
from ...errors import InputError
from ...study.matrix import Matrix
from ...study.pair_list import Kind, PairList
from ...study.scores import Axis, Scores, blocks
from ...study.symmetry import Symmetry, find_symmetry, mirror_each_other
from ..spec import ScoreFile
from .sources import Lines, Source

# Probes against a separate gallery fill little over half of all pairs, and matchers often omit the pairs that failed.
NEARLY_ALL = 0.85


def twin_rows(source: Source, probes: Axis, gallery: Axis) -> Ints:
    """For each gallery sample the probe with its id, or -1.

    If one id has two subjects, or is non-mated with itself, each side has its own numbering and there are none.
    """
    twins, lines = probes.positions(gallery.ids), source.lines
    is_own_numbering = ((twins >= 0) & (probes.subjects[twins] != gallery.subjects)).any()
    if lines and lines.mated is not None and source.truth is None:
        is_own_numbering |= (~lines.mated & (twins[lines.columns] == lines.rows)).any()
    return np.full(len(twins), -1) if is_own_numbering else twins


def classify(
    source: Source, probes: Axis, gallery: Axis, file: ScoreFile, has_subjects: bool, accept_equal: bool
) -> Scores:
    """`has_subjects` is false where each id stands for a subject of its own, for want of any other."""
    twins = twin_rows(source, probes, gallery)
    if has_subjects and (wrong := contradiction(source, probes.subjects, gallery.subjects, twins)):
        said = "mated, but its subjects differ" if wrong[2] else "non-mated, but it has one subject"
        raise InputError(
            f"The labels of {source.name} contradict the subjects: '{probes.ids[wrong[0]]}' with "
            f"'{gallery.ids[wrong[1]]}' is labelled {said}. Check both. If a column of labels holds the matcher's own "
            "decisions, leave it out (--label-column '(none)')."
        )
    shared: dict[str, Any] = {"algorithm": source.algorithm, "partition": source.partition, "values": source.values}
    shared |= {"probes": probes, "gallery": gallery, "distance": source.distance, "accept_equal": accept_equal}
    if source.lines:
        return _pair_list(source, source.lines, shared, twins, file)
    symmetry = find_symmetry(source.values, twins)
    if file.diagonal != "self":
        twins[:] = -1
        symmetry = Symmetry.NONE if symmetry is Symmetry.MIRRORED else symmetry
    return Matrix(**shared, symmetry=symmetry, self_rows=twins, compared=_unordered(source.compared, symmetry, twins))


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


def _unordered(compared: Bools | None, symmetry: Symmetry, twin_rows: Ints) -> Bools | None:
    """Where a pair has no order, it counts if a mask keeps either of its cells."""
    if compared is None or symmetry is Symmetry.NONE:
        return compared
    own = twin_rows if symmetry is Symmetry.MIRRORED else np.arange(len(twin_rows))
    both = compared | compared[np.ix_(own, np.argsort(own))].T
    return (
        None
        if np.count_nonzero(~both) == np.count_nonzero(~both[own, np.arange(len(own))]) and (twin_rows >= 0).all()
        else both
    )


def _pair_list(source: Source, lines: Lines, shared: dict[str, Any], twins: Ints, file: ScoreFile) -> PairList:
    probes, gallery, rows, columns = shared["probes"], shared["gallery"], lines.rows, lines.columns
    kinds = (probes.subjects[rows] == gallery.subjects[columns] if lines.mated is None else lines.mated).astype(np.int8)
    mirrors = None
    if file.diagonal == "self":
        merged, mirrors = mirrored_lines(source, lines, twins)
        kinds[rows == merged] = Kind.SELF
        if mirrors is not None:
            kinds[mirrors], columns = Kind.MIRROR, merged
            shared["probes"] = shared["gallery"] = Axis.union([probes, gallery])
    if lines.left_out is not None:
        kinds[lines.left_out] = Kind.LEFT_OUT
    return PairList(
        **shared,
        rows=rows,
        columns=columns,
        kinds=kinds,
        covariates=lines.covariates,
        unordered=mirrors is not None,
        has_ids=source.has_ids,
        ranked=lines.ranked,
        all_mated=bool(file.all_mated),
    )


def mirrored_lines(source: Source, lines: Lines, twins: Ints) -> tuple[Ints, Ints | None]:
    """Each line's gallery sample in one numbering with the probes, and the second copies of pairs.

    Those are None unless the list holds nearly every pair of its samples: once, or both ways with one score.
    """
    rows, only_gallery = lines.rows, twins < 0
    columns = np.where(only_gallery, source.shape[0] + np.cumsum(only_gallery) - 1, twins)[lines.columns]
    samples, others = source.shape[0] + int(only_gallery.sum()), np.flatnonzero(rows != columns)
    wanted = NEARLY_ALL * samples * (samples - 1) / 2
    if samples < 3 or len(others) < wanted or only_gallery.all():
        return columns, None
    keys = (np.minimum(rows, columns).astype(np.int64) * samples + np.maximum(rows, columns))[others]
    distinct, first, pair = np.unique(keys, return_index=True, return_inverse=True)
    originals = others[first][pair]
    is_copy = rows[others] != rows[originals]
    is_mirrored = mirror_each_other(source.values[others[is_copy]], source.values[originals[is_copy]])
    return columns, others[is_copy] if len(distinct) >= wanted and is_mirrored else None
