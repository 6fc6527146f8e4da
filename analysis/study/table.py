"""A covariate table, and finding the column by which it joins."""

from collections.abc import Callable
from dataclasses import dataclass

import pandas as pd

from ..errors import InputError, unknown
from ..names import as_text, names_subject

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

    @classmethod
    def of_frame(cls, frame: pd.DataFrame) -> "Table":
        cells = frame.reset_index(drop=isinstance(frame.index, pd.RangeIndex) and frame.index.name is None)
        return cls("the covariate table", cells.rename(columns=str))

    def __post_init__(self) -> None:
        for column in (self.id_column, self.subject_column):
            if column and column not in self.cells:
                raise InputError(f"{self.name}: {unknown('column', column, self.cells.columns)}")

    def texts(self, column: str) -> "pd.Series[str]":
        found = self.cells[column]
        return (
            found if found.dtype == "str" else found.astype(object).map(as_text, na_action="ignore").astype("str")
        ).fillna("")

    def joining_column(self, ids: pd.Index) -> tuple[str, int]:
        """The column that holds most of the ids, and how many it holds."""
        columns = [self.id_column] if self.id_column else list(self.cells.columns)
        matches = {column: int(ids.isin(self.texts(column)).sum()) for column in columns if self._may_be_key(column)}
        return max(matches.items(), key=lambda match: match[1], default=(columns[0], 0))

    def _may_be_key(self, column: str) -> bool:
        """Ages and counts can equal numeric ids by chance, but repeat themselves."""
        return column == self.id_column or self.cells[column].nunique() > len(self.cells) / 2 or names_subject(column)

    def subjects_column(self, key: str) -> str | None:
        return self.subject_column or next(
            (name for name in self.cells.columns if name != key and names_subject(name)), None
        )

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
