"""Results as readable tables, as JSON, or as a file."""

import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from rich.console import Console
from rich.markup import escape
from rich.progress import Progress as ProgressDisplay

from ..analysis.files import writing
from ..analysis.parallel import Progress
from ..analysis.progress import Watcher, watched_by
from ..analysis.result import Result
from ..analysis.wording import printable
from ..components import presenting

PATIENCE_SECONDS = 0.5


def deliver(result: Result, as_json: bool, out: Path | None, on_reading: Sequence[str] = ()) -> None:
    sys.stderr.writelines(f"Read: {printable(note)}\n" for note in on_reading)
    if out is None:
        text = presenting.as_json(result) if as_json else presenting.as_text(result) + "\n"
        sys.stdout.write(text)
        return
    content = result.as_file(".json" if as_json else out.suffix)
    with writing(str(out)):
        out.write_bytes(content)
    sys.stderr.writelines([*(f"Note: {printable(note)}\n" for note in result.notes), f"Wrote {out}\n"])


class _Bar(Watcher):
    """Shows how far the work is, once it has taken a while. What a runner reports comes before any loop."""

    def __init__(self, display: ProgressDisplay, title: str) -> None:
        super().__init__()
        self._display, self._title, self._task = display, title, display.add_task(title, total=1, visible=False)
        self._started, self._is_reported = time.monotonic(), False

    def checkpoint(self) -> None:
        if not self._is_reported:
            self._show(*self.step)

    def report(self, done: int, total: int) -> None:
        self._is_reported = True
        self._show(self._title, done / total)

    def _show(self, label: str, share: float | None) -> None:
        if time.monotonic() - self._started > PATIENCE_SECONDS:
            self._display.update(self._task, description=escape(printable(label)), completed=share or 0, visible=True)


@contextmanager
def progress_bar(title: str) -> Iterator[Progress]:
    """Follow all the work inside on standard error, if that is a terminal. This gives the callback for a runner."""
    console = Console(stderr=True)
    display = ProgressDisplay(console=console, transient=True, disable=not console.is_terminal)
    with display, watched_by(bar := _Bar(display, title)):
        yield bar.report
