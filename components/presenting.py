"""A result for a terminal, a notebook or a file. `Result` loads this when it is first shown."""

import json
from collections.abc import Iterator
from html import escape
from os import PathLike
from pathlib import Path
from typing import Any

from ..analysis.errors import InputError, check_type
from ..analysis.files import writing
from ..analysis.result import Result
from ..analysis.wording import isolated, printable
from .exhibit import exhibits
from .tables import ReadableColumn, Table, to_csv

BRIEF_ROWS = 25


def findings(result: Result) -> list[str]:
    return [exhibit.finding for exhibit in exhibits(result) if exhibit.finding]


def figure(result: Result, **options: Any) -> Any:
    from . import plotting  # and with it Plotly, which takes a while

    return plotting.figure(result, **options)


def as_json(result: Result) -> str:
    return json.dumps(result.to_dict(), indent=2, allow_nan=False) + "\n"


def save(result: Result, path: str | PathLike[str]) -> None:
    check_type("path", path, str | PathLike, "the name of a file")
    file, formats = Path(path), result.FORMATS
    if file.suffix not in formats:
        raise InputError(f"This can be saved in a file that ends in {', '.join(formats)}, and {file.name} does not.")
    content = result.as_file(file.suffix)
    with writing(str(path)):
        file.write_bytes(content)


def as_file(result: Result, suffix: str) -> bytes:
    if suffix == ".csv":
        return to_csv(result.table)
    return (as_json(result) if suffix == ".json" else _figure_page(result)).encode()


def _figure_page(result: Result) -> str:
    """One file that opens offline, with the notes under the figure."""
    from .plotting import CONFIG

    config = CONFIG | {"displayModeBar": "hover", "displaylogo": False}
    start, end, rest = str(figure(result).to_html(config=config, include_plotlyjs=True)).rpartition("</body>")
    return f'{start}<ul style="font: 13px sans-serif">{_tags("li", result.notes)}</ul>{end}{rest}'


def _printed(result: Result) -> Iterator[str | Table]:
    for exhibit in exhibits(result):
        yield from filter(None, [exhibit.finding, exhibit.code])
        yield from (table for table in exhibit.tables if table.shown != "download" and len(table.frame))


def _title(table: Table, most_rows: int | None) -> str:
    is_cut = most_rows is not None and len(table.frame) > most_rows
    return f"{table.title} (the first {most_rows} of {len(table.frame):,} rows)" if is_cut else table.title


def as_text(result: Result, brief: bool = False) -> str:
    """The findings, the tables and the notes. Lines are never wrapped, so that ids stay whole and can be piped."""
    most, blocks = BRIEF_ROWS if brief else None, []
    for part in _printed(result):
        if isinstance(part, str):
            blocks.append([part])
        else:
            blocks.append([_title(part, most), *_aligned(part.readable(most))])
    blocks.append([f"Note: {note}" for note in result.notes])
    return "\n\n".join("\n".join(map(printable, lines)) for lines in blocks if lines)


def _aligned(columns: list[ReadableColumn]) -> list[str]:
    padded = []
    for column in columns:
        cells = list(map(printable, [column.header, *column.cells]))
        width = max(map(len, cells))
        cells.insert(1, "-" * width)
        padded.append([cell.rjust(width) if column.numeric else cell.ljust(width) for cell in cells])
    return ["  ".join(row).rstrip() for row in zip(*padded, strict=True)]


def as_html(result: Result) -> str:
    """The same for a notebook, which must not take users' text for mathematics either."""
    parts = [_tags("p", [part]) if isinstance(part, str) else table_html(part, BRIEF_ROWS) for part in _printed(result)]
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}<ul>{_tags("li", result.notes)}</ul></div>'


def table_html(table: Table, most_rows: int) -> str:
    columns = [
        [
            f'<{tag} class="{"number" if column.numeric else ""}">{escape(isolated(cell))}</{tag}>'
            for tag, cell in [("th", column.header), *(("td", cell) for cell in column.cells)]
        ]
        for column in table.readable(most_rows)
    ]
    head, *body = [f"<tr>{''.join(row)}</tr>" for row in zip(*columns, strict=True)] or [""]
    caption = _tags("caption", [_title(table, most_rows)])
    return f"<table>{caption}<thead>{head}</thead><tbody>{''.join(body)}</tbody></table>"


def _tags(tag: str, texts: Any) -> str:
    return "".join(f"<{tag}>{escape(isolated(text))}</{tag}>" for text in texts)
