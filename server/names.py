"""Users' file names, made fit for the workspace."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import PureWindowsPath

from ..analysis.errors import InputError
from ..analysis.reading.formats.file import UPLOAD_MARK
from ..analysis.study_file import SPEC_FILE

MAX_NAME_BYTES = 150
# On Windows these name devices, whatever suffix follows.
DEVICE = re.compile(r"^(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9¹²³]) *(?=\.|$)", re.IGNORECASE)


def safe_name(name: str) -> str:
    """A name that stays inside its folder on every system."""
    name = re.sub(r'[\x00-\x1f\x7f<>:"|?*\ud800-\udfff]', "_", PureWindowsPath(name).name).strip(". ")
    name = name.encode()[-MAX_NAME_BYTES:].decode(errors="ignore").lstrip(". ") or "file"
    return DEVICE.sub(r"\g<0> (upload 1)", name)


def check_inside(names: Iterable[str]) -> None:
    """Refuse a name that leads out of its study's folder. A browser can send any in place of those on offer."""
    for name in names:
        if PureWindowsPath(name).name != name or not name.strip(". "):
            raise InputError(f"'{name}' is not a file of this study.")


def distinct_names(paths: Sequence[str]) -> dict[str, str]:
    """A safe name for each path. Files of one name in several folders are named for their folders too."""
    plain = Counter(safe_name(path).casefold() for path in set(paths))
    names = {
        path: safe_name(re.sub(r"[/\\]", "_", path) if plain[safe_name(path).casefold()] > 1 else path)
        for path in paths
    }
    if len({name.casefold() for name in names.values()}) < len(names):
        raise InputError("Some of these files have names that differ only in case or punctuation. Rename them.")
    return names


def free_name(name: str, taken: Iterable[str]) -> str:
    """The name or, if that is taken, the first free one such as "scores (upload 2).csv"."""
    stem, dot, suffixes = name.partition(".")
    in_use, number = {used.casefold() for used in (*taken, SPEC_FILE)}, 1
    while name.casefold() in in_use:
        number += 1
        name = f"{stem} (upload {number}){dot}{suffixes}"
    return name


def as_uploaded(names: list[str]) -> dict[str, str]:
    """The names under which their user has these files, unless two would then have one."""
    plain = [UPLOAD_MARK.sub("", name) for name in names]
    return {name: original if plain.count(original) == 1 else name for name, original in zip(names, plain, strict=True)}
