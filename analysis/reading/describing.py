"""What a file holds, before it is part of any study."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from ..result import Result
from .detect.decisions import Log
from .detect.opening import open_entry
from .detect.roles import role_of
from .formats.file import PART
from .formats.folder import Folder
from .formats.sheet import Bundle, Sheet
from .spec import ScoreFile

SHOWN_ROWS, SHOWN_COLUMNS, SHOWN_LETTERS = 4, 10, 80


def corner(sheet: Sheet) -> pd.DataFrame:
    """Its first rows and columns, as text."""
    columns = sheet.columns[:SHOWN_COLUMNS]
    cells = {name: pd.Series(sheet.head(name)[:SHOWN_ROWS], dtype="str").str[:SHOWN_LETTERS] for name in columns}
    return pd.DataFrame(cells).fillna("")


@dataclass(frozen=True, eq=False)
class Description(Result):
    files: tuple[dict[str, Any], ...]

    @property
    def table(self) -> pd.DataFrame:
        return pd.DataFrame(self.files).drop(columns=["header", "first_rows"])

    def _contents(self) -> dict[str, Any]:
        return {"files": self.files}


def describe_files(paths: Sequence[Path]) -> Description:
    with Folder.temporary(Path()) as folder:
        return Description(tuple(file for path in paths for file in _described(str(path), folder)))


def _described(name: str, folder: Folder) -> Iterator[dict[str, Any]]:
    if isinstance(bundle := folder.whole(name), Bundle):
        yield from (file for part in bundle.main for file in _described(f"{name}{PART}{part}", folder))
        return
    sheet = open_entry(("scores", 0), ScoreFile(file=name), folder, Log()).sheet
    cells, about = corner(sheet), {"name": sheet.name, "format": sheet.format, "looks_like": role_of(name, folder)}
    size = {"rows": sheet.row_count, "columns": len(sheet.columns)}
    yield {**about, **size, "header": cells.columns.tolist(), "first_rows": cells.to_numpy().tolist()}
