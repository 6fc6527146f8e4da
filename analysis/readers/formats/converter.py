"""A program of its own: turns a workbook into CSV files, and a MATLAB or HDF5 file into .npy files.

It writes one numbered file for each part, and then index.json. It imports nothing of scorelens, so as to start quickly.
"""

import csv
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

BLOCK_CELLS = 2**22
MAX_SHEET_CELLS = 50_000_000
SPARE_MEMORY = 3 * 10**9


def workbook(path: Path, folder: Path, limit: int) -> tuple[str, list[str]]:
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    names: list[str] = []
    with path.open("rb") as stream:
        book = CalamineWorkbook.from_filelike(stream)
    for about in book.sheets_metadata:
        sheet = book.get_sheet_by_name(about.name)
        if about.visible != SheetVisibleEnum.Visible or sheet.start is None or sheet.height < 2:
            continue
        if sheet.height * sheet.width > MAX_SHEET_CELLS:
            raise ValueError(
                f"'{about.name}' has {sheet.height * sheet.width:,} cells, and the limit is {MAX_SHEET_CELLS:,}"
            )
        with (folder / str(len(names))).open("w", encoding="utf-8", newline="") as out:
            # The rows above the table are kept, so that a message's line is the sheet's row.
            csv.writer(out).writerows(map(_cell, row) for row in sheet.iter_rows())
        names.append(about.name)
    return "workbook", names


def _cell(value: object) -> object:
    """A workbook stores the id 7 as 7.0."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


def variables(path: Path, folder: Path, limit: int) -> tuple[str, list[str]]:
    from numpy.lib.format import open_memmap

    with path.open("rb") as stream:
        start = stream.read(10)
    kind = {b"MATLAB 5.0": "MATLAB v5", b"MATLAB 7.3": "MATLAB v7.3"}.get(start, "HDF5")
    names: list[str] = []
    for name, array in _matlab_5(path) if kind == "MATLAB v5" else _hdf5(path):
        if array.dtype.kind not in "biufUS" or not array.size or not array.ndim:
            continue
        if (limit := limit - array.size * array.dtype.itemsize) < 0:
            raise ValueError(f"with '{name}' it unpacks to more than the limit for a file of its size")
        # MATLAB stores by columns, which HDF5 takes for rows.
        turned = kind == "MATLAB v7.3" and array.dtype.kind != "U"
        out = open_memmap(folder / str(len(names)), "w+", array.dtype.str, array.shape[:: -1 if turned else 1])
        step = max(BLOCK_CELLS * len(array) // array.size, 1)
        for start_row in range(0, len(array), step):
            (out.T if turned else out)[start_row : start_row + step] = array[start_row : start_row + step]
        names.append(name)
    return kind, names


def _matlab_5(path: Path) -> Iterator[tuple[str, Any]]:
    import numpy as np
    from scipy.io import loadmat

    def walk(fields: dict[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
        for name, value in fields.items():
            if isinstance(value, dict):
                yield from walk(value, f"{prefix}{name}/")
            elif isinstance(value, np.ndarray) and not name.startswith("__"):
                is_texts = value.dtype.kind == "O" and all(isinstance(cell, str) for cell in value.flat)
                yield prefix + name, value.astype(str) if is_texts else value

    return walk(loadmat(path, appendmat=False, simplify_cells=True), "")


def _hdf5(path: Path) -> Iterator[tuple[str, Any]]:
    import h5py
    import numpy as np

    def is_own(item: Any) -> bool:
        """A dataset can name other files as its storage. Those are never read."""
        return isinstance(item, h5py.Dataset) and not item.external and not item.is_virtual

    def kind(item: Any) -> bytes:
        return bytes(item.attrs.get("MATLAB_class", b""))

    def text(codes: Any) -> str:
        return str(codes.astype("<u2").tobytes().decode("utf-16-le"))

    with h5py.File(path, "r", locking=False) as file:
        items: list[tuple[str, Any]] = []
        file.visititems(lambda name, item: items.append((name, item)))
        for name, item in items:
            if name.startswith("#") or not is_own(item) or item.attrs.keys() & {"MATLAB_empty", "MATLAB_object_decode"}:
                continue
            if kind(item) == b"char":
                yield name, np.array([text(row) for row in item[()].T])
            elif kind(item) == b"cell":
                cells = [file[reference] for reference in item[()].flat]
                if all(is_own(cell) and kind(cell) == b"char" for cell in cells):
                    yield name, np.array([text(cell[()]) for cell in cells])
            elif h5py.check_string_dtype(item.dtype):
                yield name, np.array(item.asstr("utf-8")[()], str)
            elif "MATLAB_sparse" not in item.parent.attrs:
                yield name, item


def main(task: str, path: str, folder: str, limit: str) -> None:
    if sys.platform == "linux":
        import resource

        room, ceiling = 2 * int(limit) + SPARE_MEMORY, resource.getrlimit(resource.RLIMIT_DATA)[1]
        resource.setrlimit(resource.RLIMIT_DATA, (room if ceiling < 0 else min(room, ceiling), ceiling))
    try:
        kind, names = {"workbook": workbook, "variables": variables}[task](Path(path), Path(folder), int(limit))
    except Exception as error:  # each library has its own, for each kind of damage
        print(json.dumps(str(error)[:200] or type(error).__name__))
        sys.exit(2)
    (Path(folder) / "index.json").write_text(json.dumps({"format": kind, "parts": names}))


if __name__ == "__main__":
    main(*sys.argv[1:])
