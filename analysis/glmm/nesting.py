"""Factors whose levels lie within those of another, as cameras do in sites."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Bools, Floats
from .columns import Columns, Factor, combine, factor_in, is_nested
from .formula import Term

# Some factors, each at one level in every row, and the weight of that combination.
Combination = tuple[float, dict[str, Factor]]


def nested_in(outer: str, terms: Sequence[Term], columns: Columns) -> list[str]:
    """The model's factors that subdivide `outer`: in the data, or because no term has them without it."""
    parent, nested = factor_in(columns, outer), []
    has_own_term = any(term.columns == (outer,) for term in terms)
    for name in dict.fromkeys(column for term in terms for column in term.columns):
        column = columns[name]
        if name == outer or not isinstance(column, Factor):
            continue
        by_formula = has_own_term and all(outer in term.columns for term in terms if name in term.columns)
        if by_formula or (len(column.levels) > len(parent.levels) and is_nested(column, parent)):
            nested.append(name)
    return nested


def combinations_in(rows: Bools, names: Sequence[str], columns: Columns, shares: Floats | None) -> list[Combination]:
    """The combinations of these factors that the rows have, weighted by their shares or, with None, equally."""
    places = np.flatnonzero(rows)
    if not len(places):
        return []
    factors = {name: factor_in(columns, name) for name in names}
    codes = combine([factor[places] for factor in factors.values()]).codes
    _, first, codes = np.unique(codes, return_index=True, return_inverse=True)
    weights = np.ones(len(first)) if shares is None else np.bincount(codes, shares[places])
    return [
        (weight, {name: factor.all_at(factor.codes[row]) for name, factor in factors.items()})
        for weight, row in zip((weights / weights.sum()).tolist(), places[first], strict=True)
    ]
