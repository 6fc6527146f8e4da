"""A study's score files as sources: matrices, lists and embeddings."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ..errors import InputError
from ..study.assembly.from_array import source_from_array
from ..study.assembly.table import Table
from ..study.sources import Source
from ..wording import listed
from .content import Content, Grid
from .embeddings import embeddings_source
from .file import stem
from .folder import Folder
from .formats import bee
from .grids import as_matrix, is_matrix
from .list_columns import NO_COLUMN, Listing, find_listing
from .pair_list import ListedPairs, read_rows, sources_of, stacked
from .sheet import Sheet
from .spec import ScoreFile
from .vectors import looks_like_embeddings
from .wide_lists import lengthened


def listing_of(content: Content, file: ScoreFile) -> Listing | None:
    sheet = None if file.metric else lengthened(content)
    return find_listing(sheet, file) if sheet else None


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
        return [embeddings_source(contents, files)]
    if listing := listing_of(content, file):
        if file.holds and len({file.holds for file in files}) < 2:
            raise InputError(
                f"{content.name} holds only {file.holds.replace('_', '-')} scores. Add the others, under the same "
                "algorithm and partition."
            )
        listings = [listing, *map(_must_be_list, contents[1:], files[1:])]
        rows = stacked([read_rows(found, file.holds) for found, file in zip(listings, files, strict=True)])
        if listing.may_label_decisions and not file.label_column and listing.columns.probe_subject is None:
            _check_labels_are_no_decisions(rows)
        return [
            (replace(found, distance=listing.names_distance), []) for found in sources_of(rows, listing.knows_sides)
        ]
    if isinstance(content, Sheet) and (file.holds or not is_matrix(content)):
        _must_be_list(content, file)
    return [(_matrix(as_matrix(content, file.header), file), [])]


def _check_labels_are_no_decisions(rows: ListedPairs) -> None:
    ends = rows.roles.groupby("label")["score"].agg(["min", "max"])
    if len(ends) == 2 and ends["max"].min() < ends["min"].max():
        raise InputError(
            f"In {rows.name}, one threshold splits the column of matches exactly, so it may hold the matcher's "
            f'decisions and not the truth. Choose it, or "{NO_COLUMN}", on the Files page, or as label_column in a '
            "study.toml."
        )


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
        raise InputError(f"{grid.name} is a mask and holds no scores. Give it as labels.")
    values, ids = grid.values, grid.ids
    if (ids[0] is None) != (ids[1] is None):
        if values.shape[0] != values.shape[1]:
            raise InputError(
                f"{grid.name} has ids for its {'columns' if ids[0] is None else 'rows'} alone. Label both, or, if each "
                "row is an embedding, read the file as embeddings (--metric cosine, or metric='cosine')."
            )
        ids = (ids[1], ids[1]) if ids[0] is None else (ids[0], ids[0])
    step = -1 if file.probes == "columns" else 1
    values = values.view(np.uint8) if values.dtype == bool else values
    source = source_from_array(grid.name, values.T if step < 0 else values, grid.subjects[::step], ids[::step])
    return replace(
        source,
        distance=grid.distance,
        described_in=grid.described_in[::step],
        why_no_diagonal=_why_no_diagonal(grid),
        is_turned=step < 0,
    )


def _why_no_diagonal(grid: Grid) -> str:
    if any(grid.described_in):
        return f"Add its signature sets ({' and '.join(grid.described_in)}), or its mask as labels."
    if grid.unclaimed:
        return (
            f"It is not clear what {listed(grid.unclaimed)} in its file describe. Name them like probe_labels and "
            "gallery_labels, or, if the mates are on the diagonal, say so (on the Files page, with --diagonal mated, "
            "or as diagonal='mated')."
        )
    return ""
