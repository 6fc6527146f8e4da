"""Deciding what each cell of a source is: mated, non-mated, a self-comparison or a mirror."""

from dataclasses import replace

import numpy as np

from ...arrays import Bools, Floats, Ints
from ...errors import InputError
from ..matrix import Matrix
from ..pair_list import Kind, PairList
from ..scores import Axis, Scores
from ..sources import WHOLE_STUDY, Lines, Source
from ..symmetry import Symmetry, find_symmetry, mirror_each_other
from .implied import contradiction

DIRECTION_SAMPLE = 5_000
# Probes against a separate gallery fill little over half of all pairs, and matchers often omit the pairs that failed.
NEARLY_ALL = 0.85


class LooksLikeDistance(InputError):
    """Nobody said which way the scores run, and mated pairs have the lower ones."""

    def __init__(self, source: Source) -> None:
        super().__init__(
            f"In {source.name}, mated pairs score lower than non-mated ones, so the scores look like distances. "
            "Say that lower is better (--distance, or distance=True), or that higher is (--similarity, or "
            "distance=False)."
        )
        self.file = source.file


def classify(source: Source, probes: Axis, gallery: Axis, ids_name_samples: bool) -> Scores:
    """`ids_name_samples` is false where an id is its own subject."""
    shared = (source.algorithm or source.name, source.partition or WHOLE_STUDY)
    _check_mates_are_known(source)
    twin_rows = probes.positions(gallery.ids)
    # If one id has two subjects, each side has its own numbering, and equal ids mean nothing.
    if ((twin_rows >= 0) & (probes.subjects[twin_rows] != gallery.subjects)).any():
        twin_rows[:] = -1
    scores: Scores
    if source.lines is None:
        _check_labels(source, probes, gallery, twin_rows)
        symmetry = find_symmetry(source.values, twin_rows)
        if not _equal_ids_are_one_sample(source, symmetry is not Symmetry.NONE, ids_name_samples):
            twin_rows[:] = -1
            symmetry = Symmetry.NONE if symmetry is Symmetry.MIRRORED else symmetry
        scores = Matrix(
            *shared,
            probes,
            gallery,
            source.values,
            distance=bool(source.distance),
            symmetry=symmetry,
            self_rows=twin_rows,
            compared=_unordered(source.compared, symmetry, twin_rows),
        )
    else:
        scores = _pair_list(source, source.lines, shared, probes, gallery, twin_rows, ids_name_samples)
    if source.distance is None and mated_score_worse(scores):
        raise LooksLikeDistance(source)
    return scores


def _check_mates_are_known(source: Source) -> None:
    if source.lines and not source.lines.has_ids and source.lines.mated is None:
        raise InputError(
            f"{source.name} has scores, but neither ids nor labels. Add a file of labels in the same order, or give "
            "the mated and the non-mated scores as two files with names such as a_genuine.txt and a_impostor.txt."
        )
    has_mates = source.has_own_ids or source.truth or source.diagonal or source.probe_subjects is not None
    if source.why_no_diagonal and not has_mates:
        raise InputError(f"{source.name} has no ids. {source.why_no_diagonal}")
    rows, columns = len(source.probe_ids), len(source.gallery_ids)
    if not source.has_own_ids and source.probe_subjects is None and rows != columns:
        raise InputError(
            f"{source.name} has {rows:,} rows and {columns:,} columns but no ids, so its mated pairs are unknown. "
            "Add a table of the probes and one of the gallery in that order, or a mask. If each row is an embedding, "
            "read the file as embeddings (--metric cosine, or metric='cosine'). Only a square matrix is taken to have "
            "its mates on the diagonal."
        )


def _check_labels(source: Source, probes: Axis, gallery: Axis, twin_rows: Ints) -> None:
    if found := contradiction(source, probes.subjects, gallery.subjects, twin_rows):
        row, column, is_mated = found
        said = "mated, but its subjects differ" if is_mated else "non-mated, but it has one subject"
        raise InputError(
            f"The labels of {source.name} contradict the subjects: '{probes.ids[row]}' with '{gallery.ids[column]}' is "
            f"labelled {said}. Check both. If a column of labels holds the matcher's own decisions, remove it."
        )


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


def _equal_ids_are_one_sample(source: Source, symmetric: bool, ids_name_samples: bool) -> bool:
    if source.diagonal:
        return source.diagonal == "self"
    if symmetric and not ids_name_samples:
        raise InputError(
            f"{source.name} is symmetric, and no subject has a second sample in it, so its diagonal may hold either "
            "mated pairs or samples compared with themselves. Give the subjects, in a covariate table or as a pattern "
            "in the ids, or say whether the diagonal is 'mated' or 'self' (on the Files page, with --diagonal, or as "
            "the option diagonal)."
        )
    return symmetric or (ids_name_samples and source.has_own_ids)


def _pair_list(
    source: Source,
    lines: Lines,
    shared: tuple[str, str],
    probes: Axis,
    gallery: Axis,
    twin_rows: Ints,
    ids_name_samples: bool,
) -> PairList:
    rows, columns = lines.rows, lines.columns
    mated = probes.subjects[rows] == gallery.subjects[columns]
    if lines.mated is not None:
        if ids_name_samples or source.probe_subjects is not None:
            _check_labels(source, probes, gallery, twin_rows)
        elif source.truth is None and (~lines.mated & (twin_rows[columns] == rows)).any():
            twin_rows[:] = -1  # each side has its own numbering
        ids_name_samples |= bool((lines.mated & ~mated).any())
        mated = lines.mated
    kinds = mated.astype(np.int8)

    # Both sides' samples in one numbering, the probes first.
    only_gallery = twin_rows < 0
    merged = np.where(only_gallery, len(probes) + np.cumsum(only_gallery) - 1, twin_rows)[columns]
    mirrors = _mirrors(rows, merged, source.values, len(probes) + int(only_gallery.sum()))
    unordered = False
    if _equal_ids_are_one_sample(source, mirrors is not None and bool((rows == merged).any()), ids_name_samples):
        kinds[rows == merged] = Kind.SELF
        if mirrors is not None:
            kinds[mirrors], columns, unordered = Kind.MIRROR, merged, True
            extra = replace(gallery, ids=gallery.ids[only_gallery], subjects=gallery.subjects[only_gallery])
            probes = gallery = Axis(
                np.concatenate([probes.ids, extra.ids]), np.concatenate([probes.subjects, extra.subjects])
            )
    if lines.left_out is not None:
        kinds[lines.left_out] = Kind.LEFT_OUT
    return PairList(
        *shared,
        probes,
        gallery,
        source.values,
        distance=bool(source.distance),
        rows=rows,
        columns=columns,
        kinds=kinds,
        covariates=lines.covariates,
        unordered=unordered,
        has_ids=lines.has_ids,
        ranked=lines.ranked,
    )


def _mirrors(rows: Ints, columns: Ints, values: Floats, samples: int) -> Ints | None:
    """The second copies, if the list holds nearly every pair of its samples: once, or both ways with one score."""
    lines = np.flatnonzero(rows != columns)
    wanted = NEARLY_ALL * samples * (samples - 1) / 2
    if samples < 3 or len(lines) < wanted:
        return None
    keys = (np.minimum(rows, columns).astype(np.int64) * samples + np.maximum(rows, columns))[lines]
    distinct, first, pair = np.unique(keys, return_index=True, return_inverse=True)
    originals = lines[first][pair]
    reversed_ = rows[lines] != rows[originals]
    if len(distinct) < wanted or not mirror_each_other(values[lines[reversed_]], values[originals[reversed_]]):
        return None
    return np.asarray(lines[reversed_])


def mated_score_worse(scores: Scores) -> bool:
    mated = scores.mated.scores[:: max(scores.cells.mated // DIRECTION_SAMPLE, 1)]
    mated, non_mated = (
        np.sort(found[np.isfinite(found)]) for found in (mated, scores.non_mated_sample(DIRECTION_SAMPLE))
    )
    if not len(mated) or not len(non_mated):
        return False
    below = np.searchsorted(non_mated, mated) + np.searchsorted(non_mated, mated, side="right")
    area = below.mean() / (2 * len(non_mated))  # under the ROC curve
    chance_error = np.sqrt((1 / len(mated) + 1 / len(non_mated)) / 12)
    return bool(area < max(0.25, 0.5 - 3 * chance_error))
