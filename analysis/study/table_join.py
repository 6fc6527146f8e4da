"""How a table joined the scores, and which ids did not."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import pandas as pd

from ..arrays import is_among
from ..wording import counted


@dataclass(frozen=True, eq=False)
class TableJoin:
    table: str
    describes: str  # "sample" or "subject"
    by: str  # "id", "stem", "position" or "row_number"
    key: str
    subject: str | None
    columns: frozenset[str]
    joined: pd.Index
    without_row: pd.Index  # ids of the scores
    unused_rows: pd.Index  # ids of the table

    @property
    def summary(self) -> str:
        return f"{self.table} joins {self.extent}"

    @property
    def extent(self) -> str:
        """How many it joins and by what, as the rest of a sentence."""
        how = {"id": f"by '{self.key}'", "stem": f"by the file stem of '{self.key}'", "position": "by position"}.get(
            self.by, f"by the row numbers in '{self.key}'"
        )
        total = counted(len(self.joined) + len(self.without_row), self.describes)
        subjects = f", with the subject in '{self.subject}'" if self.subject else ""
        unused = f" {counted(len(self.unused_rows), 'other row')} matched no scores." if len(self.unused_rows) else ""
        return f"{len(self.joined):,} of {total} {how}{subjects}.{unused}"


def excused(joins: Sequence[TableJoin]) -> list[TableJoin]:
    """The joins, with no id counted as missing that another table with the same columns has."""

    def alone(join: TableJoin) -> TableJoin:
        missing = join.without_row
        for sibling in joins:
            if (sibling.describes, sibling.columns) == (join.describes, join.columns):
                missing = missing[~is_among(missing, sibling.joined)]
        return replace(join, without_row=missing)

    return list(map(alone, joins))
