"""Cells with only successes or only failures, which have no finite estimate without a prior."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ..arrays import Bools, Floats, Ints, sum_by
from .columns import Columns, factor_in
from .design import Design
from .observations import Observations

PRIOR_SD = 5.0


def prior_precision(width: int) -> Floats:
    """A normal prior on every standardised coefficient but the intercept."""
    return np.diag(np.where(np.arange(width) > 0, PRIOR_SD**-2, 0.0))


def cell_numbers(columns: Columns, factors: tuple[str, ...]) -> Ints:
    crossed = [factor_in(columns, name) for name in factors]
    return np.ravel_multi_index([factor.codes for factor in crossed], [len(factor.levels) for factor in crossed])


@dataclass(frozen=True, eq=False)
class Cells:
    """The successes and trials in every combination of levels that the model gives a rate of its own."""

    factors: tuple[str, ...]
    levels: tuple[tuple[str, ...], ...]
    events: Floats
    trials: Floats

    @property
    def separated(self) -> Bools:
        return is_separated(self.events, self.trials)

    def name(self, cell: int) -> str:
        codes = np.unravel_index(cell, [len(levels) for levels in self.levels])
        parts = zip(self.factors, self.levels, codes, strict=True)
        return " and ".join(f"{factor} = {levels[code]}" for factor, levels, code in parts)


def is_separated(events: Floats, trials: Floats) -> Bools:
    separated: Bools = (trials > 0) & ((events == 0) | (events == trials))
    return separated


def count_cells(design: Design, data: Observations) -> list[Cells]:
    cells = []
    for factors in (tuple(term.factors) for term in design.terms if term.is_categorical):
        levels = tuple(factor_in(data.columns, name).levels for name in factors)
        numbers, size = cell_numbers(data.columns, factors), int(np.prod([len(names) for names in levels]))
        cells.append(Cells(factors, levels, sum_by(numbers, data.events, size), sum_by(numbers, data.trials, size)))
    return cells


def cells_by_subject(cells: list[Cells], data: Observations, subjects: Ints) -> sparse.csr_array:
    """(Successes, then trials) of all cells × subjects. Times a resample's draws, it gives that resample's counts."""
    count = int(subjects.max()) + 1
    blocks = [
        sparse.csr_array(
            (values, (cell_numbers(data.columns, term.factors), subjects)), shape=(len(term.trials), count)
        )
        for values in (data.events, data.trials)
        for term in cells
    ]
    return sparse.csr_array(sparse.vstack(blocks) if blocks else (0, count))
