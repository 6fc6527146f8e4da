"""The solver's compiled loops: sums over index arrays, in place of products with a sparse Z.

A sum is written once, and works on a vector or on the rows of a matrix.
"""

from collections.abc import Callable
from contextlib import suppress
from pickle import UnpicklingError
from typing import Any, ParamSpec, TypeVar, cast

import numpy as np
from numba import njit
from numba.core.caching import FunctionCache
from numba.extending import overload

from ..arrays import Floats, Ints

Arguments = ParamSpec("Arguments")
Returned = TypeVar("Returned")

# Unsigned indices spare every access the test for a negative one.
Index = np.uint32
CACHE_FAULTS = (OSError, EOFError, UnpicklingError)


class _OptionalCache(FunctionCache):  # type: ignore[misc]
    """What `cache=True` sets up, except that a full disk or a torn file costs only the time to compile."""

    def load_overload(self, *arguments: Any) -> Any:
        with suppress(*CACHE_FAULTS):
            return super().load_overload(*arguments)

    def save_overload(self, *arguments: Any) -> None:
        with suppress(*CACHE_FAULTS):
            super().save_overload(*arguments)


def compiled(loop: Callable[Arguments, Returned]) -> Callable[Arguments, Returned]:
    kernel = njit(nogil=True, error_model="numpy", fastmath={"contract"})(loop)
    with suppress(RuntimeError):  # No folder is writable, so each process compiles anew.
        kernel._cache = _OptionalCache(loop)
    return cast(Callable[Arguments, Returned], kernel)


def add_row(out, target, scale, source, row):  # type: ignore[no-untyped-def]
    out[target] += scale * source[row]


def _add_matrix_row(out, target, scale, source, row):  # type: ignore[no-untyped-def]
    for column in range(source.shape[1]):
        out[target, column] += scale * source[row, column]


# numba compares these signatures to the letter, annotations included.
overload(add_row, inline="always")(
    lambda out, target, scale, source, row: add_row if out.ndim == 1 else _add_matrix_row
)
_add: Any = add_row


@compiled
def scatter(out: Floats, index: Ints, weights: Floats | None, values: Floats) -> None:
    """out[index[i, k]] += weights[i] * values[i]"""
    for row in range(index.shape[0]):
        for k in range(index.shape[1]):
            _add(out, index[row, k], 1.0 if weights is None else weights[row], values, row)


@compiled
def gather(out: Floats, index: Ints, table: Floats) -> None:
    """out[i] += table[index[i, k]]"""
    for row in range(index.shape[0]):
        for k in range(index.shape[1]):
            _add(out, row, 1.0, table, index[row, k])


@compiled
def sparse_product(out: Floats, targets: Ints, sources: Ints, entries: Floats, values: Floats) -> None:
    """out[targets[j]] += entries[j] * values[sources[j]]"""
    for entry in range(len(entries)):
        _add(out, targets[entry], entries[entry], values, sources[entry])


@compiled
def add_outer_products(out: Floats, spans: Ints, rows: Ints, columns: Ints, left: Floats, right: Floats) -> None:
    """Add, for each span of slots, the outer product of `left` and `right` to the packed matrix `out`."""
    for span in range(spans.shape[0]):
        for j in range(spans[span, 0], spans[span, 1]):
            start = np.uint64(rows[j])
            for k in range(spans[span, 0], spans[span, 1]):
                _add(out, start + columns[k], left[j], right, k)


@compiled
def multiply_within_spans(out: Floats, spans: Ints, rows: Ints, columns: Ints, packed: Floats, values: Floats) -> None:
    """For each span of slots, add its part of a packed symmetric matrix times `values` to `out`."""
    for span in range(spans.shape[0]):
        for j in range(spans[span, 0], spans[span, 1]):
            start = np.uint64(rows[j])
            for k in range(spans[span, 0], spans[span, 1]):
                _add(out, k, packed[start + columns[k]], values, j)


@compiled
def sweep_fronts(packed: Floats, fronts: Ints, copies: Floats, places: Ints, root: Floats) -> float:
    """Eliminate each front's nested effects by Gauss-Jordan, and add what is left to the root.

    The front [[A, B], [B', C]], with its copies added to A's diagonal, becomes [[A⁻¹, A⁻¹B], [−B'A⁻¹, C − B'A⁻¹B]].
    This gives the log-determinant of all those copies' A.
    """
    log_det = 0.0
    for front in range(len(fronts)):
        start, first, nested, size = fronts[front]
        square = packed[start : start + size * size].reshape(size, size)
        for k in range(nested):
            pivot_row = square[k]
            pivot = pivot_row[k] + copies[front]
            log_det += copies[front] * np.log(pivot / copies[front])
            pivot_row[k] = 1.0
            pivot_row *= 1 / pivot
            for i in range(size):
                row = square[i]
                if i != k and row[k] != 0:
                    factor, row[k] = row[k], 0.0
                    for j in range(size):
                        row[j] -= factor * pivot_row[j]
        for i in range(nested, size):
            for j in range(nested, size):
                root[places[first + i], places[first + j]] += square[i, j]
    return log_det


@compiled
def invert_fronts(out: Floats, swept: Floats, fronts: Ints, copies: Floats, places: Ints, root: Floats) -> None:
    """Fill each front with its entries of the whole inverse, from `sweep_fronts` and the root's inverse."""
    for front in range(len(fronts)):
        start, first, nested, size = fronts[front]
        square = swept[start : start + size * size].reshape(size, size)
        inverse = out[start : start + size * size].reshape(size, size)
        for i in range(nested, size):
            for j in range(nested, size):
                inverse[i, j] = root[places[first + i], places[first + j]]
                for k in range(nested):
                    inverse[i, k] += inverse[i, j] * square[j, k]
        for i in range(nested):
            for k in range(nested):
                inverse[i, k] = copies[front] * square[i, k]
            for j in range(nested, size):
                inverse[i, j] = inverse[j, i]
                for k in range(nested):
                    inverse[i, k] += inverse[j, i] * square[j, k]


@compiled
def scale_rows(out: Floats, matrix: Floats, scales: Floats) -> None:
    """out = matrix * scales[:, None], which NumPy is slow at for short rows."""
    for row in range(matrix.shape[0]):
        for column in range(matrix.shape[1]):
            out[row, column] = scales[row] * matrix[row, column]


@compiled
def weigh_rates(out: Floats, index: Ints, weights: Floats, odds: Floats) -> None:
    """out[i, j] = Σₖ weights[j, index[i, 0], k] * odds[i, k] / (1 + odds[i, k]), for two sets of weights."""
    for row in range(odds.shape[0]):
        first = second = 0.0
        for k in range(odds.shape[1]):
            rate = odds[row, k] / (1.0 + odds[row, k])
            first += weights[0, index[row, 0], k] * rate
            second += weights[1, index[row, 0], k] * rate
        out[row, 0], out[row, 1] = first, second


@compiled
def binomial_terms(log_odds: Floats, odds_below_one: Floats, events: Floats, trials: Floats, *out: Floats) -> None:
    """Fill `out` with each row's residual, weight, d log(weight) / d log-odds, and linear part of the loss.

    `odds_below_one` is exp(-|log_odds|), which NumPy computes faster than a compiled loop does.
    """
    residuals, weights, skew, losses = out
    for row in range(len(log_odds)):
        larger = 1.0 / (1.0 + odds_below_one[row])
        smaller = odds_below_one[row] * larger
        rate = larger if log_odds[row] > 0 else smaller
        residuals[row] = events[row] - trials[row] * rate
        weights[row] = trials[row] * larger * smaller
        skew[row] = 1.0 - 2.0 * rate
        losses[row] = trials[row] * max(log_odds[row], 0.0) - events[row] * log_odds[row]
