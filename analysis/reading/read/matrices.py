"""Matrices of scores or of labels, and embeddings, as sources."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from ...arrays import Bools, Floats, Texts
from ...errors import InputError
from ...study.embeddings import Embeddings
from ...study.mapped import scratch_array
from ...study.scores import blocks
from ..formats import bee, limits
from ..formats.cells import is_number, value_of
from ..formats.sheet import Grid, Sheet
from ..spec import LabelFile, ScoreFile, named
from .sources import GALLERY_MARK, Source, Truth, numbered
from .values import as_ids, covariate_columns, covariates

CACHE_KEYS = {"metric", "feature_columns", "probes", "header", "comments"}  # that the scores of embeddings depend on


def read_matrix(sheet: Sheet, file: LabelFile) -> Source:
    """Ids on one axis alone serve for both."""
    in_rows = [name for name in named(file.probe_column) if name in sheet.places]
    left_out = {*in_rows, *file.unused_columns}
    columns = [name for name in sheet.columns if name not in left_out]
    values, beside = _grid(sheet, in_rows, columns)
    step = -1 if file.probes == "columns" else 1
    values = values.T if step < 0 else values
    own = (beside[0] if beside else None, None if file.gallery_column else pd.Series(columns, dtype="str"))[::step]
    ids, subjects = [], []
    for side, cells, size in zip(("probe", "gallery"), own, values.shape, strict=True):
        for name in set(named(getattr(file, f"{side}_column"))) - set(in_rows):
            cells = sheet.texts(name).rename(name)
        ids.append(None if cells is None else _checked(sheet, cells, size, side, is_unique=True))
        for name in named(getattr(file, f"{side}_subject_column")):
            subjects.append(_checked(sheet, sheet.texts(name).rename(name), size, side))
    if isinstance(file, ScoreFile) and file.diagonal == "none":  # new searches, which need no ids
        made = numbered(values.shape[0], "probe "), numbered(values.shape[1])
        ids = [own if given is None else given for given, own in zip(ids, made, strict=True)]
    known = [each for each in ids if each is not None]
    if len(subjects) == 1 or (len(known) == 1 and (sheet.beside or values.shape[0] != values.shape[1])):
        raise InputError(
            f"{sheet.name} has ids or subjects for only one of its axes. Give both, or, if each row is an embedding, "
            "say how to compare them (--metric cosine, or metric='cosine'). For new searches, whose mates are "
            "unknown, give --diagonal none."
        )
    return Source(
        sheet.name,
        values,
        (known[0], known[-1]) if known else (numbered(values.shape[0]), numbered(values.shape[1])),
        has_ids=bool(known),
        subjects=(subjects[0], subjects[-1]) if subjects else None,
    )


def _grid(sheet: Sheet, texts: Sequence[str], numbers: Sequence[str]) -> Grid:
    if not numbers:
        raise InputError(f"With these choices, {sheet.name} has no column of numbers left to read.")
    return sheet.grid(texts, numbers)


def _checked(sheet: Sheet, cells: "pd.Series[str]", size: int, side: str, is_unique: bool = False) -> Texts:
    cells = as_ids(cells)
    if len(cells) != size:
        raise InputError(
            f"In {sheet.name}, {cells.name} has {len(cells):,} entries, but there are {size:,} {side} samples."
        )
    if (cells == "").any():
        lack = "no id" if is_unique else f"nothing in {cells.name}"
        raise InputError(f"In {sheet.name}, {side} sample {(cells == '').argmax() + 1:,} has {lack}.")
    if is_unique and not cells.is_unique:
        raise InputError(
            f"In {sheet.name}, more than one {side} sample has the id '{cells[cells.duplicated()].iloc[0]}'. "
            "Give each sample its own id. If this is a list of pairs, name its columns (--score-column), and if it "
            "holds embeddings, say how to compare them (--metric cosine)."
        )
    return cells.to_numpy(dtype=object)


def read_mask(sheet: Sheet, file: LabelFile) -> Source:
    """BEE's bytes, or 1 for mated, 0 or −1 for non-mated and a blank for a cell to leave out."""
    mask = read_matrix(sheet, file)
    is_bee = sheet.format == bee.MASK or (mask.values.dtype == np.uint8 and mask.values.max() > 1)
    mated, compared = [], np.empty(mask.shape, bool)
    for rows in blocks(*mask.shape):
        block = mask.values[rows]
        is_mated: Bools = block == (bee.MATED if is_bee else 1)
        compared[rows] = is_mated | ((block == bee.NON_MATED) if is_bee else (block == 0) | (block == -1))
        unknown = ~compared[rows] & ((block != bee.IGNORED) if is_bee else ~np.isnan(block))
        if unknown.any():
            row, column = np.argwhere(unknown)[0]
            raise InputError(
                f"{sheet.name} is no mask: row {rows.start + row + 1:,}, column {column + 1:,} holds "
                f"{block[row, column]:g}, which says neither mated nor non-mated."
            )
        mated.append(np.argwhere(is_mated) + np.array([rows.start, 0]))
    return replace(mask, truth=Truth(*np.concatenate(mated).T), compared=compared)


def without_marks(source: Source, missing: Sequence[str] | None) -> Source:
    """With NaN for the numbers that mark a failed comparison."""
    marks = [value_of(mark) for mark in missing or () if is_number(mark)]
    if not marks or source.embeddings:
        return source
    values = source.values.reshape(len(source.values), -1)
    dtype = np.result_type(values.dtype, np.float32)
    with np.errstate(over="ignore"):
        marked = np.array(marks, dtype)
    rows = (np.where(np.isin(values[rows], marked), np.nan, values[rows]) for rows in blocks(*values.shape))
    cleared = scratch_array(f"What is read from {source.name}", values.shape, dtype, rows)
    return replace(source, values=cleared.reshape(source.values.shape))


def read_embeddings(sets: Sequence[tuple[Sheet, ScoreFile]], notes: list[str]) -> Source:
    """The probes' set and the gallery's, or one set that is compared all against all."""
    vectors, ids, subjects, described = [], [], [], []
    of_probes = named(sets[0][1].feature_columns)
    for sheet, file in sets:
        features = named(file.feature_columns)
        if sheet.has_header and set(features) == set(of_probes):  # which each file may have in its own order
            features = of_probes
        values, texts = _grid(sheet, named(file.id, file.subject), features)
        vectors.append(values.T if file.probes == "columns" else values)
        side, size = "gallery" if file.side == "gallery" else "probe", len(vectors[-1])
        if named(file.id):
            ids.append(_checked(sheet, texts[0].rename(file.id), size, side, is_unique=True))
        else:
            ids.append(numbered(size) + GALLERY_MARK if side == "gallery" else numbered(size))
        if named(file.subject):
            subjects.append(_checked(sheet, texts[-1].rename(file.subject), size, side))
        if file.probes != "columns" and covariate_columns(sheet, file):  # else the other columns are samples
            described.append(covariates(sheet, file, notes).set_axis(pd.Index(ids[-1], dtype="str")))
    (first, file), last = sets[0], sets[-1][0]
    if vectors[0].shape[1] != vectors[-1].shape[1]:
        lengths = f"{vectors[0].shape[1]:,} numbers each, and those in {last.name} have {vectors[-1].shape[1]:,}"
        raise InputError(f"The embeddings in {first.name} have {lengths}.")
    if 0 < len(subjects) < len(sets):
        raise InputError(f"Of {first.name} and {last.name}, only one has subjects. Give them in both, or in neither.")
    keys = [(sheet.name, sheet.file.cache.name, file.model_dump(include=CACHE_KEYS)) for sheet, file in sets]
    store = partial(_stored, first, keys)
    embeddings = Embeddings(vectors[0], vectors[-1], file.metric or "cosine", store)
    notes.append(f"{first.name}: embeddings of {vectors[0].shape[1]:,} numbers, compared by {embeddings.described}.")
    return Source(
        first.name,
        np.broadcast_to(np.float32(np.nan), (len(vectors[0]), len(vectors[-1]))),
        (ids[0], ids[-1]),
        has_ids=all(named(file.id) for _, file in sets),
        subjects=(subjects[0], subjects[-1]) if subjects else None,
        embeddings=embeddings,
        covariates=tuple(described),
    )


def scored(source: Source) -> Source:
    """With every pair of its embeddings compared. That waits for the labels, since a key may ask for only a few."""
    return replace(source, values=source.embeddings.store(source.embeddings)) if source.embeddings else source


def _stored(sheet: Sheet, purpose: object, embeddings: Embeddings) -> Floats:
    shape = (len(embeddings.probes), len(embeddings.gallery))

    def write(folder: Path) -> None:
        size = shape[0] * shape[1] * embeddings.dtype.itemsize
        what = f"The matrix of all {shape[0]:,} × {shape[1]:,} comparisons of {sheet.name}"
        if size > limits.MAX_UNPACKED_BYTES:
            raise InputError(
                f"{what} would take {limits.size_text(size)}, and the limit is "
                f"{limits.size_text(limits.MAX_UNPACKED_BYTES)}. Give a list of trials as labels."
            )
        limits.check_room(what, size, folder)
        with (folder / "values").open("wb") as raw:
            raw.writelines(block.data for block in embeddings.rows())

    return sheet.file.at(sheet.file.derived(purpose, write) / "values").array(embeddings.dtype, shape)
