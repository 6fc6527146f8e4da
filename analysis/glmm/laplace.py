"""The Laplace approximation to the negative log-likelihood, with its exact gradient and Hessian.

With b = Λu, the loss is f(û) + ½ log|H(û)|, where f is the rows' loss plus ½|u|² and û is its minimum, the modes.
"""

from typing import Self

import numpy as np

from ..arrays import Floats
from ..progress import checkpoint
from .algebra import gram
from .precision import Precision
from .problem import Binomial, Problem

# The value and gradient are corrected for the modes' last Newton step, so that step may be this long in log-odds.
# It shrinks with the square of the optimiser's own steps, and is gone by the time they end.
LOOSE_MODES = 0.25
# What that leaves wrong in the gradient grows with the information on one effect, so the step must shrink with it.
LOOSE_TIMES_WEIGHT = 50.0
EXACT_MODES = 1e-9
MAX_MODE_STEPS = 200
DIFFERENCE = 1e-5
MOST_HESSIAN_VALUES = 50_000_000


class LaplacePoint:
    """The loss at one value of the parameters."""

    def __init__(
        self,
        problem: Problem,
        parameters: Floats,
        modes: Floats | None = None,
        fixed: Floats | None = None,
        tolerance: float = LOOSE_MODES,
    ) -> None:
        self.problem, self.parameters = problem, parameters
        self.sd = problem.effect_sds(parameters)
        self.fixed = problem.x @ parameters[: problem.width] if fixed is None else fixed
        self._find_modes(np.zeros(len(self.sd)) if modes is None else modes, tolerance)
        self._differentiate()

    def _find_modes(self, modes: Floats, tolerance: float) -> None:
        problem, layout = self.problem, self.problem.layout
        for _ in range(MAX_MODE_STEPS):
            self.rows = Binomial(layout.per_row(self.sd * modes, self.fixed), problem.events, problem.trials)
            self.precision = Precision(layout, self.sd, self.rows.weights)
            self.totals = layout.per_effect(self.rows.residuals)
            slope = self.sd * self.totals - layout.copies * modes
            self.last_step = self.precision.solve(slope)
            self.unsettled = float(np.abs(self.sd * self.last_step).max())
            if self.unsettled <= tolerance and self.unsettled * self.precision.largest_weight <= LOOSE_TIMES_WEIGHT:
                self.penalised_loss = (
                    self.rows.row_losses.sum() + (layout.copies @ modes**2 - slope @ self.last_step) / 2
                )
                self.modes = modes + self.last_step
                return
            # The logistic loss is self-concordant: a step that is shortened in this way always lowers it.
            reach = np.abs(layout.per_row(self.sd * self.last_step)).max()
            modes = modes + self.last_step * (1.0 if reach < 1.5 else np.log1p(reach) / reach)
        raise np.linalg.LinAlgError("the random effects did not settle")

    def _differentiate(self) -> None:
        problem, layout, rows = self.problem, self.problem.layout, self.rows
        # ½ log|H| depends on the log-odds through the weights, and the modes answer any change in them.
        self.half_leverage = self.precision.leverage() / 2
        log_det_slope = self.half_leverage * rows.weights * rows.skew
        log_det_totals = layout.per_effect(log_det_slope)
        self.answer = self.precision.solve(self.sd * log_det_totals)
        settled = rows.residuals + rows.weights * layout.per_row(self.sd * (self.answer - self.last_step))
        settled -= log_det_slope
        per_effect = (
            self.precision.half_log_det_slopes() - self.modes * layout.per_effect(settled) + self.answer * self.totals
        )
        prior_loss, prior_slope = problem.prior(self.parameters[: problem.width])
        self.loss = float(
            self.penalised_loss + self.precision.log_det / 2 + log_det_totals @ (self.sd * self.last_step)
        )
        self.value = self.loss + prior_loss
        self.gradient = np.concatenate([prior_slope - settled @ problem.x, problem.membership @ per_effect])

    @property
    def log_odds(self) -> Floats:
        return self.rows.log_odds

    def moved(self, step: Floats, tolerance: float = LOOSE_MODES) -> Self:
        """The loss one step away, with the modes started from their linear prediction."""
        problem, layout = self.problem, self.problem.layout
        fixed_change = problem.x @ step[: problem.width]
        sd_change = problem.effect_sds(step)
        change = layout.per_row(sd_change * self.modes, fixed_change)
        pull = sd_change * self.totals - self.sd * layout.per_effect(change, self.rows.weights)
        modes = self.modes + self.precision.solve(pull)
        return type(self)(problem, self.parameters + step, modes, self.fixed + fixed_change, tolerance)

    def settled(self) -> Self:
        return type(self)(self.problem, self.parameters, self.modes, self.fixed, EXACT_MODES)

    def curvature(self) -> Floats:
        """A cheap, positive definite likeness of the Hessian: X'V⁻¹X, and average information for the SDs."""
        problem, width = self.problem, self.problem.width
        modes_by_component = np.ascontiguousarray((problem.membership * self.modes).T)
        information, taken = self.precision.project(problem.x, rough=True)
        among_sds, _ = self.precision.project(problem.layout.per_row(modes_by_component))
        # Z'V⁻¹X = Λ⁻¹H⁻¹ΛZ'WX
        cross = (
            modes_by_component.T * np.divide(problem.layout.copies, self.sd, out=0 * self.sd, where=self.sd != 0)
        ) @ taken
        # The loss is even in each SD. Near zero its curvature is the slope over the SD, which leads straight there.
        sds = self.parameters[width:]
        towards_zero = np.divide(self.gradient[width:], sds, out=np.zeros_like(sds), where=sds != 0)
        return np.block(
            [
                [information + problem.prior_precision, cross.T],
                [cross, 2 * among_sds + np.diag(np.maximum(towards_zero, 0) + 1e-18)],
            ]
        )

    def hessian(self) -> Floats:
        """The loss's Hessian: exact in the coefficients, and by differences of the exact gradient in the SDs.

        Where the exact part would need too much memory, all of it is by differences.
        """
        problem, hessian = self.problem, np.empty((len(self.parameters), len(self.parameters)))
        exact = problem.width if problem.layout.pattern.size * problem.width <= MOST_HESSIAN_VALUES else 0
        if exact:
            hessian[:exact, :exact] = self._hessian_in_coefficients()
        for index, step in enumerate(DIFFERENCE * np.eye(len(hessian))[exact:], start=exact):
            checkpoint()
            hessian[index] = hessian[:, index] = (self.moved(step).gradient - self.gradient) / DIFFERENCE
        return hessian

    def _hessian_in_coefficients(self) -> Floats:
        problem, rows = self.problem, self.rows
        left, taken = self.precision.absorb(problem.x)
        first, second = rows.weights * rows.skew, rows.weights * (3 * rows.skew**2 - 1) / 2
        weights = rows.weights + self.half_leverage * second - first * problem.layout.per_row(self.sd * self.answer)
        return np.asarray(
            gram(left, weights)
            + taken.T @ taken
            - self.precision.squared_covariance_form(left, first) / 2
            + problem.prior_precision
        )
