"""What every estimator does, and what it gives."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from scipy.special import logit

from ..arrays import Floats
from .kenward_roger import KenwardRoger
from .observations import GivenRows
from .precision import Precision
from .problem import Problem

START_SD = 0.7
ZERO_SD = 1e-4


@dataclass(frozen=True, eq=False)
class Estimate:
    problem: Problem
    parameters: Floats
    modes: Floats  # the standardised random effects
    precision: Precision
    steps: int
    converged: bool
    log_likelihood: float
    covariance: Floats  # of the coefficients
    variance_errors: Floats  # NaN for a variance of zero
    # Of the pseudo-likelihood methods only:
    kenward_roger: KenwardRoger | None = None
    chi_square_per_df: float | None = None

    @property
    def effects(self) -> Floats:
        """The random effects, in log-odds."""
        return self.precision.sd * self.modes


class Estimator(Protocol):
    """A method of estimation. `fit` and `refit` raise Diverges if the data separate."""

    def fit(self, problem: Problem, given: GivenRows) -> Estimate: ...

    def prepared(self, problem: Problem, start: Floats, modes: Floats) -> "Estimator":
        """An estimator whose `refit` profits from the full fit."""
        ...

    def refit(self, problem: Problem, start: Floats, modes: Floats) -> Floats | None:
        """The parameters alone, or None if they do not converge."""
        ...


def cold_start(problem: Problem) -> Floats:
    start = np.concatenate([np.zeros(problem.width), np.full(problem.components, START_SD)])
    start[0] = logit(problem.events.sum() / problem.trials.sum())
    return start
