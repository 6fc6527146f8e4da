"""Users' file names, made fit for the workspace."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import count
from pathlib import PureWindowsPath

from ..analysis.errors import InputError
from ..analysis.study_file import SPEC_FILE

MAX_NAME_BYTES = 150


def safe_name(name: str) -> str:
    """A name that stays inside its folder on every system."""
    name = re.sub(r'[\x00-\x1f\x7f<>:"|?*\ud800-\udfff]', "_", PureWindowsPath(name).name).strip(". ") or "file"
    return name.encode()[-MAX_NAME_BYTES:].decode(errors="ignore")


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
    (stem, dot, suffixes), in_use = name.partition("."), {used.casefold() for used in (*taken, SPEC_FILE)}
    names = (f"{stem}{f' (upload {number})' * (number > 1)}{dot}{suffixes}" for number in count(1))
    return next(candidate for candidate in names if candidate.casefold() not in in_use)


def as_uploaded(names: list[str]) -> dict[str, str]:
    """The names under which their user has these files, unless two would then have one."""
    plain = [re.sub(r" \(upload \d+\)", "", name) for name in names]
    return {name: original if plain.count(original) == 1 else name for name, original in zip(names, plain, strict=True)}
