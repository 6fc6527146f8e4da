"""Workbooks, MATLAB and HDF5 files. Their libraries can crash at a damaged file, so another process converts them."""

import json
import subprocess
import sys
from functools import partial
from pathlib import Path

from ...errors import InputError
from . import limits
from .arrays import mapped, variables
from .file import File
from .sheet import Bundle
from .text import open_text

CONVERTER = Path(__file__).with_name("converter.py")
SECONDS, SECONDS_PER_MB = 30, 2
REFUSED = 2


def open_workbook(file: File) -> Bundle:
    kind, paths, left_out = _convert(file, "workbook")
    parts = {name: partial(open_text, file.part(name).at(path), kind) for name, path in paths.items()}
    return Bundle(file, kind, parts, left_out)


def open_variables(file: File) -> Bundle:
    kind, paths, unread = _convert(file, "variables")
    return variables(file, kind, {name: mapped(file.part(name).at(path)) for name, path in paths.items()}, unread)


def _convert(file: File, task: str) -> tuple[str, dict[str, Path], dict[str, str]]:
    size = file.path.stat().st_size
    damaged = f"{file.name} cannot be read, and is probably damaged"

    def run(folder: Path) -> None:
        command = [sys.executable, "-P", CONVERTER, task, file.path.absolute(), folder, limits.unpacked_limit(size)]
        seconds = SECONDS + SECONDS_PER_MB * size / 1e6
        try:
            done = subprocess.run(list(map(str, command)), capture_output=True, timeout=seconds)
        except subprocess.TimeoutExpired:
            raise InputError(f"{damaged}: reading it did not end within {seconds:.0f} seconds.") from None
        if done.returncode == REFUSED:
            raise InputError(f"{file.name} cannot be read: {json.loads(done.stdout).rstrip('.')}.")
        if done.returncode:
            raise InputError(f"{damaged}, or needs more memory than a file of its size should.")

    folder = file.derived(task, run)
    index = json.loads((folder / "index.json").read_bytes())
    paths = {name: folder / str(number) for number, name in enumerate(index["parts"])}
    return index["format"], paths, index["left_out"]
