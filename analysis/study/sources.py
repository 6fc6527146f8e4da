"""Scores as a file or an array gives them, before anyone knows whose they are."""

from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Literal

import pandas as pd

from ..arrays import Bools, Floats, Ints, Texts

if TYPE_CHECKING:
    from .assembly.embeddings import Embeddings

Side = Literal["probes", "gallery"]
Orientation = Literal["rows", "columns"]
Diagonal = Literal["self", "mated"]

SIDES: tuple[Side, Side] = ("probes", "gallery")
WHOLE_STUDY = "All"


@dataclass(frozen=True, eq=False)
class Lines:
    """The shape of a pair list."""

    rows: Ints
    columns: Ints
    mated: Bools | None  # where the list has a column that says so
    covariates: pd.DataFrame
    left_out: Bools | None = None  # neither mated nor non-mated, as an attack is
    has_ids: bool = True
    knows_sides: bool = True  # False where nothing says which of two ids is the probe
    ranked: bool = False  # each search's best candidates


@dataclass(frozen=True, eq=False)
class Truth:
    """All the mated pairs, as a mask or a list of true pairs gives them."""

    name: str
    rows: Ints
    columns: Ints


@dataclass(frozen=True, eq=False)
class Source:
    name: str  # for messages
    values: Floats
    probe_ids: Texts
    gallery_ids: Texts
    _: KW_ONLY
    has_own_ids: bool = True  # False where the ids are only positions
    lines: Lines | None = None  # None for a matrix
    probe_subjects: Texts | None = None
    gallery_subjects: Texts | None = None
    algorithm: str | None = None
    partition: str | None = None
    distance: bool | None = None  # None: a similarity, unless the scores say otherwise
    diagonal: Diagonal | None = None
    subject_pattern: str | None = None
    truth: Truth | None = None
    compared: Bools | None = None  # the cells of a matrix that a mask does not leave out
    embeddings: "Embeddings | None" = None  # until they are scored, `values` has only its shape
    described_in: tuple[str, ...] = ("", "")  # the files of the probes and the gallery, where the matrix names them
    why_no_diagonal: str = ""  # for a matrix with no ids, whose mates must not be taken to lie there
    is_turned: bool = False  # the file has its probes in the columns
    file: str = ""  # as the study.toml names it
    notes: tuple[str, ...] = ()
