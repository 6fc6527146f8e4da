"""Standard output and error that lose no character."""

import codecs
import io
import os
import sys

# Our own signs, for an encoding that was asked for and lacks them.
SPELLED = {"′": "'", "≥": ">=", "≤": "<=", "≠": "!=", "−": "-", "–": "-", "×": "x", "±": "+/-", "²": "^2", "…": "..."}


def prepare_streams() -> None:
    """Write UTF-8 to a pipe or a file, where Windows would take its code page, unless another encoding is asked for."""
    codecs.register_error("spelled", _spelled)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            is_given = stream.isatty() or bool(os.environ.get("PYTHONIOENCODING"))
            stream.reconfigure(encoding=stream.encoding if is_given else "utf-8", errors="spelled")


def _spelled(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    letter = error.object[error.start]
    return SPELLED.get(letter) or letter.encode("ascii", "backslashreplace").decode(), error.start + 1
