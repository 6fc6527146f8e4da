"""Results as readable tables, as JSON, or as a file."""

import json
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Protocol, runtime_checkable

import pandas as pd
from rich.console import Console
from rich.progress import Progress as ProgressDisplay

from ..analysis.errors import InputError
from ..analysis.parallel import Progress
from ..analysis.result import Result
from ..components.tables import readable, to_csv
from .printable import printable


@runtime_checkable
class Document(Protocol):
    """A result that has file formats of its own."""

    def as_file(self, suffix: str) -> bytes: ...


def deliver(result: Result, as_json: bool, out: Path | None, on_reading: Sequence[str] = ()) -> None:
    sys.stderr.writelines(f"Read: {printable(note)}\n" for note in on_reading)
    if out is None:
        encoding = sys.stdout.encoding
        sys.stdout.write(_json(result) if as_json else _text(result).encode(encoding, "replace").decode(encoding))
        return
    if as_json or out.suffix == ".json":
        content = _json(result).encode()
    elif isinstance(result, Document):
        content = result.as_file(out.suffix)
    elif out.suffix == ".csv":
        content = to_csv(result.table)
    else:
        from ..components.figures import to_html

        content = to_html(result).encode()
    try:
        out.write_bytes(content)
    except OSError as error:
        raise InputError(f"{out} cannot be written: {error.strerror}.") from None
    sys.stderr.writelines(f"{line}\n" for line in [*_notes(result), f"Wrote {out}"])


@contextmanager
def progress_bar(label: str) -> Iterator[Progress]:
    console = Console(stderr=True)
    with ProgressDisplay(console=console, transient=True, disable=not console.is_terminal) as display:
        task = display.add_task(label, visible=False)
        yield lambda done, total: display.update(task, completed=done, total=total, visible=True)


def _json(result: Result) -> str:
    return json.dumps(result.to_dict(), indent=2, allow_nan=False) + "\n"


def _text(result: Result) -> str:
    parts = ["\n".join([*map(printable, heading), *_aligned(table)]) for heading, table in result.sections()]
    return "\n\n".join(filter(None, [*parts, "\n".join(_notes(result))])) + "\n"


def _notes(result: Result) -> list[str]:
    return [f"Note: {printable(note)}" for note in result.notes]


def _aligned(table: pd.DataFrame) -> list[str]:
    """Never wrapped or cut, so that ids stay whole and the output can be piped."""
    columns = []
    for column in readable(table):
        cells = [column.header, *map(printable, column.cells)]
        width = max(map(len, cells))
        cells.insert(1, "-" * width)
        columns.append([cell.rjust(width) if column.numeric else cell.ljust(width) for cell in cells])
    return ["  ".join(row).rstrip() for row in zip(*columns, strict=True)]
