"""Finding the columns of a design that repeat earlier ones."""

import numpy as np
from scipy.linalg import lapack, solve_triangular

from ..arrays import Bools, Floats

# A column is aliased when the earlier ones leave less than this share of its sum of squares.
ALIASED_SHARE = 1e-10


def dependencies(x: Floats) -> tuple[Bools, Floats]:
    """Which columns are independent of those before them, and for each other one a vector v with Xv = 0."""
    # A few rows that already have full rank settle the usual case.
    sample = np.ascontiguousarray(x[:: max(len(x) // (8 * x.shape[1]), 1)])
    products = sample.T @ sample
    factor, failed = lapack.dpotrf(products, lower=True)
    if not failed and np.all(factor.diagonal() ** 2 > 1e-6 * products.diagonal()):
        return np.ones(x.shape[1], bool), np.zeros((0, x.shape[1]))
    return _in_order(x.T @ x)


def _in_order(products: Floats) -> tuple[Bools, Floats]:
    """A Cholesky factorisation that passes over each column with nothing left."""
    size = len(products)
    factor, kept = np.zeros((size, size)), np.zeros(size, bool)
    for column in range(size):
        left = products[column:, column] - factor[column:, :column] @ factor[column, :column]
        kept[column] = left[0] > ALIASED_SHARE * products[column, column]
        if kept[column]:
            factor[column:, column] = left / np.sqrt(left[0])
    null = np.eye(size)[~kept]
    null[:, kept] = -solve_triangular(factor[kept][:, kept], factor[~kept][:, kept].T, lower=True, trans="T").T
    return kept, null
