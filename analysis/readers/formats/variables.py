"""Named arrays, as NumPy, MATLAB and HDF5 files hold them: which is the matrix, and which are its ids."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ...arrays import Texts
from ...errors import InputError
from ...names import as_text, names_subject, words
from ...study.sources import SIDES
from .. import hints
from ..content import Bundle, Content, Grid
from ..file import File
from .columnar import sheet_of

Array = np.ndarray[Any, Any]
AXIS_WORDS = (
    hints.PROBE_WORDS | {"row", "rows", "rownames", "q", "p"},
    hints.GALLERY_WORDS | {"col", "cols", "column", "columns", "colnames", "g"},
)
CLASS_WORDS = {"label", "labels", "y", "class", "classes", "subjects", "speakers", "identities", "pids"}
NAME_WORDS = hints.SAMPLE_WORDS | {"names", "files", "filenames", "paths", "images", "samples", "keys", "utts", "list"}


def bundle_of(file: File, kind: str, arrays: Mapping[str, Array]) -> Content | Bundle:
    vectors = {name: array.ravel() for name, array in arrays.items() if _is_vector(array)}
    matrices = [name for name, array in arrays.items() if _is_matrix(array)]
    lists = [name for name in vectors if hints.holds(name)]
    lists = lists if len(set(map(hints.holds, lists))) == 2 else []
    if vectors and not matrices and not lists and len({len(vector) for vector in vectors.values()}) == 1:
        return sheet_of(file, kind, vectors)

    def part(name: str) -> Content:
        found = as_content(file.part(name), kind, arrays[name])
        return _with_ids(found, name, vectors) if isinstance(found, Grid) else found

    main = [name for name in matrices if not hints.names_labels(name)] or matrices or lists or list(vectors)
    sides = {hints.side(name, loosely=True) for name in main} if matrices else {hints.holds(name) for name in main}
    together = len(main) == len(sides - {None}) == 2
    if len(main) == 1 and len(matrices) == 2:  # a matrix and its mask
        main, together = matrices, True
    return Bundle(file, kind, {name: partial(part, name) for name in arrays}, main, together)


def as_content(file: File, kind: str, array: Array) -> Content:
    if array.dtype.names and array.ndim == 1:
        return sheet_of(file, kind, {name: array[name] for name in array.dtype.names})
    if _is_matrix(array):
        return Grid(file, kind, array.squeeze(), is_embeddings=hints.names_embeddings(file.name))
    if _is_vector(array):
        return sheet_of(file, kind, {"column 1": array.ravel()})
    raise InputError(
        f"{file.name} is neither a matrix nor a list: it has the shape {array.shape} and the type {array.dtype}."
    )


def _is_matrix(array: Array) -> bool:
    return array.size > 0 and array.squeeze().ndim == 2 and array.dtype.kind in "biuf"


def _is_vector(array: Array) -> bool:
    return array.size > 0 and array.squeeze().ndim == 1 and array.dtype.kind in "biufUS"


def _with_ids(grid: Grid, name: str, vectors: Mapping[str, Array]) -> Grid:
    """Vectors such as probe_ids and gallery_labels describe one axis, and ids or labels alone every axis they fit."""
    own_side = hints.side(name, loosely=True)
    sizes = {len(vector) for vector in vectors.values()}
    if grid.is_embeddings and len(grid.values) not in sizes and grid.values.shape[1] in sizes:
        grid = replace(grid, values=grid.values.T)  # MATLAB's users keep a sample in each column
    is_square = grid.values.shape[0] == grid.values.shape[1]

    def find(axis: int, wants_subjects: bool) -> Texts | None:
        found = []
        for key, vector in vectors.items():
            said = set(words(key))
            sides = [index for index in (0, 1) if said & AXIS_WORDS[index]]
            rest = said - AXIS_WORDS[0] - AXIS_WORDS[1]
            is_subjects = names_subject("_".join(sorted(rest))) or bool(rest & CLASS_WORDS)
            if is_subjects != wants_subjects or not (is_subjects or rest <= NAME_WORDS):
                continue
            if own_side:
                fits = axis == 0 and sides == [SIDES.index(own_side)]
            else:
                fits = sides == [axis] or (not sides and (axis == 0 or (is_square and not grid.is_embeddings)))
            if fits and len(vector) != grid.values.shape[axis]:
                raise InputError(
                    f"{grid.name} has {grid.values.shape[axis]:,} {('rows', 'columns')[axis]}, but '{key}' has "
                    f"{len(vector):,} entries."
                )
            found += [key] if fits else []
        groupings = {pd.factorize(_texts(vectors[key]))[0].tobytes() for key in found}
        if len(groupings) > 1:
            raise InputError(
                f"In {grid.name}, either '{found[0]}' or '{found[1]}' could describe the "
                f"{('rows', 'columns')[axis]}. Name them like probe_labels and gallery_labels."
            )
        return _texts(vectors[found[0]]) if found else None

    ids, subjects = ((find(0, wanted), find(1, wanted)) for wanted in (False, True))
    rows_alone = (ids[0] is not None or subjects[0] is not None) and ids[1] is None and subjects[1] is None
    unclaimed = tuple(
        key
        for key, vector in vectors.items()
        if len(vector) in grid.values.shape and (vector.dtype.kind != "f" or (np.round(vector) == vector).all())
    )
    return replace(
        grid,
        unclaimed=unclaimed,
        ids=ids,
        subjects=subjects,
        is_embeddings=grid.is_embeddings or rows_alone or bool(own_side),
    )


def _texts(vector: Array) -> Texts:
    cells = np.strings.decode(vector, errors="replace") if vector.dtype.kind == "S" else vector
    return np.array([as_text(cell).strip() for cell in cells.tolist()], dtype=object)
