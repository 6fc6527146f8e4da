"""The fixed effects' encoding, learned once from the data and reused for means, maps and replicates.

Columns have R's treatment coding, names and order. The estimators see them *standardised*: centred, with numbers
scaled to an SD of one, and with aliased columns left out.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise, product
from math import prod
from typing import Any

import numpy as np
from scipy import sparse

from ..arrays import Bools, Floats, Ints
from ..errors import InputError
from ..lazy import cached_property
from .columns import Columns, Factor, factor_in, numbers_in
from .formula import Term, Variable
from .polynomial import Polynomials, powers
from .rank import dependencies

MAX_COEFFICIENTS = 2_000
MAX_VALUES = 500_000_000

# An interaction's columns, those of the term without its number, and that number's mean.
Shift = tuple[slice, slice, float]


@dataclass(frozen=True)
class Indicators:
    """A factor's columns. `first` is 1 where the first level is the reference, and 0 where it has a column too."""

    column: str
    levels: tuple[str, ...]
    first: int

    @property
    def names(self) -> list[str]:
        return [self.column + level for level in self.levels[self.first :]]


@dataclass(frozen=True)
class Basis:
    """A number's column, or a polynomial's columns."""

    variable: Variable
    polynomials: tuple[Polynomials, ...]

    @cached_property
    def names(self) -> list[str]:
        if self.variable.degree is None:
            return list(self.variable.columns)
        return [f"{self.variable}{'.'.join(map(str, degrees))}" for degrees in self._powers]

    @cached_property
    def _powers(self) -> list[tuple[int, ...]]:
        return powers(len(self.polynomials), self.variable.degree or 1)

    def __call__(self, columns: Columns) -> list[Floats]:
        values = [numbers_in(columns, name) for name in self.variable.columns]
        if self.variable.degree is None:
            return values
        bases = [polynomials(numbers) for polynomials, numbers in zip(self.polynomials, values, strict=True)]
        return [
            np.prod([basis[degree - 1] for basis, degree in zip(bases, degrees, strict=True) if degree], axis=0)
            for degrees in self._powers
        ]


@dataclass(frozen=True)
class CodedTerm:
    term: Term
    parts: tuple[Indicators | Basis, ...]

    @cached_property
    def shape(self) -> tuple[int, ...]:
        return tuple(len(part.names) for part in self.parts)

    @cached_property
    def width(self) -> int:
        return prod(self.shape)

    @property
    def names(self) -> list[str]:
        return [":".join(names[::-1]) for names in product(*(part.names for part in reversed(self.parts)))]

    @property
    def factors(self) -> list[str]:
        return [part.column for part in self.parts if isinstance(part, Indicators)]

    @property
    def is_categorical(self) -> bool:
        return len(self.factors) == len(self.parts)

    def entries(self, columns: Columns) -> Iterator[tuple[Ints | int, Floats]]:
        """The term's sparse rows: for each product of its numbers, each row's column and value."""
        position: Ints | int = 0
        products: list[tuple[int, Floats]] = [(0, np.ones(1))]
        stride = 1
        for part in self.parts:
            if isinstance(part, Indicators):
                index = factor_in(columns, part.column).codes - part.first
                position = position + stride * np.maximum(index, 0)
                products = [(offset, value * (index >= 0)) for offset, value in products]
            else:
                basis = list(enumerate(part(columns)))
                products = [(offset + stride * k, value * column) for k, column in basis for offset, value in products]
            stride *= len(part.names)
        return ((position + offset, value) for offset, value in products)


@dataclass(frozen=True, eq=False)
class Design:
    terms: tuple[CodedTerm, ...]
    means: Floats  # of the columns in the original coding
    shifts: tuple[Shift, ...]
    centres: Floats  # of the shifted columns
    scales: Floats
    kept: Bools
    null: Floats  # one row for each aliased column: a combination of standardised columns that is zero in all data

    @classmethod
    def learn(cls, terms: Sequence[Term], columns: Columns, weights: Floats) -> tuple["Design", Floats]:
        """The design, and its standardised matrix for the data that it was learned from."""
        coded = _code(terms, columns, weights)
        x = _fill(coded, columns, len(weights))
        shares = weights / weights.sum()
        means, shifts = shares @ x, tuple(_shifts(coded, columns, shares))
        centres = _shifted(means[None].copy(), shifts)[0]
        centres[0] = 0
        _shifted(x, shifts)
        x -= centres
        spreads = np.sqrt(np.einsum("ij,ij,i->j", x, x, shares))
        # What centring leaves of a constant column is rounding error, which must not be scaled up into a covariate.
        constant = spreads <= 1e-12 * np.abs(centres)
        is_number = np.repeat(
            [False, *(not term.is_categorical for term in coded)], [1, *(term.width for term in coded)]
        )
        scales = np.where(is_number & ~constant, spreads, 1.0)
        x *= ~constant / scales
        kept, null = dependencies(x)
        if not kept.all():
            x = np.ascontiguousarray(x[:, kept])
        return cls(coded, means, shifts, centres, scales, kept, null), x

    @cached_property
    def names(self) -> list[str]:
        return ["(Intercept)", *(name for term in self.terms for name in term.names)]

    @cached_property
    def spans(self) -> list[slice]:
        """Each term's columns."""
        return _column_spans(self.terms)

    def encode(self, columns: Columns, rows: int) -> Floats:
        """The rows in the original coding, with every column."""
        return _fill(self.terms, columns, rows)

    def mean_row(self, columns: Columns, changed: Mapping[str, object], shares: Floats) -> Floats:
        """The weighted mean of `encode(columns)`, where all but the `changed` columns are still the data's own."""
        row = self.means.copy()
        row[0] = 1
        for term, span in zip(self.terms, self.spans, strict=True):
            if not changed.keys().isdisjoint(term.term.columns):
                row[span] = sum(
                    np.bincount(np.broadcast_to(position, len(shares)), value * shares, term.width)
                    for position, value in term.entries(columns)
                )
        return row

    def change(self, columns: Columns, changed: Columns, rows: int) -> Any:
        """What setting some columns adds to `encode(columns)`, as a sparse matrix."""
        places, values = [np.zeros(rows, np.int32)], [np.zeros(rows)]
        for term, span in zip(self.terms, self.spans, strict=True):
            if not changed.keys().isdisjoint(term.term.columns):
                for sign, source in ((1, {**columns, **changed}), (-1, columns)):
                    for position, value in term.entries(source):
                        places.append(np.broadcast_to(span.start + position, rows))
                        values.append(np.broadcast_to(sign * value, rows))
        entries = np.stack(values, axis=1).ravel(), np.stack(places, axis=1).ravel(), np.arange(rows + 1) * len(places)
        return sparse.csr_array(entries, shape=(rows, len(self.kept)))

    def balanced_row(self, columns: Columns, shares: Floats) -> Floats:
        """As `mean_row`, but with equal weights on the levels of every factor that still varies."""
        row = [np.ones(1)]
        for term in self.terms:
            numbers = CodedTerm(term.term, tuple(part for part in term.parts if isinstance(part, Basis)))
            means = np.array([np.sum(value * shares) for _, value in numbers.entries(columns)])
            block = means.reshape([len(part.names) if isinstance(part, Basis) else 1 for part in term.parts], order="F")
            for axis, part in enumerate(term.parts):
                if isinstance(part, Indicators):
                    present = np.bincount(factor_in(columns, part.column).codes, minlength=len(part.levels)) > 0
                    block = block * np.expand_dims(
                        present[part.first :] / present.sum(), tuple({*range(block.ndim)} - {axis})
                    )
            row.append(block.ravel(order="F"))
        return np.concatenate(row)

    def scaled(self, rows: Floats) -> Floats:
        """Rows in the original coding as standardised ones, still with every column."""
        return (_shifted(rows.copy(), self.shifts) - rows[:, :1] * self.centres) / self.scales

    def standardise(self, rows: Floats) -> tuple[Floats, Bools]:
        """Rows or contrasts in the original coding as multipliers of the estimates, and whether each is estimable."""
        full = self.scaled(rows)
        size = np.abs(full) @ np.abs(self.null).T
        return full[:, self.kept], np.all(np.abs(full @ self.null.T) <= 1e-7 * (1 + size), axis=1)

    @cached_property
    def multipliers(self) -> Floats:
        """The matrix that turns rows in the original coding into multipliers of the estimates."""
        return self.standardise(np.eye(len(self.kept)))[0]

    @cached_property
    def to_original(self) -> Floats:
        """The matrix that turns the estimates into the coefficients of the kept columns in the original coding."""
        return self.multipliers[self.kept]


def _shifts(terms: Sequence[CodedTerm], columns: Columns, shares: Floats) -> Iterator[Shift]:
    """The shifts that centre a number inside its interactions too.

    With a date such as 20240101, x:g is otherwise all but a copy of g.
    """
    spans = dict(zip((term.parts for term in terms), _column_spans(terms), strict=True))
    for number in dict.fromkeys(
        part for parts in spans for part in parts if isinstance(part, Basis) and not part.polynomials
    ):
        for parts, span in spans.items():
            rest = tuple(part for part in parts if part != number)
            if rest != parts and rest in spans:
                yield span, spans[rest], float(shares @ number(columns)[0])


def _shifted(rows: Floats, shifts: Sequence[Shift]) -> Floats:
    for span, parent, mean in shifts:
        rows[:, span] -= mean * rows[:, parent]
    return rows


def _column_spans(terms: Sequence[CodedTerm]) -> list[slice]:
    ends = np.cumsum([1, *(term.width for term in terms)]).tolist()
    return [slice(start, stop) for start, stop in pairwise(ends)]


def _code(terms: Sequence[Term], columns: Columns, weights: Floats) -> tuple[CodedTerm, ...]:
    coded: list[CodedTerm] = []
    for term in terms:
        parts: list[Indicators | Basis] = []
        for variable in term.variables:
            name = variable.columns[0]
            column = columns[name]
            if variable.degree is not None:
                learned = (
                    Polynomials.learn(x, numbers_in(columns, x), weights, variable.degree) for x in variable.columns
                )
                parts.append(Basis(variable, tuple(learned)))
            elif isinstance(column, Factor):
                if len(column.levels) < 2:
                    raise InputError(f"'{name}' is '{column.levels[0]}' in every row, so it has no effect to estimate.")
                # R's rule: a factor needs no column for its first level where an earlier term spans this one's rest.
                rest = set(term.variables) - {variable}
                spanned = not rest or any(_spans(earlier, rest) for earlier in coded)
                parts.append(Indicators(name, column.levels, int(spanned)))
            else:
                parts.append(Basis(variable, ()))
        coded.append(CodedTerm(term, tuple(parts)))
    return tuple(coded)


def _spans(earlier: CodedTerm, variables: set[Variable]) -> bool:
    extra = set(earlier.term.variables) - variables
    return variables <= set(earlier.term.variables) and all(v.columns[0] in earlier.factors for v in extra)


def _fill(terms: Sequence[CodedTerm], columns: Columns, rows: int) -> Floats:
    width = 1 + sum(term.width for term in terms)
    if width > MAX_COEFFICIENTS or width * rows > MAX_VALUES:
        widest = max(terms, key=lambda term: term.width)
        raise InputError(
            f"The model has {width:,} coefficients on {rows:,} distinct rows; the limits are {MAX_COEFFICIENTS:,} "
            f"coefficients and {MAX_VALUES:,} values. '{widest.term}' alone takes {widest.width:,}. "
            "Drop it, or make a factor with many levels a random effect."
        )
    x = np.zeros((rows, width))
    x[:, 0] = 1
    flat, places = x.ravel(), np.arange(rows) * width + 1
    for term in terms:
        for position, value in term.entries(columns):
            flat[places + position] = value
        places += term.width
    return x
