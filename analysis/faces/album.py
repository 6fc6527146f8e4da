"""A folder or a zip of photographs, and the table that says whose they are and where their eyes lie."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..errors import InputError
from ..lazy import cached_property
from ..names import words
from ..reading.detect.column_types import decide_types
from ..reading.detect.decisions import Entry, Log
from ..reading.detect.joins import subject_column
from ..reading.detect.opening import open_entry
from ..reading.formats.file import PART
from ..reading.formats.folder import Folder
from ..reading.formats.packed import LITTER, ZIP_FAULTS
from ..reading.read.values import covariates
from ..reading.spec import CovariateFile
from ..wording import counted, listed
from .listing import ENDINGS, FILE, SUBJECT, Listing, PathResolver, folder_subjects, has_ending

TABLE_ENDINGS = (".csv", ".tsv", ".xlsx", ".parquet")
MAX_IMAGES, MAX_IMAGE_BYTES = 20_000, 200 * 10**6
EYES = (("left", "x"), ("left", "y"), ("right", "x"), ("right", "y"))
# The midpoint of the eyes, as an earlier run has measured it.
MIDPOINTS = ("eye_x", "measured_eye_x")


def is_image(name: str) -> bool:
    return has_ending(name) and not LITTER.search(name)


def names_in(place: Path) -> list[str]:
    if place.is_dir():
        return sorted(path.relative_to(place).as_posix() for path in place.rglob("*") if path.is_file())
    try:
        with zipfile.ZipFile(place) as archive:
            return sorted(archive.namelist())
    except (OSError, *ZIP_FAULTS) as error:
        raise InputError(
            f"{place.name} is no folder or zip that can be read: {getattr(error, 'strerror', None) or error}."
        ) from None


def holds_photographs(path: Path) -> bool:
    if not zipfile.is_zipfile(path):
        return False
    names = [name for name in names_in(path) if not LITTER.search(name) and not name.endswith("/")]
    return 2 * sum(map(is_image, names)) > max(len(names), 4)


@dataclass(frozen=True, eq=False)
class Album:
    place: Path
    members: list[str]  # where each photograph is in it
    table: Listing  # with the columns FILE and SUBJECT first, and without the eyes
    eyes: Floats | None  # x and y of the eye on the picture's left, then of the other. None if they are aligned already
    folder_note: str | None  # where the subjects were left to the folders

    @classmethod
    def open(cls, path: Path, reader: Folder, tables: Sequence[str] = ()) -> "Album":
        """The album at `path`: a table beside its photographs, or a folder or zip of them.

        One of `tables` may describe a folder or zip that holds no table.
        """
        if not path.is_dir() and path.suffix.casefold() != ".zip":
            return cls._described(path.parent, PathResolver(None), _open(str(path.absolute()), reader))
        names = names_in(path)
        images = list(filter(is_image, names))
        if not images:
            raise InputError(f"{path.name} holds no photographs ({', '.join(ENDINGS)}).")
        inside = [name for name in names if name.casefold().endswith(TABLE_ENDINGS) and not LITTER.search(name)]
        if len(inside) > 1:
            raise InputError(
                f"{path.name} holds several tables ({listed(inside)}). Keep the one that lists the photographs."
            )
        if inside:
            entry = _open(f"{path.absolute()}{'/' if path.is_dir() else PART}{inside[0]}", reader)
            return cls._described(path, PathResolver(images, inside[0].rpartition("/")[0]), entry)
        resolver = PathResolver(images)
        for entry in (_open(name, reader) for name in tables):
            if resolver.file_column(_listing(entry)):
                return cls._described(path, resolver, entry)
        subjects, note = folder_subjects(_checked(images))
        cells = pd.DataFrame({FILE: images, SUBJECT: subjects}, dtype="str")
        return cls(path, images, Listing(path.name, cells, pd.DataFrame()), None, note)

    @classmethod
    def _described(cls, place: Path, resolver: PathResolver, entry: Entry[CovariateFile]) -> "Album":
        table = _listing(entry)
        key = resolver.file_column(table)
        if key is None:
            raise InputError(
                f"{table.name} has no column with the photographs' file names. Its columns are: "
                f"{listed(table.cells.columns)}."
            )
        files = table.cells[key]
        if not files.is_unique or (files == "").any():
            raise InputError(
                f"In {table.name}, each row needs a file of its own, and "
                f"'{files[files.duplicated() | (files == '')].iloc[0]}' is not one."
            )
        eye_columns, subject = _eye_columns(table), subject_column(entry)
        eyes = np.column_stack([_numbers(table, name) for name in eye_columns]) if eye_columns else None
        others = table.cells.drop(columns=[key, FILE, SUBJECT, *filter(None, [subject]), *eye_columns], errors="ignore")
        members = _checked(resolver.located(files))
        subjects, note = (table.cells[subject].tolist(), None) if subject else folder_subjects(members)
        cells = pd.concat([pd.DataFrame({FILE: files, SUBJECT: subjects}, dtype="str"), others], axis=1)
        return cls(place, members, Listing(table.name, cells, table.typed), eyes, note)

    @cached_property
    def typed(self) -> pd.DataFrame:
        """The table with its numbers and dates written in one way, however it had them."""
        typed = self.table.typed.drop(columns=[FILE, SUBJECT], errors="ignore")
        return pd.DataFrame({name: typed.get(name, column) for name, column in self.table.cells.items()})


def _open(name: str, reader: Folder) -> Entry[CovariateFile]:
    entry = open_entry(("covariates", 0), CovariateFile(file=name), reader, Log())
    decide_types(entry)
    return entry


def _listing(entry: Entry[CovariateFile]) -> Listing:
    cells = pd.DataFrame({name: entry.sheet.texts(name) for name in entry.sheet.columns})
    return Listing(entry.name, cells, covariates(entry.sheet, entry.file, []))


def contents(place: Path, members: Sequence[str]) -> Iterator[io.BytesIO | str]:
    """Each photograph's bytes, or why there are none."""
    with ExitStack() as stack:
        archive = None if place.is_dir() else stack.enter_context(zipfile.ZipFile(place))
        for name in members:
            try:
                with archive.open(name) if archive else (place / name).open("rb") as stream:
                    content = stream.read(MAX_IMAGE_BYTES + 1)
                yield io.BytesIO(content) if len(content) <= MAX_IMAGE_BYTES else "it is larger than 200 MB"
            except (KeyError, FileNotFoundError):
                yield "there is no such file"
            except (OSError, EOFError, zlib.error, *ZIP_FAULTS):
                yield "it cannot be read"


def _checked(members: list[str]) -> list[str]:
    if len(members) > MAX_IMAGES:
        raise InputError(f"There are {counted(len(members), 'photograph')}, and the limit is {MAX_IMAGES:,}.")
    return members


def _eye_columns(table: Listing) -> list[str]:
    def fits(name: str, side: str, axis: str) -> bool:
        said, spellings = words(name), (f"{side[0]}e{axis}", f"{side[0]}{axis}", f"{side}eye{axis}")
        return "".join(said) in spellings or set(said) - {"eye"} == {side, axis}

    def is_of_an_eye(name: str) -> bool:
        return name not in MIDPOINTS and {"eye", "x"} <= set(words(re.sub(r"\d", " ", name)))

    names = list(map(str, table.cells))
    columns = [name for side, axis in EYES for name in names if fits(name, side, axis)]
    if len(columns) != 4 and (columns or any(map(is_of_an_eye, names))):
        raise InputError(
            f"{table.name} needs the four columns left_eye_x, left_eye_y, right_eye_x and right_eye_y, or none for "
            "aligned images."
        )
    return columns


def _numbers(table: Listing, name: str) -> Floats:
    column = table.typed.get(name)
    if column is None or column.dtype.kind != "f":
        raise InputError(f"In {table.name}, '{name}' must hold numbers of pixels.")
    return np.asarray(column.to_numpy(float))
