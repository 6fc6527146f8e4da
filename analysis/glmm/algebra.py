"""Dense products and inverses."""

from typing import Any

import numpy as np
from scipy.linalg import lapack

from ..arrays import Floats
from . import kernels

GRAM_BLOCK_VALUES = 2**16


def gram(x: Floats, weights: Floats, precision: type[np.floating[Any]] = np.float64) -> Floats:
    """X' diag(weights) X, in blocks of rows that stay in the cache."""
    total = np.zeros((x.shape[1], x.shape[1]))
    roots = np.sqrt(np.abs(weights))
    step = max(GRAM_BLOCK_VALUES // max(x.shape[1], 1), x.shape[1])
    buffer = np.empty((min(step, len(x)), x.shape[1]), precision)
    for start in range(0, len(x), step):
        block = buffer[: len(x) - start]
        kernels.scale_rows(block, x[start : start + step], roots[start : start + step])
        total += block.T @ block
    # A symmetric product takes half the time of a general one, and negative weights are rare.
    negative = np.flatnonzero(weights < 0)
    return total - 2 * gram(x[negative], -weights[negative], precision) if len(negative) else total


def invert(matrix: Floats) -> tuple[Floats, float]:
    """The inverse and log-determinant of a positive definite matrix. Any other raises LinAlgError."""
    if not len(matrix):
        return matrix, 0.0
    factor, failed = lapack.dpotrf(matrix, lower=True)
    if failed:
        raise np.linalg.LinAlgError("the matrix is not positive definite")
    lower, _ = lapack.dpotri(factor, lower=True)
    inverse = np.add(lower, lower.T, order="C")
    inverse.flat[:: len(inverse) + 1] = lower.diagonal()
    return inverse, 2 * float(np.log(factor.diagonal()).sum())
