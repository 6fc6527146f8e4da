"""Orthogonal polynomials, scaled and ordered as R's poly() gives them."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from ..arrays import Floats
from ..errors import InputError


@dataclass(frozen=True)
class Polynomials:
    """The three-term recurrence of the polynomials that are orthonormal over the data."""

    centres: tuple[float, ...]
    norms: tuple[float, ...]

    @classmethod
    def learn(cls, name: str, values: Floats, weights: Floats, degree: int) -> "Polynomials":
        centres, norms = [], [float(np.sqrt(weights.sum()))]
        previous, current = np.zeros_like(values), np.full_like(values, 1 / norms[0])
        for _ in range(degree):
            centres.append(float((weights * values) @ current**2))
            following = (values - centres[-1]) * current - norms[-1] * previous
            norms.append(float(np.sqrt(weights @ following**2)))
            if norms[-1] <= max(1e-7 * norms[1], 1e-13 * abs(centres[0])):
                raise InputError(f"'{name}' has too few different values for a polynomial of degree {degree}.")
            previous, current = current, following / norms[-1]
        return cls(tuple(centres), tuple(norms))

    def __call__(self, values: Floats) -> list[Floats]:
        """The polynomials of degree 1 and up, at these values."""
        terms = [np.zeros_like(values), np.full_like(values, 1 / self.norms[0])]
        for degree, centre in enumerate(self.centres):
            terms.append(((values - centre) * terms[-1] - self.norms[degree] * terms[-2]) / self.norms[degree + 1])
        return terms[2:]


def powers(columns: int, degree: int) -> list[tuple[int, ...]]:
    """The degree of each column in each product of a surface, the first column varying fastest."""
    return [
        combination[::-1]
        for combination in product(range(degree + 1), repeat=columns)
        if 0 < sum(combination) <= degree
    ]
