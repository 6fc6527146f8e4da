"""One file of embeddings, or one for each side, as a source of scores."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from ..arrays import Floats
from ..errors import InputError
from ..study.assembly.embeddings import Embeddings
from ..study.assembly.from_array import source_from_array
from ..study.assembly.positions import MADE_ID, own_ids
from ..study.assembly.table import Table
from ..study.sources import SIDES, Side, Source
from ..wording import listed
from . import limits
from .content import Content, Grid
from .spec import CovariateFile, ScoreFile
from .tables import table_of
from .values import Locale
from .vectors import as_embeddings


def embeddings_source(contents: list[Content], files: list[ScoreFile]) -> tuple[Source, list[Table]]:
    """One set is compared all against all."""
    sides = [file.side for file in files]
    if sides != [None] and sorted(map(str, sides)) != sorted(SIDES):
        raise InputError(
            f"The embeddings in {contents[0].name} are of the {sides[0]}. Add one file of the other side under the "
            "same algorithm and partition, or compare them all against all."
        )
    described = [
        _described(as_embeddings(content, file.header), file.side)
        for content, file in zip(contents, files, strict=True)
    ]
    grids = [grid for grid, _ in described][:: -1 if sides[0] == "gallery" else 1]
    probes, gallery = grids[0], grids[-1]
    (rows, length), columns = probes.values.shape, len(gallery.values)
    if length != gallery.values.shape[1]:
        raise InputError(
            f"The embeddings in {probes.name} have {length:,} numbers each, and those in {gallery.name} have "
            f"{gallery.values.shape[1]:,}."
        )
    if rows == length and sides == [None] and not files[0].metric:
        raise InputError(
            f"{probes.name} is square, so it may hold embeddings or scores. Say which, on the Files page or by an "
            "option: a metric for embeddings (--metric cosine, or metric='cosine'), or where the probes are for scores "
            "(--probes rows, or probes='rows')."
        )
    placeholder = np.broadcast_to(np.float32(np.nan), (rows, columns))
    source = source_from_array(
        contents[0].name, placeholder, (probes.subjects[0], gallery.subjects[0]), (probes.ids[0], gallery.ids[0])
    )
    embeddings = Embeddings(
        probes.values, gallery.values, files[0].metric or "cosine", partial(_stored, probes, gallery)
    )
    how = (
        f"{listed(grid.name for grid in grids)}: embeddings of {length:,} numbers, compared by {embeddings.described}."
    )
    source = replace(source, embeddings=embeddings, distance=embeddings.metric == "euclidean", notes=(how,))
    return replace(source, diagonal="self") if len(grids) == 1 else source, [table for _, table in described if table]


def _described(grid: Grid, side: Side | None) -> tuple[Grid, Table | None]:
    """With the ids or subjects that stand beside the vectors, and a table of any other columns."""
    if grid.row_table is None:
        return grid, None
    table = own_ids(
        table_of(grid.name, grid.row_table, Locale(",", "."), CovariateFile(file="", side=side or "both"), {})
    )
    key = table.id_column or MADE_ID
    if key == MADE_ID and list(grid.row_table.columns) == [subject := table.subjects_column(key)]:
        return replace(grid, subjects=(table.texts(subject or "").to_numpy(dtype=object), None)), None
    ids, has_covariates = table.texts(key).to_numpy(dtype=object), len(table.cells.columns) > 1
    return replace(grid, ids=(ids, None)), table if has_covariates else None


def _stored(probes: Grid, gallery: Grid, embeddings: Embeddings) -> Floats:
    shape = (len(probes.values), len(gallery.values))

    def write(folder: Path) -> None:
        size = shape[0] * shape[1] * embeddings.dtype.itemsize
        what = f"The matrix of all {shape[0]:,} × {shape[1]:,} comparisons of {probes.name}"
        if size > limits.MAX_UNPACKED_BYTES:
            raise InputError(
                f"{what} would take {limits.size_text(size)}, and the limit is "
                f"{limits.size_text(limits.MAX_UNPACKED_BYTES)}. Give a list of trials as labels."
            )
        limits.check_room(what, size, folder)
        with (folder / "values").open("wb") as raw:
            raw.writelines(block.data for block in embeddings.rows())

    purpose = (embeddings.metric, probes.name, probes.values.shape, gallery.name, gallery.file.cache.name)
    return np.asarray(np.memmap(probes.file.derived(purpose, write) / "values", embeddings.dtype, "r", shape=shape))
