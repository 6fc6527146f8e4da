"""The estimators by name."""

import numpy as np

from ..errors import InputError, unknown
from .estimate import Estimator
from .laplace import LaplacePoint
from .likelihood import Likelihood
from .observations import Observations
from .pseudo import PseudoLikelihood
from .quadrature import QuadraturePoint

ESTIMATORS: dict[str, Estimator] = {
    "laplace": Likelihood(LaplacePoint),
    "quadrature": Likelihood(QuadraturePoint),
    "rspl": PseudoLikelihood(marginal=False),
    "rmpl": PseudoLikelihood(marginal=True),
}
METHODS = ("auto", *ESTIMATORS)
# With fewer trials than this for a typical level, Laplace's approximation biases the variance.
FEW_TRIALS = 20


def choose_method(method: str, data: Observations) -> str:
    if method not in METHODS:
        raise unknown("method", method, METHODS)
    if method == "quadrature" and len(data.groupings) > 1:
        raise InputError(
            f"Quadrature takes a single random factor, and the model has {len(data.groupings)}. Use laplace."
        )
    if method == "auto" and len(data.groupings) == 1:
        typical_trials = np.median(np.bincount(data.groupings[0].factor.codes, data.trials))
        return "quadrature" if typical_trials < FEW_TRIALS else "laplace"
    # With no random effect left there is nothing to integrate, and the two are one.
    return "laplace" if method == "auto" or (method == "quadrature" and not data.groupings) else method
