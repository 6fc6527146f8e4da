"""Making a chip of each of an album's photographs, and measuring it."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO

import numpy as np
import pandas as pd

from ..arrays import Bools, Floats
from ..errors import InputError
from ..parallel import Runner
from ..wording import counted
from . import measurements
from .album import Album, contents
from .chips import SIZE, Unusable, chip_of, read_grey
from .naming import FILE, SUBJECT

# Each batch reads a zip's whole directory, so a large album has larger batches and not more.
SMALLEST_BATCH, MOST_BATCHES = 32, 100
Photograph = tuple[str, Floats | None]  # where it is in the album, and its eyes
Measures = tuple[np.ndarray, dict[str, float]]  # its chip, and its covariates


@dataclass(frozen=True, eq=False)
class Measured:
    album: Album
    chips: np.ndarray  # of bytes
    table: pd.DataFrame
    failures: pd.DataFrame  # file and reason, indexed by row

    @property
    def is_usable(self) -> Bools:
        return ~self.table.index.isin(self.failures.index)

    @property
    def notes(self) -> list[str]:
        notes = [self.album.folder_note] if self.album.folder_note else []
        if self.failures.empty:
            return notes
        name, reason = self.failures.iloc[0]
        count = counted(len(self.failures), "photograph")
        return [f"{count} could not be used, starting with '{name}': {reason}.", *notes]


def measure(album: Album, runner: Runner) -> Measured:
    photographs = [(name, None if album.eyes is None else album.eyes[row]) for row, name in enumerate(album.members)]
    size = max(SMALLEST_BATCH, len(photographs) // MOST_BATCHES)
    batches = [photographs[start : start + size] for start in range(0, len(photographs), size)]
    found = [one for batch in runner.map(partial(_measure_some, album.place), batches) for one in batch]
    cells = album.table.cells
    failures = pd.DataFrame(
        {FILE: cells[FILE], "reason": [one if isinstance(one, str) else None for one in found]}
    ).dropna()
    if len(failures) == len(found):
        raise InputError(
            f"No photograph can be used. The first is '{cells[FILE].iloc[0]}': {failures['reason'].iloc[0]}."
        )
    blank: Measures = (np.zeros((SIZE, SIZE), np.uint8), {})
    chips, numbers = zip(*(blank if isinstance(one, str) else one for one in found), strict=True)
    values = pd.DataFrame(list(numbers))
    values = (
        values.drop(columns=["brightness", "balance"])
        .round(5)
        .assign(lighting=measurements.lighting(values, cells[SUBJECT]))
    )
    values = values.rename(columns={name: f"measured_{name}" for name in values.columns.intersection(cells.columns)})
    return Measured(album, np.stack(chips), pd.concat([album.typed, values], axis=1), failures)


def _measure_some(place: Path, photographs: list[Photograph]) -> list[Measures | str]:
    """A text says why a photograph cannot be used."""
    names, eyes = zip(*photographs, strict=True)
    return [
        content if isinstance(content, str) else _measure_one(content, own)
        for content, own in zip(contents(place, names), eyes, strict=True)
    ]


def _measure_one(content: IO[bytes], eyes: Floats | None) -> Measures | str:
    try:
        chip = chip_of(read_grey(content), eyes)
    except Unusable as reason:
        return str(reason)
    return chip.round().astype(np.uint8), ({} if eyes is None else measurements.of_eyes(eyes)) | measurements.of_chip(
        chip
    )
