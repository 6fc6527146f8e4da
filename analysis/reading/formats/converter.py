"""A program of its own: turns a workbook into CSV files, and a MATLAB or HDF5 file into .npy files.

It also measures what a Parquet file would decode to. It writes one numbered file for each part, and then index.json. It
imports nothing of scorelens, so as to start quickly, and prints one character once it has imported what it needs.
"""

import csv
import fnmatch
import importlib
import itertools
import json
import math
import os
import re
import sys
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

BLOCK_CELLS = 2**22
MAX_SHEET_CELLS = 50_000_000
SPARE_MEMORY = 3 * 10**9
MEASURED_BYTES = 2**28
LIBRARIES = {
    "workbook": ["python_calamine"],
    "variables": ["h5py", "scipy.io", "scipy.sparse"],
    "parquet": ["pyarrow.compute", "pyarrow.parquet"],
}

Index = dict[str, Any]  # the format, the names of the numbered files, and what was left out with the reason


def workbook(path: Path, folder: Path, limit: int) -> Index:
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    names: list[str] = []
    left_out = {}
    with path.open("rb") as stream:
        book = CalamineWorkbook.from_filelike(stream)
    _check_formulas(path)
    for about in book.sheets_metadata:
        sheet = book.get_sheet_by_name(about.name)
        if sheet.start is None or sheet.height < 2:
            left_out[about.name] = "no table"
            continue
        if about.visible != SheetVisibleEnum.Visible:
            left_out[about.name] = "hidden"
        if (cells := (sheet.total_height + 1) * (sheet.total_width + 1)) > MAX_SHEET_CELLS:
            raise ValueError(f"'{about.name}' has {cells:,} cells, and the limit is {MAX_SHEET_CELLS:,}")
        # The rows above the table are kept, so that a message's line is the sheet's row.
        rows = sheet.to_python(skip_empty_area=False)
        for (top, left), (bottom, right) in sheet.merged_cell_ranges or ():
            for row in rows[top : bottom + 1]:
                row[left : right + 1] = rows[top][left : left + 1] * len(row[left : right + 1])
        with (folder / str(len(names))).open("w", encoding="utf-8", newline="") as out:
            csv.writer(out).writerows(map(_cell, row) for row in rows)
        names.append(about.name)
    return {"format": "workbook", "parts": names, "left_out": left_out}


def _cell(value: object) -> object:
    """A workbook stores the id 7 as 7.0."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _check_formulas(path: Path) -> None:
    """Calamine gives an empty cell for a formula that was never calculated. One whose value is empty text says so."""
    unsaved = re.compile(rb'<c r="(\w+)"(?![^>]*t="str")[^>]*><f\b[^>]*?(/>|>[^<]*</f>)(<v ?/>|<v></v>)?</c>')
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            for name in fnmatch.filter(archive.namelist(), "xl/worksheets/*.xml"):
                if formula := unsaved.search(archive.read(name)):
                    raise ValueError(
                        f"the formula in cell {formula[1].decode()} has no saved value. Open the workbook in a "
                        "spreadsheet program and save it"
                    )


def variables(path: Path, folder: Path, limit: int) -> Index:
    from numpy.lib.format import open_memmap

    with path.open("rb") as stream:
        start = stream.read(10)
    kind = {b"MATLAB 5.0": "MATLAB v5", b"MATLAB 7.3": "MATLAB v7.3"}.get(start, "HDF5")
    names: list[str] = []
    left_out = {}
    for name, array in _matlab_5(path) if kind == "MATLAB v5" else _hdf5(path):
        if array is None or array.dtype.kind not in "biufUS":
            left_out[name] = "of a type that cannot be read"
            continue
        if (limit := limit - math.prod(array.shape) * array.dtype.itemsize) < 0:
            raise ValueError(f"with '{name}' it unpacks to more than the limit for a file of its size")
        array = array.toarray() if hasattr(array, "toarray") else array if array.ndim else array[...].reshape(1)
        # MATLAB stores by columns, which HDF5 takes for rows.
        turned = kind == "MATLAB v7.3" and array.dtype.kind != "U"
        out = open_memmap(folder / str(len(names)), "w+", array.dtype.str, array.shape[:: -1 if turned else 1])
        if hasattr(os, "posix_fallocate"):  # or a full disk would end this process, which looks like a damaged file
            with (folder / str(len(names))).open("r+b") as stream:
                os.posix_fallocate(stream.fileno(), 0, out.offset + out.nbytes)
        step = max(BLOCK_CELLS * len(array) // max(array.size, 1), 1)
        for start_row in range(0, len(array), step):
            (out.T if turned else out)[start_row : start_row + step] = array[start_row : start_row + step]
        names.append(name)
    return {"format": kind, "parts": names, "left_out": left_out}


def _matlab_5(path: Path) -> Iterator[tuple[str, Any]]:
    import numpy as np
    from scipy.io import loadmat

    def walk(name: str, value: Any) -> Iterator[tuple[str, Any]]:
        if isinstance(value, list) and value and all(isinstance(item, dict) for item in value):  # an array of structs
            value = {field: np.fromiter((item.get(field) for item in value), object) for field in value[0]}
        if isinstance(value, dict):
            for field in (field for field in value if not field.startswith("__")):
                yield from walk(f"{name}/{field}".lstrip("/"), value[field])
        elif getattr(value, "dtype", None) == np.dtype(object):  # cells
            yield name, np.array(value.tolist()) if all(map(np.isscalar, value.flat)) else None
        else:
            yield name, value if hasattr(value, "dtype") else np.array(value) if np.isscalar(value) else None

    return walk("", loadmat(path, appendmat=False, simplify_cells=True))


def _hdf5(path: Path) -> Iterator[tuple[str, Any]]:
    import h5py
    import numpy as np

    def is_own(item: Any) -> bool:
        """A dataset can name other files as its storage. Those are never read."""
        return isinstance(item, h5py.Dataset) and not item.external and not item.is_virtual

    def is_text(item: Any) -> bool:
        return is_own(item) and bytes(item.attrs.get("MATLAB_class", b"")) == b"char"

    def text(codes: Any) -> str:
        return str(codes.astype("<u2").tobytes().decode("utf-16-le"))

    with h5py.File(path, "r", locking=False) as file:
        items: list[tuple[str, Any]] = []
        file.visititems(lambda name, item: items.append((name, item)))
        for name, item in [("", file), *items]:
            for key in (key for key in item.attrs if not key.startswith(("MATLAB", "H5"))):
                if (values := np.asarray(item.attrs[key])).size > 1:
                    yield f"{name}/{key}".lstrip("/"), values.astype(str) if values.dtype == object else values
        for name, item in items:
            if name.startswith("#") or "MATLAB_empty" in item.attrs or "MATLAB_sparse" in item.parent.attrs:
                continue
            if not is_own(item) or "MATLAB_object_decode" in item.attrs:
                if not isinstance(item, h5py.Group) or "MATLAB_sparse" in item.attrs:
                    yield name, None
            elif is_text(item):
                yield name, np.array([text(row) for row in item[()].T])
            elif h5py.check_ref_dtype(item.dtype):  # cells, or a field of an array of structs
                cells = [file[reference] for reference in item[()].flat]
                yield name, np.array([text(cell[()]) for cell in cells]) if all(map(is_text, cells)) else None
            else:
                yield name, np.array(item.asstr("utf-8")[()], str) if h5py.check_string_dtype(item.dtype) else item


def parquet(path: Path, folder: Path, limit: int) -> Index:
    """Count the bytes that it decodes to, as far as the limit."""
    import pyarrow.parquet as pq

    about, size = pq.read_metadata(path), 0
    texts = [place for place, column in enumerate(about.schema) if column.physical_type == "BYTE_ARRAY"]
    for group in map(about.row_group, range(about.num_row_groups)):
        for place, column in enumerate(about.schema):
            chunk = group.column(place)
            size += max(chunk.total_uncompressed_size, chunk.num_values * max(column.length, 8))
    plain = pq.ParquetFile(path)
    coded = pq.ParquetFile(path, read_dictionary=[about.schema.column(place).path for place in texts])
    # One long text may be stored once and used in every row: by a dictionary, or as the start of the next text.
    for number, place in itertools.product(range(about.num_row_groups), texts):
        chunk = about.row_group(number).column(place)
        if size <= limit and "DELTA_LENGTH_BYTE_ARRAY" not in chunk.encodings:
            file, rows = coded, BLOCK_CELLS
            if "DELTA_BYTE_ARRAY" in chunk.encodings:
                file, rows = plain, max(MEASURED_BYTES // max(chunk.total_uncompressed_size, 1), 1)
            for batch in file.reader.iter_batches(rows, [number], [place], use_threads=False):
                if (size := size + _text_bytes(batch.column(0))) > limit:
                    break
    return {"bytes": size}


def _text_bytes(cells: Any) -> int:
    import pyarrow as pa
    import pyarrow.compute as pc

    while cells.type.num_fields:
        cells = cells.field(0) if pa.types.is_struct(cells.type) else cells.values
    if not pa.types.is_dictionary(cells.type):
        return int(cells.nbytes)
    return int(pc.sum(pc.binary_length(cells.dictionary).take(cells.indices)).as_py() or 0)


def main(task: str, path: str, folder: str, limit: str) -> None:
    if sys.platform == "linux":
        import resource

        room, ceiling = 2 * int(limit) + SPARE_MEMORY, resource.getrlimit(resource.RLIMIT_DATA)[1]
        resource.setrlimit(resource.RLIMIT_DATA, (room if ceiling < 0 else min(room, ceiling), ceiling))
    for library in LIBRARIES[task]:
        importlib.import_module(library)
    print(end=".", flush=True)
    try:
        convert = {"workbook": workbook, "variables": variables, "parquet": parquet}[task]
        (Path(folder) / "index.json").write_text(json.dumps(convert(Path(path), Path(folder), int(limit))))
    except Exception as error:  # each library has its own, for each kind of damage
        print(json.dumps([getattr(error, "errno", None), str(error)[:200] or type(error).__name__]))
        sys.exit(2)


if __name__ == "__main__":
    main(*sys.argv[1:])
