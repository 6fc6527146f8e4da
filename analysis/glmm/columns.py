"""Data frame columns as the model uses them: factors and numbers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints, renumber
from ..errors import InputError
from ..names import as_text

MISSING = -1


@dataclass(frozen=True, eq=False)
class Factor:
    codes: Ints
    levels: tuple[str, ...]

    @classmethod
    def of(cls, series: "pd.Series") -> "Factor":
        """A column as a factor. A categorical keeps its order; other levels are sorted, text without regard to case."""
        if isinstance(series.dtype, pd.CategoricalDtype):
            values = series.array
            assert isinstance(values, pd.Categorical)
            return cls(values.codes.astype(np.intp), tuple(map(str, values.categories.tolist())))
        codes, distinct = series.factorize()
        levels = distinct.tolist()
        keys = [(level.casefold(), level) if isinstance(level, str) else ("", level) for level in levels]
        order = sorted(range(len(keys)), key=keys.__getitem__)
        ranks = np.append(np.argsort(order), MISSING)
        return cls(ranks[codes], tuple(as_text(levels[index]) for index in order))

    def __getitem__(self, rows: Ints) -> "Factor":
        return Factor(self.codes[rows], self.levels)

    def without_unused_levels(self) -> "Factor":
        used, codes = renumber(self.codes, len(self.levels))
        return self if len(used) == len(self.levels) else Factor(codes, tuple(self.levels[code] for code in used))

    def all_at(self, code: int) -> "Factor":
        return Factor(np.broadcast_to(np.intp(code), len(self.codes)), self.levels)


Column = Factor | Floats
Columns = Mapping[str, Column]


def is_number(series: "pd.Series") -> bool:
    return series.dtype.kind in "iuf"


def as_column(series: "pd.Series", as_factor: bool = False) -> Column:
    if as_factor:
        return Factor.of(series)
    if series.dtype.kind in "mM":
        raise InputError(f"'{series.name}' holds dates or times. Use a number, such as the elapsed days, in its place.")
    return series.to_numpy(dtype=float, na_value=np.nan) if is_number(series) else Factor.of(series)


def is_missing(column: Column) -> np.ndarray:
    return column.codes == MISSING if isinstance(column, Factor) else ~np.isfinite(column)


def factor_in(columns: Columns, name: str) -> Factor:
    column = columns[name]
    assert isinstance(column, Factor)
    return column


def numbers_in(columns: Columns, name: str) -> Floats:
    column = columns[name]
    if isinstance(column, Factor):
        raise InputError(f"'{name}' holds categories, such as '{column.levels[0]}', where numbers are needed.")
    return column


def combine(factors: Sequence[Factor], separator: str = ":") -> Factor:
    """One level for each combination of the factors' levels that occurs."""
    combined = factors[0]
    for factor in factors[1:]:
        size = len(factor.levels)
        keys, codes = renumber(combined.codes * size + factor.codes, len(combined.levels) * size)
        labels = (f"{combined.levels[key // size]}{separator}{factor.levels[key % size]}" for key in keys.tolist())
        combined = Factor(codes, tuple(labels))
    return combined


def is_nested(inner: Factor, outer: Factor) -> bool:
    """Whether each level of `inner` occurs with only one level of `outer`."""
    owner = np.zeros(len(inner.levels), np.intp)
    owner[inner.codes] = outer.codes
    return bool(np.array_equal(owner[inner.codes], outer.codes))
