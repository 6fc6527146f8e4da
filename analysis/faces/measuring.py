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
from .listing import FILE, SUBJECT

# Each batch reads a zip's whole directory, so a large album has larger batches and not more.
SMALLEST_BATCH, MOST_BATCHES = 32, 100
Photograph = tuple[str, Floats | None]  # where it is in the album, and its eyes
Measures = tuple[np.ndarray, dict[str, float]]  # its chip, and its covariates


@dataclass(frozen=True, eq=False)
class MeasuredAlbum:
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


def measure(album: Album, runner: Runner) -> MeasuredAlbum:
    photographs = [(name, None if album.eyes is None else album.eyes[row]) for row, name in enumerate(album.members)]
    size = max(SMALLEST_BATCH, len(photographs) // MOST_BATCHES)
    batches = [photographs[start : start + size] for start in range(0, len(photographs), size)]
    outcomes = [outcome for batch in runner.map(partial(_measure_batch, album.place), batches) for outcome in batch]
    cells = album.table.cells
    reasons = [outcome if isinstance(outcome, str) else None for outcome in outcomes]
    failures = pd.DataFrame({FILE: cells[FILE], "reason": reasons}).dropna()
    if len(failures) == len(outcomes):
        raise InputError(
            f"No photograph can be used. The first is '{cells[FILE].iloc[0]}': {failures['reason'].iloc[0]}."
        )
    blank: Measures = (np.zeros((SIZE, SIZE), np.uint8), {})
    chips, numbers = zip(*(blank if isinstance(outcome, str) else outcome for outcome in outcomes), strict=True)
    values = pd.DataFrame(list(numbers))
    values = (
        values.drop(columns=["brightness", "balance"])
        .round(5)
        .assign(lighting=measurements.lighting(values, cells[SUBJECT]))
    )
    values = values.rename(columns={name: f"measured_{name}" for name in values.columns.intersection(cells.columns)})
    return MeasuredAlbum(album, np.stack(chips), pd.concat([album.typed, values], axis=1), failures)


def _measure_batch(place: Path, photographs: list[Photograph]) -> list[Measures | str]:
    """Each photograph's chip and covariates, or a text that says why it cannot be used."""
    names, eyes = zip(*photographs, strict=True)
    return [
        content if isinstance(content, str) else _measure_one(content, its_eyes)
        for content, its_eyes in zip(contents(place, names), eyes, strict=True)
    ]


def _measure_one(content: IO[bytes], eyes: Floats | None) -> Measures | str:
    try:
        chip = chip_of(read_grey(content), eyes)
    except Unusable as reason:
        return str(reason)
    of_eyes = {} if eyes is None else measurements.of_eyes(eyes)
    return chip.round().astype(np.uint8), of_eyes | measurements.of_chip(chip)
