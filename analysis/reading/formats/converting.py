"""Running converter.py on a file, with limits on its time and memory."""

import json
import os
import subprocess
import sys
from functools import partial
from pathlib import Path
from typing import Any

from ...errors import InputError
from ...files import NO_ROOM
from . import limits
from .file import File

CONVERTER = Path(__file__).with_name("converter.py")
SECONDS, SECONDS_PER_MB = 30, 2
REFUSED = 2


def convert(file: File, task: str) -> tuple[Path, dict[str, Any]]:
    """The folder that the converter has filled, and its index."""
    folder = file.derived(task, partial(_run, file, task))
    return folder, json.loads((folder / "index.json").read_bytes())


def _run(file: File, task: str, folder: Path) -> None:
    limit, seconds = limits.unpacked_limit(file.packed_bytes), SECONDS + SECONDS_PER_MB * file.path.stat().st_size / 1e6
    command = list(map(str, [sys.executable, "-P", CONVERTER, task, file.path.absolute(), folder, limit]))
    with subprocess.Popen(command, bufsize=0, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as converter:
        try:
            # The time starts after its imports, which can take minutes when a virus scanner first sees them.
            if not (converter.stdout and converter.stdout.read(1)):
                raise InputError(f"{file.name} was not read, since the libraries for it did not load. Reinstall them.")
            answer = converter.communicate(timeout=seconds)[0]
        except subprocess.TimeoutExpired:
            raise InputError(
                f"{file.name} was not read within {seconds:.0f} seconds. It is damaged, or the machine is very busy."
            ) from None
        finally:
            converter.kill()
    if converter.returncode == REFUSED:
        number, cause = json.loads(answer)
        if number in NO_ROOM:
            raise OSError(number, os.strerror(number))
        raise InputError(f"{file.name} cannot be read: {cause.rstrip('.')}.")
    if converter.returncode:
        raise InputError(
            f"{file.name} cannot be read, and is probably damaged, or needs more memory than a file of its size should."
        )
