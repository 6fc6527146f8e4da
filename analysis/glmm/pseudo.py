"""Residual pseudo-likelihood (Wolfinger and O'Connell 1993), as SAS's GLIMMIX computes it.

The model is linearised about the current log-odds, which makes it a linear mixed model with known weights. One REML
step for its variances, and the generalised least-squares solution, give the next log-odds.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from ..arrays import Floats
from .estimate import ZERO_SD, Estimate, cold_start
from .kenward_roger import KenwardRoger
from .linear import LinearModel
from .observations import GivenRows
from .optimiser import MIN_SD, Diverges
from .problem import Binomial, Problem

FIT_TOLERANCE, REPLICATE_TOLERANCE = 1e-9, 1e-5
MAX_STEPS = 300
MAX_LOG_ODDS_STEP = 4.0
DIVERGED_LOG_ODDS = 25.0
MEMORY = 5


@dataclass(frozen=True)
class PseudoLikelihood:
    marginal: bool  # linearise about Xβ (RMPL) and not about Xβ + Zb (RSPL)

    def fit(self, problem: Problem, given: GivenRows) -> Estimate:
        start = cold_start(problem)
        log_odds = problem.x @ start[: problem.width]
        if not self.marginal:
            # From a plain GLM the subject-specific iteration can diverge.
            log_odds = np.log((problem.events + 0.5) / (problem.trials - problem.events + 0.5))
        model, steps = self._iterate(problem, log_odds, start[problem.width :], FIT_TOLERANCE)
        kenward_roger = KenwardRoger.of(model, model.sds >= ZERO_SD, len(given.trials) - problem.width)

        # Identical rows were pooled. These two figures count the rows as they were given.
        about = model.rows.log_odds[given.pooled_row]
        weights = given.trials * expit(about) * expit(-about)
        working = about + (given.events - given.trials * expit(about)) / weights
        chi_square = float(weights @ (working - model.conditional[given.pooled_row]) ** 2 + model.modes @ model.modes)
        # Coefficients in the original coding change |X'V⁻¹X| by a constant, which the fit adds.
        log_dets = model.precision.log_det - np.log(weights).sum() + model.information_log_det
        return Estimate(
            problem=problem,
            parameters=np.concatenate([model.coefficients, model.sds]),
            modes=model.modes,
            precision=model.precision,
            steps=steps,
            converged=steps < MAX_STEPS,
            log_likelihood=-float(log_dets + chi_square + kenward_roger.residual_df * np.log(2 * np.pi)) / 2,
            covariance=kenward_roger.covariance,
            variance_errors=kenward_roger.variance_errors,
            kenward_roger=kenward_roger,
            chi_square_per_df=chi_square / kenward_roger.residual_df if kenward_roger.residual_df > 0 else np.nan,
        )

    def prepared(self, problem: Problem, start: Floats, modes: Floats) -> "PseudoLikelihood":
        return self

    def refit(self, problem: Problem, start: Floats, modes: Floats) -> Floats | None:
        log_odds: Floats = problem.x @ start[: problem.width]
        if not self.marginal:
            log_odds = problem.layout.per_row(problem.effect_sds(start) * modes, log_odds)
        model, steps = self._iterate(problem, log_odds, start[problem.width :], REPLICATE_TOLERANCE)
        return np.concatenate([model.coefficients, model.sds]) if steps < MAX_STEPS else None

    def _iterate(self, problem: Problem, log_odds: Floats, sds: Floats, tolerance: float) -> tuple[LinearModel, int]:
        mixer, coefficients = _Anderson(), np.zeros(problem.width)
        for steps in range(MAX_STEPS):
            model = LinearModel(problem, Binomial(log_odds, problem.events, problem.trials), sds, coefficients)
            variances, shift = model.reml_step()
            coefficients = model.coefficients
            change = (model.fixed if self.marginal else model.conditional) - log_odds
            reach = max(
                float(np.abs(change).max()), float(np.max(np.abs(variances - sds**2) / (1 + variances), initial=0))
            )
            if reach < tolerance:
                return model, steps
            running_off = (np.abs(log_odds) > DIVERGED_LOG_ODDS) & (np.abs(change) > 0.3)
            if steps > DIVERGED_LOG_ODDS and running_off.any() and not problem.prior_precision.any():
                raise Diverges(np.abs(change) > 0.3)
            change += problem.x @ shift[0] + (0 if self.marginal else problem.layout.per_row(shift[1]))
            if steps:
                change /= max(1.0, float(np.abs(change).max()) / MAX_LOG_ODDS_STEP)
            # The variances lead the residual, or the many rows would drown them.
            state, weight = np.concatenate([sds**2, log_odds]), np.sqrt(len(log_odds))
            state = mixer.next(state, np.concatenate([variances - sds**2, change]), reach, len(sds), weight)
            sds, log_odds = np.sqrt(np.maximum(state[: len(sds)], MIN_SD**2)), state[len(sds) :]
        return model, MAX_STEPS


class _Anderson:
    """Anderson acceleration. Without it, the iteration gains only a fixed share of a digit with each step."""

    def __init__(self) -> None:
        self.results: list[Floats] = []
        self.residuals: list[Floats] = []

    def next(self, state: Floats, change: Floats, reach: float, leading: int, weight: float) -> Floats:
        residual = change.copy()
        residual[:leading] *= weight
        if reach > 0.3 or (self.residuals and residual @ residual > self.residuals[-1] @ self.residuals[-1]):
            self.results, self.residuals = [], []
        self.results, self.residuals = [*self.results[-MEMORY:], state + change], [*self.residuals[-MEMORY:], residual]
        differences = np.diff(self.residuals, axis=0)
        if not len(differences):
            return self.results[-1]
        norms = np.linalg.norm(differences, axis=1) + 1e-300
        differences /= norms[:, None]
        mix = np.linalg.lstsq(differences @ differences.T, differences @ residual, rcond=1e-12)[0] / norms
        jump: Floats = mix @ np.diff(self.results, axis=0)
        return self.results[-1] - jump / max(1.0, float(np.abs(jump).max()))
