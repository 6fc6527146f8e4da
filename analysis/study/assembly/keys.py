"""Making tables and scores agree on ids: by file stems, and where the two sides share ids."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd

from ...errors import InputError
from ...names import FILE_ENDINGS, names_subject
from ..sources import Source
from .table import Table

GALLERY_MARK = " (gallery)"
SAMPLE = "sample id"


def _without_ending(ids: "pd.Series[str]") -> "pd.Series[str]":
    return ids.str.replace("\\", "/").str.replace(FILE_ENDINGS, "", regex=True)


def _stems(ids: "pd.Series[str]") -> "pd.Series[str]":
    return _without_ending(ids).str.replace(r".*/", "", regex=True)


SHORTENINGS: tuple[Callable[["pd.Series[str]"], "pd.Series[str]"], ...] = (_without_ending, _stems)


def by_stem(table: Table, ids: pd.Index) -> Table:
    """With the scores' own ids in its id column, if they are the same files under other folders or endings."""
    exact = 0 if table.join else table.joining_column(ids)[1]
    if table.join in ("id", "position") or exact == min(len(ids), len(table.cells)):
        return table
    for shorten in SHORTENINGS:
        short = pd.Index(shorten(ids.to_series()))
        if not short.is_unique:
            if table.join == "stem":
                raise InputError(
                    f"{table.name} cannot join by file stem: several ids have the stem "
                    f"'{short[short.duplicated()][0]}'."
                )
            continue
        columns = (
            [table.id_column] if table.id_column else [name for name in table.cells if not names_subject(str(name))]
        )
        shortened = pd.DataFrame({name: shorten(table.texts(str(name))) for name in columns})
        if shortened.empty:
            continue
        key, matches = Table(table.name, shortened, table.id_column).joining_column(short)
        if matches > exact:
            whole = shortened[key].map(pd.Series(ids, index=short)).fillna(table.texts(key))
            return replace(table, cells=table.cells.assign(**{key: whole}), id_column=key, join="stem")
    return table


def told_apart(sources: Sequence[Source], tables: Sequence[Table]) -> tuple[list[Source], list[Table]]:
    """Where a table of probes and one of the gallery say different things of one id, it stands for two samples."""
    sided = [table for table in tables if table.side]
    if len({table.side for table in sided}) < 2:
        return list(sources), list(tables)
    ids = pd.Index(
        np.concatenate([side for source in sources for side in (source.probe_ids, source.gallery_ids)]), dtype="str"
    ).unique()
    keys = {table: table.joining_column(ids)[0] for table in tables}
    pairs = product(*([table for table in sided if table.side == side] for side in ("probes", "gallery")))
    doubled = {name for one, other in pairs for name in _disputed(one, keys[one], other, keys[other], ids)}
    if not doubled:
        return list(sources), list(tables)
    is_subject = not any(source.subject_pattern for source in sources) and not any(
        table.subjects_column(keys[table]) for table in tables
    )

    def marked(names: "pd.Series[str]") -> "pd.Series[str]":
        return names.where(~names.isin(doubled), names + GALLERY_MARK)

    def rekeyed(table: Table) -> Table:
        key, names = keys[table], table.texts(keys[table])
        subject = key if table.side and (is_subject or names_subject(key)) else table.subjects_column(key)
        if table.side is None and subject is None:
            return table
        cells = table.cells if subject == key else table.cells.drop(columns=key)
        copies = {"probes": [names], "gallery": [marked(names)], None: [names, marked(names)]}[table.side]
        cells = pd.concat([cells.assign(**{SAMPLE: copy}) for copy in copies], ignore_index=True)
        return replace(table, cells=cells, id_column=SAMPLE, subject_column=subject)

    renamed = [
        replace(source, gallery_ids=marked(pd.Series(source.gallery_ids, dtype="str")).to_numpy(dtype=object))
        for source in sources
    ]
    return renamed, list(map(rekeyed, tables))


def _disputed(one: Table, one_key: str, other: Table, other_key: str, ids: pd.Index) -> list[str]:
    """All the ids that the two share, if they disagree on any."""
    shared = ids[ids.isin(one.texts(one_key)) & ids.isin(other.texts(other_key))]
    columns = one.cells.columns.drop(one_key).intersection(other.cells.columns.drop(other_key))
    rows = [table.rows_by(key, shared).reindex(shared)[columns] for table, key in ((one, one_key), (other, other_key))]
    return [] if rows[0].equals(rows[1]) else shared.tolist()


def with_whole_gallery(source: Source, tables: Sequence[Table]) -> Source:
    """A list of candidates names only those that some search returned. A table of the gallery names the others."""
    if source.lines is None or not source.lines.ranked or source.gallery_subjects is not None:
        return source
    ids: pd.Index = pd.Index(source.gallery_ids, dtype="str")
    for table in tables:
        if table.side == "gallery" and table.applies_to(source.partition) and (found := table.joining_column(ids))[1]:
            ids = ids.append(pd.Index(table.texts(found[0]), dtype="str")).unique()
    return replace(source, gallery_ids=ids[ids != ""].to_numpy(dtype=object))
