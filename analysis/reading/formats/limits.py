"""How large a file may be. Each limit is far above real use, and is checked before the work that it guards."""

import shutil
from pathlib import Path

from ...errors import InputError

MAX_FILE_BYTES = 20 * 10**9
MAX_UNPACKED_BYTES = 40 * 10**9
# Scores pack about threefold and masks a thousandfold, so the ratio counts only for what is large when unpacked.
MAX_PACKING_RATIO, ALWAYS_UNPACKED_BYTES = 200, 10**9
MAX_MEMBERS = 1_000
MAX_COLUMNS = 250_000
MAX_TABLE_COLUMNS = 1_000
MAX_SIGNATURE_SET_BYTES = 500 * 10**6


def size_text(size: int) -> str:
    return f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{size / 1e6:,.1f} MB"


def check_bytes(name: str, size: int, limit: int) -> None:
    if size > limit:
        raise InputError(f"{name} has {size_text(size)}, and the limit is {size_text(limit)}.")


def unpacked_limit(packed: int) -> int:
    return min(MAX_UNPACKED_BYTES, max(ALWAYS_UNPACKED_BYTES, MAX_PACKING_RATIO * packed))


def check_room(name: str, size: int, folder: Path) -> None:
    if size > (free := shutil.disk_usage(folder).free):
        raise InputError(f"{name} needs {size_text(size)}, and the disk has only {size_text(free)} free.")


def check_columns(name: str, columns: int, limit: int) -> None:
    if columns > limit:
        raise InputError(f"{name} has {columns:,} columns, and the limit is {limit:,}.")
