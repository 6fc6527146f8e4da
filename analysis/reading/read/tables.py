"""A table of covariates, and which of its rows belongs to each sample or subject."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
import pandas as pd

from ...arrays import Ints, Texts, is_among
from ...errors import InputError
from ...lazy import cached_property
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

    @cached_property
    def keys(self) -> "pd.Series[str]":
        """The id of each row."""
        if self.placed is None:
            return as_ids(self.sheet.texts(str(self.file.id)))
        return pd.Series(self.placed, dtype="str")

    @property
    def cells(self) -> pd.DataFrame:
        """What it says of each row, as text."""
        columns = {name: self.sheet.texts(name) for name in covariate_columns(self.sheet, self.file)}
        for name in named(self.file.subject):
            subjects = as_ids(self.sheet.texts(name))
            columns["subject"] = subjects.mask(subjects.str.lower().isin(self.sheet.missing), "")
        return pd.DataFrame(columns, index=range(self.sheet.row_count))

    def applies_to(self, source: Source) -> bool:
        return self.file.partition in (None, source.partition) or source.partition == WHOLE_STUDY

    def is_in_order_of(self, source: Source) -> bool:
        """Whether its rows go by position. Where both have ids, they join by those."""
        joins_by_id = source.has_ids and named(self.file.id) and self.file.join == "position"
        return self.applies_to(source) and source.lines is None and not joins_by_id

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
    distinct = [both for both in (paths, names) if is_among(*both).any() and both[0].nunique() == ids.nunique()]
    short, own = max(distinct, key=lambda both: is_among(*both).sum(), default=[ids, keys])
    return short, own


def positioned(source: Source, tables: Sequence[Table]) -> tuple[Source, list[Table]]:
    """Give a matrix the ids of the tables that are in its order, and give their rows its ids."""
    ordered = [table for table in tables if table.is_in_order_of(source)]
    axes = [[table for table in ordered if table.file.side in (side, "both")] for side in SIDES]
    is_one_set = all(axes) and axes[0][0].cells.equals(axes[1][0].cells)
    ids, has_ids = list(source.ids), source.has_ids
    placed: dict[Table, Table] = {}
    for axis, (own, size, side) in enumerate(zip(axes, source.shape, ("probe", "gallery sample"), strict=True)):
        if table := next((table for table in own if table.sheet.row_count != size), None):
            raise InputError(
                f"{source.name} has {counted(size, side)}, so {table.name} needs a row for each, in their order. "
                f"It has {table.sheet.row_count:,}."
            )
        lead = next((table for table in own if table.file.join == "position" and named(table.file.id)), None)
        if lead and not source.has_ids:
            ids[axis], has_ids = _own_ids(lead), True
        elif ordered and not source.has_ids and not source.covariates:
            start = f"{source.partition} " if any(table.file.partition for table in ordered) else ""
            ids[axis] = numbered(size, start) + (GALLERY_MARK if axis == 1 and not is_one_set else "")
        placed |= {table: replace(table, placed=ids[axis][_places(table)]) for table in own}
    return replace(source, ids=(ids[0], ids[1]), has_ids=has_ids), [placed.get(table, table) for table in tables]


def _own_ids(table: Table) -> Texts:
    ids = as_ids(table.sheet.texts(str(table.file.id)))
    if (is_wrong := ids.duplicated() | (ids == "")).any():
        raise InputError(f"Row {is_wrong.argmax() + 1:,} of {table.name} has no id of its own under '{table.file.id}'.")
    return ids.to_numpy(dtype=object)


def _places(table: Table) -> Ints:
    if table.file.join == "position":
        return np.arange(table.sheet.row_count)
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
    of_samples = [table for table in tables if table.file.describes == "samples"]
    doubled: set[str] = set()
    for pair in product(*([table for table in of_samples if table.file.side == side] for side in SIDES)):
        shared = pd.Index(pair[0].keys[is_among(pair[0].keys, pair[1].keys)].unique())
        one, other = (table.cells.iloc[table.rows_of(shared)].reset_index(drop=True) for table in pair)
        columns = one.columns.intersection(other.columns)
        if not one[columns].equals(other[columns]):
            doubled.update(shared)

    def marked(ids: Texts) -> Texts:
        return np.where(is_among(ids, list(doubled)), ids + GALLERY_MARK, ids) if doubled else ids

    return [replace(source, ids=(source.ids[0], marked(source.ids[1]))) for source in sources]
