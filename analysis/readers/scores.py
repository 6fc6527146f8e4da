"""A study's score files as sources: matrices, lists and embeddings."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..arrays import Floats
from ..errors import InputError, listed
from ..study.embeddings import Embeddings
from ..study.from_array import check_unique, source_from_array
from ..study.positions import own_ids
from ..study.sources import Source
from ..study.table import Table
from . import limits
from .content import Content, Grid
from .file import stem
from .folder import Folder
from .formats import bee
from .grids import as_embeddings, as_matrix, is_matrix, looks_like_embeddings
from .list_columns import Listing, find_listing
from .pair_list import read_rows, sources_of, stacked
from .sheet import Sheet
from .spec import CovariateFile, ScoreFile
from .tables import table_of
from .values import Locale
from .wide_lists import lengthened


def listing_of(content: Content, file: ScoreFile) -> Listing | None:
    return find_listing(lengthened(content), file) if isinstance(content, Sheet) and not file.metric else None


def holds_embeddings(content: Content, file: ScoreFile) -> bool:
    return bool(file.metric) if file.metric or file.probes else looks_like_embeddings(content)


def read_scores(files: Sequence[ScoreFile], folder: Folder) -> Iterator[tuple[Source, list[Table]]]:
    """Each source, with the tables that came in its file."""
    keys = [(file.algorithm, file.partition) if file.holds or file.side else file for file in files]
    for key in dict.fromkeys(keys):
        group = [file for file, own in zip(files, keys, strict=True) if own == key]
        group.sort(key=lambda file: file.holds == "non_mated")
        first = group[0]
        for source, tables in _read(group if isinstance(key, tuple) else [first], folder):
            given = next((file.distance for file in group if file.distance is not None), None)
            settings = {
                "algorithm": source.algorithm or first.algorithm or stem(first.file),
                "partition": source.partition or first.partition,
                "distance": source.distance if given is None or source.embeddings else given,
                "diagonal": first.diagonal or source.diagonal,
                "subject_pattern": first.subject_pattern,
                "file": first.file,
            }
            yield replace(source, **settings), tables  # type: ignore[arg-type]


def _read(files: list[ScoreFile], folder: Folder) -> list[tuple[Source, list[Table]]]:
    contents = [folder.open(file.file) for file in files]
    content, file = contents[0], files[0]
    if holds_embeddings(content, file):
        return [_embeddings(contents, files)]
    if listing := listing_of(content, file):
        if file.holds and len({file.holds for file in files}) < 2:
            raise InputError(
                f"{content.name} holds only {file.holds.replace('_', '-')} scores. Add the others, under the same "
                "algorithm and partition."
            )
        listings = [listing, *map(_must_be_list, contents[1:], files[1:])]
        rows = stacked([read_rows(found, file.holds) for found, file in zip(listings, files, strict=True)])
        return [
            (replace(found, distance=listing.names_distance), []) for found in sources_of(rows, listing.knows_sides)
        ]
    if isinstance(content, Sheet) and (file.holds or not is_matrix(content)):
        _must_be_list(content, file)
    return [(_matrix(as_matrix(content, file.header), file), [])]


def _must_be_list(content: Content, file: ScoreFile) -> Listing:
    if listing := listing_of(content, file):
        return listing
    columns = f" Its columns are: {listed(content.header)}." if isinstance(content, Sheet) else ""
    raise InputError(
        f"{content.name} is neither a matrix of scores nor a list with probe, gallery and score columns.{columns} "
        "If it describes samples or subjects, add it as covariates; if it says which pairs are mated, as labels."
    )


def _matrix(grid: Grid, file: ScoreFile) -> Source:
    if grid.format == bee.MASK:
        raise InputError(f"{grid.name} is a mask and holds no scores. Give it as labels (--labels).")
    values, ids = grid.values, grid.ids
    if (ids[0] is None) != (ids[1] is None):
        if values.shape[0] != values.shape[1]:
            raise InputError(
                f"{grid.name} has ids for its {'columns' if ids[0] is None else 'rows'} alone. Label both, or, if each "
                "row is an embedding, say how to compare them (--metric cosine)."
            )
        ids = (ids[1], ids[1]) if ids[0] is None else (ids[0], ids[0])
    step = -1 if file.probes == "columns" else 1
    values = values.view(np.uint8) if values.dtype == bool else values
    source = source_from_array(grid.name, values.T if step < 0 else values, grid.subjects[::step], ids[::step])
    return replace(source, distance=grid.distance, described_in=grid.described_in[::step], is_turned=step < 0)


def _embeddings(contents: list[Content], files: list[ScoreFile]) -> tuple[Source, list[Table]]:
    """One set is compared all against all."""
    sides = [file.side for file in files]
    if sides != [None] and sorted(map(str, sides)) != ["gallery", "probes"]:
        raise InputError(
            f"The embeddings in {contents[0].name} are of the {sides[0]}. Add one file of the other side under the "
            "same algorithm and partition, or compare them all against all."
        )
    grids = [as_embeddings(content, file.header) for content, file in zip(contents, files, strict=True)]
    grids = grids[:: -1 if sides[0] == "gallery" else 1]
    if grids[0].values.shape[1] != grids[-1].values.shape[1]:
        raise InputError(
            f"The embeddings in {grids[0].name} have {grids[0].values.shape[1]:,} numbers each, and those in "
            f"{grids[-1].name} have {grids[-1].values.shape[1]:,}."
        )
    tables, ids = [], []
    for grid, side in zip(grids, ("probes", "gallery") if len(grids) > 1 else ("both",), strict=True):
        found = grid.ids[0]
        if grid.row_table is not None:
            table = table_of(grid.name, grid.row_table, Locale(",", "."), CovariateFile(file="", side=side), {})  # type: ignore[arg-type]
            table, found = own_ids(table)
            tables += [table] if len(table.cells.columns) > 1 else []
        if found is not None:
            check_unique(grid.name, "row", found)
        ids.append(found)
    probes, gallery = grids[0], grids[-1]
    shape = (len(probes.values), len(gallery.values))
    placeholder = np.broadcast_to(np.float32(np.nan), shape)
    source = source_from_array(
        contents[0].name, placeholder, (probes.subjects[0], gallery.subjects[0]), (ids[0], ids[-1])
    )
    metric = files[0].metric or "cosine"

    def stored(embeddings: Embeddings) -> Floats:
        def write(folder: Path) -> None:
            size = shape[0] * shape[1] * embeddings.dtype.itemsize
            what = f"The matrix of all {shape[0]:,} × {shape[1]:,} comparisons of {probes.name}"
            if size > limits.MAX_UNPACKED_BYTES:
                raise InputError(
                    f"{what} would take {limits.size_text(size)}, and the limit is "
                    f"{limits.size_text(limits.MAX_UNPACKED_BYTES)}. Give a list of trials as labels (--labels)."
                )
            limits.check_room(what, size, folder)
            with (folder / "values").open("wb") as raw:
                raw.writelines(block.data for block in embeddings.rows())

        purpose = (metric, probes.name, probes.values.shape, gallery.name, gallery.file.cache.name)
        return np.asarray(np.memmap(probes.file.derived(purpose, write) / "values", embeddings.dtype, "r", shape=shape))

    embeddings = Embeddings(probes.values, gallery.values, metric, stored)
    how = (
        f"{listed(grid.name for grid in grids)}: embeddings of {probes.values.shape[1]:,} numbers, compared by "
        f"{embeddings.described}."
    )
    source = replace(source, embeddings=embeddings, distance=metric == "euclidean", notes=(how,))
    return replace(source, diagonal="self") if len(grids) == 1 else source, tables
