"""A table of covariates, and which of its rows belongs to each sample or subject."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

import numpy as np
import pandas as pd

from ...arrays import Ints, Texts, is_among
from ...errors import InputError
from ...names import FILE_ENDINGS
from ...study.scores import WHOLE_STUDY
from ...wording import counted
from ..formats.sheet import Sheet
from ..spec import SIDES, CovariateFile, named
from .sources import GALLERY_MARK, Source, numbered
from .values import as_ids, covariate_columns


@dataclass(frozen=True, eq=False)
class Table:
    sheet: Sheet
    file: CovariateFile
    placed: Texts | None = None  # each row's id, where it joins by position

    @property
    def name(self) -> str:
        return self.sheet.name

    @property
    def size(self) -> int:
        return self.sheet.row_count

    @cached_property
    def keys(self) -> "pd.Series[str]":
        """The id of each row."""
        return (
            as_ids(self.sheet.texts(str(self.file.id))) if self.placed is None else pd.Series(self.placed, dtype="str")
        )

    @property
    def cells(self) -> pd.DataFrame:
        """What it says of each row, as text."""
        columns = {name: self.sheet.texts(name) for name in covariate_columns(self.sheet, self.file)}
        for name in named(self.file.subject):
            subjects = as_ids(self.sheet.texts(name))
            columns["subject"] = subjects.mask(subjects.str.lower().isin(self.sheet.missing), "")
        return pd.DataFrame(columns, index=range(self.size))

    def applies_to(self, source: Source) -> bool:
        return self.file.partition in (None, source.partition) or source.partition == WHOLE_STUDY

    def rows_of(self, ids: pd.Index) -> Ints:
        """-1 for an id that has no row. Of rows that say the same, the first counts."""
        wanted, keys = ids.to_series().str.removesuffix(GALLERY_MARK), self.keys.str.removesuffix(GALLERY_MARK)
        if self.file.join == "stem":
            wanted, keys = stems(wanted, keys)
        keys = keys[is_among(keys, wanted)]
        if not keys.is_unique:
            keys = keys[~self.cells.assign(**{"": keys}).loc[keys.index].duplicated()]
        if not keys.is_unique:
            raise InputError(
                f"{self.name} has several different rows with '{keys[keys.duplicated()].iloc[0]}' in "
                f"'{self.file.id}'. Keep one row for each, or choose another id column."
            )
        rows = np.append(keys.index, -1)[pd.Index(keys).get_indexer(pd.Index(wanted))]
        if self.file.side == "probes":
            rows[ids.str.endswith(GALLERY_MARK)] = -1
        elif self.file.side == "gallery":
            rows[is_among(ids + GALLERY_MARK, ids)] = -1
        return rows


def stems(ids: "pd.Series[str]", keys: "pd.Series[str]") -> tuple["pd.Series[str]", "pd.Series[str]"]:
    """Both without their endings, and without their folders too if more then match and no two ids become one."""
    if not any(cells[:1000].str.contains(r"[./\\]").any() for cells in (ids, keys)):
        return ids, keys
    paths = [cells.str.replace("\\", "/").str.replace(FILE_ENDINGS, "", regex=True) for cells in (ids, keys)]
    names = [cells.str.replace(r".*/", "", regex=True) for cells in paths]
    distinct = [
        (short, own) for short, own in (paths, names) if is_among(short, own).any() and short.nunique() == ids.nunique()
    ]
    return max(distinct, key=lambda both: is_among(*both).sum(), default=(ids, keys))


def positioned(source: Source, tables: Sequence[Table]) -> tuple[Source, list[Table]]:
    """Tables in the order of a matrix's axes give it ids, and take those ids for their rows."""
    ordered = [
        table
        for table in tables
        if table.file.join in ("position", "row_number") and table.applies_to(source) and source.lines is None
        and not (source.has_ids and named(table.file.id) and table.file.join == "position")
    ]  # fmt: skip
    axes = [[table for table in ordered if table.file.side in (side, "both")] for side in SIDES]
    is_one_set = all(axes) and axes[0][0].cells.equals(axes[1][0].cells)
    ids, has_ids = list(source.ids), source.has_ids
    placed: dict[Table, Table] = {}
    for axis, (own, size, side) in enumerate(zip(axes, source.shape, ("probe", "gallery sample"), strict=True)):
        for table in (table for table in own if table.size != size):
            raise InputError(
                f"{source.name} has {counted(size, side)}, so {table.name} needs a row for each, in their order. "
                f"It has {table.size:,}."
            )
        lead = next((table for table in own if table.file.join == "position" and named(table.file.id)), None)
        if lead and not source.has_ids:
            ids[axis], has_ids = _own_ids(lead), True
        elif ordered and not source.has_ids and not source.covariates:
            start = f"{source.partition} " * any(table.file.partition for table in ordered)
            ids[axis] = numbered(size, start) + GALLERY_MARK * (axis == 1 and not is_one_set)
        placed |= {table: replace(table, placed=ids[axis][_places(table)]) for table in own}
    return replace(source, ids=(ids[0], ids[1]), has_ids=has_ids), [placed.get(table, table) for table in tables]


def _own_ids(table: Table) -> Texts:
    ids = as_ids(table.sheet.texts(str(table.file.id)))
    if (is_wrong := ids.duplicated() | (ids == "")).any():
        raise InputError(f"Row {is_wrong.argmax() + 1:,} of {table.name} has no id of its own under '{table.file.id}'.")
    return ids.to_numpy(dtype=object)


def _places(table: Table) -> Ints:
    if table.file.join == "position":
        return np.arange(table.size)
    if (numbers := row_numbers(table.sheet.texts(str(table.file.id)))) is None:
        raise InputError(f"In {table.name}, '{table.file.id}' does not number the rows from 0 or from 1.")
    return numbers


def row_numbers(cells: "pd.Series[str]") -> Ints | None:
    """From 0, if these are 0 or 1 and up in some order."""
    if not as_ids(cells).str.fullmatch(r"\d{1,9}").all():
        return None
    numbers = as_ids(cells).astype(int).to_numpy()
    is_numbering = numbers.min() <= 1 and np.array_equal(np.sort(numbers) - numbers.min(), np.arange(len(numbers)))
    return numbers - numbers.min() if is_numbering else None


def told_apart(sources: Sequence[Source], tables: Sequence[Table]) -> list[Source]:
    """Where a table of probes and one of the gallery differ on an id, each id that they share is two samples."""
    sided = (
        [table for table in tables if table.file.side == side and table.file.describes == "samples"] for side in SIDES
    )
    doubled: set[str] = set()
    for pair in product(*sided):
        shared = pd.Index(pair[0].keys[is_among(pair[0].keys, pair[1].keys)].unique())
        one, other = (table.cells.iloc[table.rows_of(shared)].reset_index(drop=True) for table in pair)
        columns = one.columns.intersection(other.columns)
        doubled |= set() if one[columns].equals(other[columns]) else set(shared)
    if not doubled:
        return list(sources)
    marked = [
        np.where(is_among(source.ids[1], list(doubled)), source.ids[1] + GALLERY_MARK, source.ids[1])
        for source in sources
    ]
    return [replace(source, ids=(source.ids[0], gallery)) for source, gallery in zip(sources, marked, strict=True)]
