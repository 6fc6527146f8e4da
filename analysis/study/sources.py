"""Scores as a file or an array gives them, before anyone knows whose they are."""

from dataclasses import dataclass
from typing import Literal

import pandas as pd

from ..arrays import Bools, Floats, Ints, Texts

Orientation = Literal["rows", "columns"]
Diagonal = Literal["self", "mated"]

WHOLE_STUDY = "All"


@dataclass(frozen=True, eq=False)
class Lines:
    """The shape of a pair list."""

    rows: Ints
    columns: Ints
    mated: Bools | None  # where the list has a column that says so
    covariates: pd.DataFrame


@dataclass(frozen=True, eq=False)
class Source:
    name: str  # for messages
    values: Floats
    probe_ids: Texts
    gallery_ids: Texts
    labelled: bool = True  # False where the ids are only positions
    lines: Lines | None = None  # None for a matrix
    probe_subjects: Texts | None = None
    gallery_subjects: Texts | None = None
    algorithm: str | None = None
    partition: str | None = None
    distance: bool | None = None  # None: a similarity, unless the scores say otherwise
    diagonal: Diagonal | None = None
    subject_pattern: str | None = None
