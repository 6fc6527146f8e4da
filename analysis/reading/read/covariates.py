"""Joining the tables' columns to the study's samples and subjects."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ...arrays import is_among
from ...notes import Caveat
from ...study.covariates import Covariates
from ...study.table_join import TableJoin, excused
from ...wording import counted
from ..spec import SIDES, named
from .sources import Source
from .subjects import Samples
from .tables import Table
from .values import covariates


def join(samples: Samples, sources: Sequence[Source], tables: Sequence[Table], notes: list[str]) -> Covariates:
    in_scores = {f"{source.name} ({at + 1})": frame for source in sources for at, frame in enumerate(source.covariates)}
    frames = {"samples": {"the subject pattern": samples.covariates, **in_scores}, "subjects": {}}
    of_sides = {side: np.unique(np.concatenate(samples.places[at::2])) for at, side in enumerate(SIDES)}
    joins = []
    for table in tables:
        describes = table.file.describes or "samples"
        ids = samples.ids if describes == "samples" else samples.subjects
        rows, keys = table.rows_of(ids), table.keys
        typed = covariates(table.sheet, table.file, notes).reindex(rows).set_axis(ids)
        frames[describes][table.name] = typed.apply(_without_unused_levels) if len(typed.columns) else typed
        wanted = of_sides.get(table.file.side) if describes == "samples" else None  # type: ignore[arg-type]
        has_row, is_used = rows >= 0, is_among(keys, keys.iloc[rows[rows >= 0]])
        is_wanted = np.ones(len(ids), bool) if wanted is None else np.isin(np.arange(len(ids)), wanted)
        joins.append(
            TableJoin(
                table.name,
                describes.removesuffix("s"),
                table.file.join or "id",
                str(table.file.id),
                next(iter(named(table.file.subject)), None),
                frozenset(table.cells.columns),
                joined=ids[has_row & is_wanted],
                without_row=ids[~has_row & is_wanted],
                unused_rows=pd.Index(keys[~is_used].unique()),
            )
        )
    joins = excused(joins)
    for own in joins:
        if len(own.unused_rows):
            notes.append(f"{own.table}: not used: {counted(len(own.unused_rows), 'row')} with no scores.")
        if len(own.without_row):
            statement = f"{own.table} has no row for {counted(len(own.without_row), own.describes)}"
            notes.append(Caveat(statement, f"such as '{own.without_row[0]}'"))
    of_subjects, of_samples = frames["subjects"], frames["samples"]
    return Covariates.of(of_subjects, of_samples, samples.subjects, samples.ids, samples.subject_of, joins)


def _without_unused_levels(column: "pd.Series") -> "pd.Series":
    return column.cat.remove_unused_categories() if isinstance(column.dtype, pd.CategoricalDtype) else column
