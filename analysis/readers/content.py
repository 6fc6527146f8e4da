"""What a file can hold: a table, an array of numbers, or several such parts."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from ..arrays import Floats, Texts
from .file import File
from .sheet import Sheet


@dataclass(frozen=True, eq=False)
class Grid:
    """A matrix of scores or of labels, or a row of numbers for each sample.

    Each pair is for the rows, then the columns.
    """

    file: File
    format: str
    values: Floats
    ids: tuple[Texts | None, Texts | None] = (None, None)
    subjects: tuple[Texts | None, Texts | None] = (None, None)
    described_in: tuple[str, str] = ("", "")  # the signature sets that a BEE matrix names
    distance: bool | None = None
    unclaimed: tuple[str, ...] = ()  # vectors beside it that could be its ids, under names that do not say
    is_embeddings: bool = False
    row_table: pd.DataFrame | None = None  # the other columns beside embeddings

    @property
    def name(self) -> str:
        return self.file.name


@dataclass(frozen=True, eq=False)
class Bundle:
    """An archive, a workbook, or a file of variables."""

    file: File
    format: str
    parts: Mapping[str, Callable[[], "Content | Bundle"]]
    main: Sequence[str]  # the parts that may be what the user means
    belong_together: bool  # False where the main parts are alternatives


Content = Sheet | Grid
