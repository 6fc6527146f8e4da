"""Results as readable tables, as JSON, or as a file."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from rich.console import Console
from rich.progress import Progress as ProgressDisplay

from ..analysis.files import writing
from ..analysis.parallel import Progress
from ..analysis.result import Result
from ..analysis.wording import printable
from ..components import presenting


def deliver(result: Result, as_json: bool, out: Path | None, on_reading: Sequence[str] = ()) -> None:
    sys.stderr.writelines(f"Read: {printable(note)}\n" for note in on_reading)
    if out is None:
        text = presenting.as_json(result) if as_json else presenting.as_text(result) + "\n"
        sys.stdout.write(text.encode(sys.stdout.encoding, "replace").decode(sys.stdout.encoding))
        return
    content = result.as_file(".json" if as_json else out.suffix)
    with writing(str(out)):
        out.write_bytes(content)
    sys.stderr.writelines([*(f"Note: {printable(note)}\n" for note in result.notes), f"Wrote {out}\n"])


@contextmanager
def progress_bar(label: str) -> Iterator[Progress]:
    console = Console(stderr=True)
    with ProgressDisplay(console=console, transient=True, disable=not console.is_terminal) as display:
        task = display.add_task(label, visible=False)
        yield lambda done, total: display.update(task, completed=done, total=total, visible=True)
