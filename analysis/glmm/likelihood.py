"""Maximum likelihood, with the random effects integrated out by Laplace's method or by quadrature."""

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats
from .algebra import invert
from .estimate import ZERO_SD, Estimate, cold_start
from .laplace import EXACT_MODES, LaplacePoint
from .observations import GivenRows
from .optimiser import WarmStart, minimise
from .problem import Problem


@dataclass(frozen=True, eq=False)
class Likelihood:
    point: type[LaplacePoint]
    warm_start: WarmStart | None = None

    def fit(self, problem: Problem, given: GivenRows) -> Estimate:
        optimum = minimise(self.point(problem, cold_start(problem)))
        point, width = optimum.point.moved(optimum.last_step, EXACT_MODES), problem.width
        sds = np.abs(point.parameters[width:])
        free = np.concatenate([np.ones(width, bool), sds >= ZERO_SD])
        sd_errors = np.full(len(sds), np.nan)
        try:
            covariance = invert(point.hessian()[free][:, free])[0]
            sd_errors[free[width:]] = np.sqrt(covariance.diagonal()[width:])
        except np.linalg.LinAlgError:
            # Two variances that the data cannot tell apart leave a ridge, along which the coefficients do not change.
            covariance = invert(point.curvature()[:width, :width])[0]
        return Estimate(
            problem=problem,
            parameters=point.parameters,
            modes=point.modes,
            precision=point.precision,
            steps=optimum.steps,
            converged=optimum.converged,
            log_likelihood=given.log_binomial_coefficients() - point.loss,
            covariance=covariance[:width, :width],
            variance_errors=2 * sds * sd_errors,
        )

    def prepared(self, problem: Problem, start: Floats, modes: Floats) -> "Likelihood":
        point = self.point(problem, start, modes).settled()
        curvature, hessian = point.curvature(), point.hessian()
        try:
            return replace(self, warm_start=WarmStart(invert(hessian)[0], hessian - curvature))
        except np.linalg.LinAlgError:
            return replace(self, warm_start=WarmStart(invert(curvature)[0], np.zeros_like(curvature)))

    def refit(self, problem: Problem, start: Floats, modes: Floats) -> Floats | None:
        optimum = minimise(self.point(problem, start, modes), self.warm_start)
        return optimum.parameters if optimum.converged else None
