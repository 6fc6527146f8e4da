"""What a file holds, before it is part of any study."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from ..result import Result
from .content import Bundle, Content, Grid
from .file import PART
from .folder import Folder
from .headers import with_header_settled
from .proposing import role_of
from .sheet import Sheet

SHOWN_ROWS, SHOWN_COLUMNS, SHOWN_LETTERS = 4, 10, 80


def first_cells(content: Content) -> tuple[list[str], list[list[str]]]:
    """The header and the rows of its top left corner."""
    if isinstance(content, Sheet):
        columns = content.columns[:SHOWN_COLUMNS]
        rows = [
            [row[column][:SHOWN_LETTERS] for column in columns if column < len(row)]
            for row in content.head[:SHOWN_ROWS]
        ]
        return [content.header[column] for column in columns], rows
    values = content.values[:SHOWN_ROWS, :SHOWN_COLUMNS]
    row_ids, column_ids = (
        [str(name) for name in (range(1, size + 1) if ids is None else ids[:size])]
        for ids, size in zip(content.ids, values.shape, strict=True)
    )
    return ["", *column_ids], [
        [name, *(f"{value:g}" for value in row.tolist())] for name, row in zip(row_ids, values, strict=True)
    ]


@dataclass(frozen=True, eq=False)
class Description(Result):
    files: tuple[dict[str, Any], ...]

    @property
    def table(self) -> pd.DataFrame:
        return pd.DataFrame(self.files).drop(columns=["header", "first_rows"])

    def sections(self) -> list[tuple[list[str], pd.DataFrame]]:
        corners = [([file["name"]], _corner(file["header"], file["first_rows"])) for file in self.files]
        return [([], self.table), *corners]

    def contents(self) -> dict[str, Any]:
        return {"files": self.files}


def _corner(header: list[str], rows: list[list[str]]) -> pd.DataFrame:
    return (
        pd.DataFrame(rows)
        .reindex(columns=range(len(header)))
        .set_axis([f"{place + 1}: {name}" for place, name in enumerate(header)], axis=1)
    )


def describe_files(paths: Sequence[Path]) -> Description:
    with Folder.temporary(Path()) as folder:
        return Description(tuple(_described(content) for path in paths for content in _contents(str(path), folder)))


def _contents(name: str, folder: Folder) -> Iterator[Content]:
    found = folder.peek(name)
    if isinstance(found, Bundle):
        for part in found.main:
            yield from _contents(f"{name}{PART}{part}", folder)
    else:
        yield found


def _described(content: Content) -> dict[str, Any]:
    about = {"name": content.name, "format": content.format, "looks_like": role_of(content)}
    if isinstance(content, Grid):
        rows, columns = content.values.shape
    else:
        content = content if content.header[content.columns[0]] == "" else with_header_settled(content, None)
        rows, columns = content.row_count, len(content.columns)
    header, first_rows = first_cells(content)
    return {**about, "rows": rows, "columns": columns, "header": header, "first_rows": first_rows}
