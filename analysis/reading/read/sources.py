"""Scores as a file gives them, before anyone knows whose they are."""

from dataclasses import KW_ONLY, dataclass, replace

import numpy as np
import pandas as pd

from ...arrays import Bools, Floats, Ints, Texts
from ...errors import InputError
from ...study.embeddings import Embeddings
from ...study.scores import WHOLE_STUDY

MAX_LISTED_CELLS = 100_000_000
# Ends a gallery sample's id where a probe has the same id and is another sample.
GALLERY_MARK = " (gallery)"


@dataclass(frozen=True, eq=False)
class Lines:
    """The shape of a pair list."""

    rows: Ints
    columns: Ints
    mated: Bools | None  # where the list has a column that says so
    covariates: pd.DataFrame
    left_out: Bools | None = None  # neither mated nor non-mated, as an attack is
    ranked: bool = False  # each search's best candidates


@dataclass(frozen=True, eq=False)
class Truth:
    """All the mated pairs, as a mask or a list of true pairs gives them."""

    rows: Ints
    columns: Ints


@dataclass(frozen=True, eq=False)
class Source:
    """Each pair of values is for the probes, then the gallery."""

    name: str  # for messages
    values: Floats
    ids: tuple[Texts, Texts]
    _: KW_ONLY
    has_ids: bool = True  # False where the ids are only positions, or a list has none
    subjects: tuple[Texts, Texts] | None = None
    lines: Lines | None = None  # None for a matrix
    algorithm: str = ""
    partition: str = WHOLE_STUDY
    column: str = ""  # that the scores come from
    distance: bool = False
    truth: Truth | None = None
    compared: Bools | None = None  # the cells of a matrix that a mask does not leave out
    embeddings: Embeddings | None = None  # until they are scored, `values` has only their shape
    covariates: tuple[pd.DataFrame, ...] = ()  # of its samples, by id

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.ids[0]), len(self.ids[1])

    @property
    def mated(self) -> Bools | None:
        """Whether each line is mated, where this is a list with labels."""
        return self.lines.mated if self.lines else None

    def turned(self) -> "Source":
        """With the probes as the gallery, and the gallery as the probes."""
        lines = self.lines and replace(self.lines, rows=self.lines.columns, columns=self.lines.rows)
        return replace(
            self,
            values=self.values.T,
            ids=self.ids[::-1],
            subjects=self.subjects and self.subjects[::-1],
            lines=lines,
            truth=self.truth and Truth(self.truth.columns, self.truth.rows),
            compared=None if self.compared is None else self.compared.T,
        )

    def listed(self) -> "Source":
        """A matrix as a list of its cells."""
        if self.lines:
            return self
        compared = np.broadcast_to(True, self.shape) if self.compared is None else self.compared
        if (cells := np.count_nonzero(compared)) > MAX_LISTED_CELLS:
            raise InputError(
                f"Each of the {cells:,} cells of {self.name} would have to be listed, and the limit for that is "
                f"{MAX_LISTED_CELLS:,}."
            )
        mated = np.zeros(self.shape, bool)
        if self.truth:
            mated[self.truth.rows, self.truth.columns] = True
        rows, columns = (side.astype(np.int32) for side in np.nonzero(compared))
        lines = Lines(rows, columns, mated[compared] if self.truth else None, pd.DataFrame(index=range(cells)))
        return replace(self, values=self.values[compared], lines=lines, truth=None, compared=None)


def numbered(size: int, start: str = "") -> Texts:
    """Ids for samples that have none."""
    return np.array([f"{start}{number}" for number in range(size)], dtype=object)
