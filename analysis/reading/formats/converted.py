"""Workbooks, MATLAB and HDF5 files. Their libraries can crash at a damaged file, so another process converts them."""

from functools import partial
from pathlib import Path

from .arrays import mapped, variables
from .converting import convert
from .file import File
from .sheet import Bundle
from .text import open_text


def open_workbook(file: File) -> Bundle:
    kind, paths, left_out = _convert(file, "workbook")
    parts = {name: partial(open_text, file.part(name).at(path), kind) for name, path in paths.items()}
    return Bundle(file, kind, parts, left_out, hidden=parts.keys() & left_out)


def open_variables(file: File) -> Bundle:
    kind, paths, unread = _convert(file, "variables")
    return variables(file, kind, {name: mapped(file.part(name).at(path)) for name, path in paths.items()}, unread)


def _convert(file: File, task: str) -> tuple[str, dict[str, Path], dict[str, str]]:
    folder, index = convert(file, task)
    paths = {name: folder / str(number) for number, name in enumerate(index["parts"])}
    return index["format"], paths, index["left_out"]
