"""A covariate table, and finding the column by which it joins."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import pandas as pd

from ...errors import InputError, unknown
from ...names import as_text, names_subject
from ..sources import Side

Join = Literal["id", "stem", "position"]

ROW_NUMBERS = re.compile(r"(?i)column \d+|unnamed: \d+|index|row|x|#")

# Turns a column into numbers, dates or categories, with notes on what it did. None leaves the column out.
Typing = Callable[["pd.Series"], tuple["pd.Series | None", list[str]]]


def keep_type(column: "pd.Series") -> tuple["pd.Series", list[str]]:
    return (column if column.dtype.kind in "iufM" else column.astype("category")), []


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    cells: pd.DataFrame  # untyped until it is known which columns hold ids
    id_column: str | None = None
    subject_column: str | None = None
    typed: Typing = keep_type
    side: Side | None = None
    join: Join | None = None
    partition: str | None = None  # matters only to a join by position

    @classmethod
    def of_frame(cls, frame: pd.DataFrame) -> "Table":
        cells = frame.reset_index(drop=isinstance(frame.index, pd.RangeIndex) and frame.index.name is None)
        return cls("the covariate table", cells.rename(columns=str))

    def __post_init__(self) -> None:
        for column in (self.id_column, self.subject_column):
            if column and column not in self.cells:
                raise InputError(f"{self.name}: {unknown('column', column, self.cells.columns)}")

    def applies_to(self, partition: str | None) -> bool:
        return None in (self.partition, partition) or self.partition == partition

    def texts(self, column: str) -> "pd.Series[str]":
        found = self.cells[column]
        return (
            found if found.dtype == "str" else found.astype(object).map(as_text, na_action="ignore").astype("str")
        ).fillna("")

    def joining_column(self, ids: pd.Index) -> tuple[str, int]:
        """The column that holds most of the ids, and how many it holds."""
        columns = [self.id_column] if self.id_column else list(self.cells.columns)
        matches = {column: int(ids.isin(self.texts(column)).sum()) for column in columns if self._may_be_key(column)}
        most = max(matches.values(), default=0)
        if not most:
            return next(iter(matches), columns[0]), 0
        best = [column for column, count in matches.items() if count == most]
        # Row numbers hold the same values as numeric ids do.
        best = [column for column in best if not ROW_NUMBERS.fullmatch(column)] or best
        return self._only(
            [name for name in best if name == best[0] or not self.texts(name).equals(self.texts(best[0]))], "ids"
        ), most

    def _may_be_key(self, column: str) -> bool:
        """Ages and counts can equal numeric ids by chance, but repeat themselves."""
        return column == self.id_column or self.cells[column].nunique() > len(self.cells) / 2 or names_subject(column)

    def subjects_column(self, key: str) -> str | None:
        found = [name for name in self.cells.columns if name != key and names_subject(name)]
        found = [name for name in found if name.casefold().startswith("subj")] or found
        # subject_id and subject_name say the same.
        found = [name for name in found if name == found[0] or not self._groups_alike(name, found[0])]
        return self.subject_column or (self._only(found, "subjects") if found else None)

    def _groups_alike(self, one: str, other: str) -> bool:
        return bool((self.texts(one).factorize()[0] == self.texts(other).factorize()[0]).all())

    def _only(self, columns: list[str], what: str) -> str:
        if len(columns) > 1:
            raise InputError(
                f"In {self.name}, either '{columns[0]}' or '{columns[1]}' could hold the {what}. "
                f"Choose one on the Files page, or as '{what[:-1]}' in a study.toml."
            )
        return columns[0]

    def rows_by(self, key: str, ids: pd.Index) -> pd.DataFrame:
        """The rows of those ids that have one, indexed by id."""
        cells = self.cells.set_index(pd.Index(self.texts(key), name=None))
        cells = cells[cells.index.isin(ids)]
        if cells.index.has_duplicates:
            cells = cells[~cells.duplicated().to_numpy()]
        if cells.index.has_duplicates:
            raise InputError(
                f"{self.name} has several different rows with '{cells.index[cells.index.duplicated()][0]}' in '{key}'. "
                "Keep one row for each, or choose another id column."
            )
        return cells
