"""Which photographs a table's rows name, and whose they are by their folders."""

import posixpath
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import zip_longest

import numpy as np
import pandas as pd

from ..errors import InputError
from ..lazy import cached_property
from ..names import names_subject, sample_stem, unambiguous

ENDINGS = (".jpg", ".jpeg", ".png", ".tif", ".tiff", ".bmp", ".pgm", ".ppm", ".webp")
FILE, SUBJECT = "file", "subject"


def has_ending(name: str) -> bool:
    return name.casefold().endswith(ENDINGS)


@dataclass(frozen=True, eq=False)
class Listing:
    """A table with a row for each photograph."""

    name: str
    cells: pd.DataFrame  # as text
    typed: pd.DataFrame  # the columns that could be read as numbers, dates or categories


@dataclass(frozen=True, eq=False)
class PathResolver:
    images: list[str] | None  # None for a table that lies beside its photographs, and so gives their whole paths
    folder: str = ""  # the table's own, among the images

    def located(self, names: Iterable[str]) -> list[str]:
        """Each name's photograph: in the table's folder, or else by the end of a path. An ending may be left out."""
        return [
            self._paths.get(posixpath.normpath(posixpath.join(self.folder, name)))
            or self._tails.get(name.removeprefix("./"), name)
            for name in (name.replace("\\", "/") for name in names)
        ]

    def file_column(self, table: Listing) -> str | None:
        """The column with the photographs' file names, if there is one.

        Row numbers and ids can equal the stems of other rows' files, so it must be the only one that fits.
        """
        columns = {str(name): table.cells[name] for name in table.cells if not names_subject(str(name))}

        def mostly(fits: Iterable[bool]) -> bool:
            return 2 * sum(fits) > min(len(table.cells), len(self._stems or table.cells))

        candidates = [name for name, cells in columns.items() if mostly(map(self._may_name_one, cells))]
        preferences: list[Callable[[str], bool]] = [
            lambda name: name.casefold() == FILE,
            lambda name: mostly(map(has_ending, columns[name])),
            lambda name: mostly(path in self._paths for path in self.located(columns[name])),
            lambda name: columns[name].is_unique,
        ]
        for is_preferred in preferences:
            candidates = list(filter(is_preferred, candidates)) or candidates
        for rival in candidates[1:]:
            if self.located(columns[rival]) != self.located(columns[candidates[0]]):
                raise InputError(
                    f"In {table.name}, either '{candidates[0]}' or '{rival}' could hold the photographs' file names. "
                    f"Call the right one '{FILE}'."
                )
        return candidates[0] if candidates else None

    def _may_name_one(self, cell: str) -> bool:
        return has_ending(cell) if self.images is None else sample_stem(cell) in self._stems

    @cached_property
    def _stems(self) -> set[str]:
        return set(map(sample_stem, self.images or ()))

    @cached_property
    def _spellings(self) -> list[tuple[str, str]]:
        return [(path, image) for image in self.images or () for path in (image, image.rpartition(".")[0])]

    @cached_property
    def _paths(self) -> dict[str, str]:
        return unambiguous(self._spellings)

    @cached_property
    def _tails(self) -> dict[str, str]:
        return unambiguous(
            (path.split("/", depth)[-1], image)
            for path, image in self._spellings
            for depth in range(path.count("/") + 1)
        )


def folder_subjects(members: list[str]) -> tuple[list[str], str | None]:
    """Each photograph's subject, or a blank, and a note on how the folders were read.

    Nothing tells ann/day1 from gallery/ann, so folders within folders count only where they group alike.
    """
    depths = zip_longest(*(member.split("/")[:-1] for member in members), fillvalue="")
    levels = [names for names in depths if len(set(names)) > 1]
    if not levels:
        return [""] * len(members), None
    outer, *inner = levels
    for names in inner:
        if not np.array_equal(pd.Index(names).factorize()[0], pd.Index(outer).factorize()[0]):
            row = next(row for row, name in enumerate(names) if name)
            ambiguity = f"In '{members[row]}', either '{outer[row]}' or '{names[row]}' could be the subject."
            return [""] * len(members), ambiguity
    return list(outer), f"Each folder was taken as a subject, such as '{next(filter(None, outer))}'."
