"""The linear mixed model of one linearisation: z ~ N(Xβ, V), with V = W⁻¹ + ZΛ²Z'. Nothing of size n × n is formed."""

import numpy as np

from ..arrays import Floats
from .algebra import invert
from .optimiser import MIN_SD
from .precision import Precision
from .problem import Binomial, Problem


class LinearModel:
    def __init__(self, problem: Problem, rows: Binomial, sds: Floats, near: Floats) -> None:
        """Solve the model. `near` is any guess at the coefficients: solving for the step from it keeps more digits."""
        layout, x = problem.layout, problem.x
        self.problem, self.rows, self.sds = problem, rows, sds
        # A grouping without a component gets a negligible SD too, so that every SD can be divided by.
        self.sd = np.maximum(problem.effect_sds(np.concatenate([near, sds])), MIN_SD)
        self.precision = Precision(layout, self.sd, rows.weights)
        information, taken = self.precision.project(x)
        self.covariance, self.information_log_det = invert(information + problem.prior_precision)
        self.pulls = taken / self.sd[:, None]  # Z'V⁻¹X

        fixed = x @ near
        weighted = rows.weights * (rows.log_odds - fixed) + rows.residuals  # W(z − Xβ)
        totals = self.sd * layout.per_effect(weighted)
        modes = self.precision.solve(totals)
        step = self.covariance @ (weighted @ x - totals @ taken - problem.prior(near)[1])
        self.coefficients, self.modes = near + step, modes - taken @ step
        self.fixed = fixed + x @ step
        self.conditional = layout.per_row(self.sd * self.modes, self.fixed)

    def traces(self, precision: Precision) -> Floats:
        """tr(Zₖ'V⁻¹Zₖ) for each component."""
        return self.problem.membership @ (precision.half_log_det_slopes() / precision.sd)

    def average_information(self) -> tuple[Floats, Floats, Floats]:
        """yₖ'Pyₗ for yₖ = ZₖZₖ'V⁻¹r, with how the coefficients and the effects answer a change in each variance."""
        layout = self.problem.layout
        directions = np.ascontiguousarray((self.problem.membership * self.modes / self.sd).T)
        by_row = layout.per_row(directions)
        left, taken = self.precision.absorb(by_row)
        cross = self.pulls.T @ (layout.copies[:, None] * directions)  # X'V⁻¹y
        coefficients = -self.covariance @ cross
        effects = directions - self.sd[:, None] * taken - (self.sd**2)[:, None] * (self.pulls @ coefficients)
        return (self.rows.weights[:, None] * left).T @ by_row + cross.T @ coefficients, coefficients, effects

    def reml_step(self) -> tuple[Floats, tuple[Floats, Floats]]:
        """The next variances, none below zero, and the change that they make in the coefficients and the effects."""
        copies, variances = self.problem.layout.copies, self.sds**2
        explained = np.vecdot(self.pulls @ self.covariance, self.pulls)
        traces = self.traces(self.precision) - self.problem.membership @ (copies * explained)
        squares = self.problem.membership @ (copies * (self.modes / self.sd) ** 2)
        information, coefficients, effects = self.average_information()
        # The average information grows with the squares, which equal the traces at the optimum. Scaled to those it is
        # close to Fisher's, and a step from far away is about right too.
        scales = np.sqrt(np.maximum(traces, 0) / np.maximum(squares, 1e-300))
        information = scales[:, None] * information * scales
        following = np.where(squares > 1e-12 * traces, variances, 0)
        free = (following > 0) & ((self.sds > 2 * MIN_SD) | (squares > traces))
        while free.any():
            # Those that the step would take below zero stop there, and the others make up for it.
            wanted = squares - traces - information[:, ~free] @ (following - variances)[~free]
            following[free] = variances[free] + np.linalg.lstsq(information[free][:, free], wanted[free], 1e-10)[0]
            if following.min() >= 0:
                break
            free &= following > 0
            following = np.maximum(following, 0)
        following = np.clip(following, MIN_SD**2, 4 * variances + 1)
        return following, (coefficients @ (following - variances), effects @ (following - variances))
