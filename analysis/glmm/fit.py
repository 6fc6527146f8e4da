"""Fitting a formula to a table, and the fitted model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import logit, ndtr

from ..arrays import Bools, Floats
from ..errors import InputError, counted, listed, unknown
from ..parallel import one_blas_thread
from ..result import Result
from .design import Design
from .formula import Formula
from .laplace import EXACT_MODES, LaplacePoint
from .layout import NO_COMPONENT, Layout
from .observations import Grouping, Observations, observe
from .optimiser import Diverges, Optimum, minimise
from .precision import invert
from .problem import Problem
from .separation import PRIOR_SD, Cells, count_cells, prior_precision

METHODS = ("auto", "laplace")
START_SD = 0.7
ZERO_SD = 1e-4
MAX_OTHER_EFFECTS = 5_000
MAX_HESSIAN_VALUES = 400_000_000


@dataclass(frozen=True, eq=False)
class ModelFit(Result):
    method: str
    data: Observations
    design: Design
    groupings: tuple[Grouping, ...]  # in the order of the solver's effects
    point: LaplacePoint
    hessian: Floats
    steps: int
    converged: bool
    cells: list[Cells]
    diverging_rows: Bools | None  # rows that the terms together predict perfectly, though no single cell does
    penalised: bool

    @property
    def formula(self) -> Formula:
        return self.data.formula

    @property
    def estimates(self) -> Floats:
        """The coefficients of the standardised design."""
        return self.point.parameters[: self.point.problem.width]

    @cached_property
    def sds(self) -> Floats:
        sds = np.abs(self.point.parameters[self.point.problem.width :])
        return np.where(sds < ZERO_SD, 0.0, sds)

    @property
    def variances(self) -> dict[str, float]:
        return {term.name: float(sd**2) for term, sd in zip(self.formula.random, self.sds, strict=True)}

    @property
    def log_likelihood(self) -> float:
        return self.data.log_binomial_coefficients - self.point.loss

    @cached_property
    def covariance(self) -> Floats:
        """Of the estimates, allowing for the uncertainty in those variances that are not zero."""
        width = len(self.estimates)
        free = np.concatenate([np.ones(width, bool), self.sds > 0])
        try:
            return invert(self.hessian[free][:, free])[0][:width, :width]
        except np.linalg.LinAlgError:
            # Two variances that the data cannot tell apart leave a ridge, along which the coefficients do not change.
            return invert(self.point.curvature()[:width, :width])[0]

    @cached_property
    def table(self) -> pd.DataFrame:
        """The coefficients in R's treatment coding. An aliased one has no estimate."""
        to_original, kept = self.design.to_original, self.design.kept
        estimate, se = np.full((2, len(kept)), np.nan)
        estimate[kept] = to_original @ self.estimates
        se[kept] = np.sqrt(np.sum(to_original @ self.covariance * to_original, axis=1))
        z = estimate / se
        return pd.DataFrame(
            {"term": self.design.names, "estimate": estimate, "se": se, "z": z, "p": 2 * ndtr(-np.abs(z))}
        )

    @property
    def random_table(self) -> pd.DataFrame:
        levels = [
            sum(len(found.factor.levels) for found in self.groupings if found.component == index)
            for index in range(len(self.sds))
        ]
        return pd.DataFrame(
            {"random_effect": list(self.variances), "levels": levels, "sd": self.sds, "variance": self.sds**2}
        )

    @property
    def separated_cells(self) -> list[str]:
        return [
            f"{cells.name(cell)} ({cells.events[cell]:,.0f} of {cells.trials[cell]:,.0f})"
            for cells in self.cells
            for cell in np.flatnonzero(cells.separated).tolist()
        ]

    def contents(self) -> dict[str, Any]:
        return {
            "method": self.method,
            "formula": str(self.formula),
            "log_likelihood": self.log_likelihood,
            "variances": self.variances,
            "coefficients": self.table,
            "pairs": int(self.data.trials.sum()),
            "subjects": len(self.data.subjects.levels) if self.data.subjects else None,
            "left_out": self.data.left_out,
            "separated": self.separated_cells,
            "converged": self.converged,
            "steps": self.steps,
        }


def fit_model(
    formula: Formula, frame: pd.DataFrame, method: str = "auto", subject: str | None = None, also: Sequence[str] = ()
) -> ModelFit:
    if method not in METHODS:
        raise unknown("method", method, METHODS)
    data = observe(formula, frame, subject, also)
    with one_blas_thread():
        design, x = Design.learn(data.formula.terms, data.columns, data.row_counts)
        groupings = _largest_first(data, x.shape[1])
        cells = count_cells(design, data)
        problem = _problem(x, data, groupings)
        penalised, diverging_rows = any(term.separated.any() for term in cells), None
        try:
            optimum = _estimate(problem, penalised)
        except Diverges as divergence:
            penalised, diverging_rows = True, divergence.rows
            optimum = _estimate(problem, penalised)
        point = optimum.point.moved(optimum.last_step, EXACT_MODES)
        hessian = point.hessian()
    fit = ModelFit(
        "laplace",
        data,
        design,
        groupings,
        point,
        hessian,
        optimum.steps,
        optimum.converged,
        cells,
        diverging_rows,
        penalised,
    )
    return replace(fit, notes=(*data.notes, *_notes(fit)))


def _largest_first(data: Observations, width: int) -> tuple[Grouping, ...]:
    def rank(grouping: Grouping) -> tuple[int, bool]:
        return -len(grouping.factor.levels), grouping.name != data.subject_name

    groupings = tuple(sorted(data.groupings, key=rank))
    others = sum(len(grouping.factor.levels) for grouping in groupings[1:])
    limit = min(MAX_OTHER_EFFECTS, int(np.sqrt(MAX_HESSIAN_VALUES / width)))
    if others > limit:
        raise InputError(
            f"Beside '{groupings[0].name}', the random effects have {others:,} levels. "
            f"With {counted(width, 'coefficient')} "
            f"the limit is {limit:,}. Drop the effect of '{groupings[1].name}'."
        )
    return groupings


def _problem(x: Floats, data: Observations, groupings: tuple[Grouping, ...]) -> Problem:
    if groupings:
        factors = [grouping.factor for grouping in groupings]
        components = [grouping.component for grouping in groupings]
        layout = Layout.build(
            [factor.codes for factor in factors], [len(factor.levels) for factor in factors], components
        )
    else:
        layout = Layout.build([np.zeros(len(x), np.intp)], [1], [NO_COMPONENT])
    width = x.shape[1]
    return Problem(
        x, data.events, data.trials, layout, len(data.formula.random), np.zeros((width, width)), np.zeros(width)
    )


def _estimate(problem: Problem, penalised: bool) -> Optimum[LaplacePoint]:
    if penalised:
        problem = replace(problem, prior_precision=prior_precision(problem.width))
    start = np.concatenate([np.zeros(problem.width), np.full(problem.components, START_SD)])
    start[0] = logit(problem.events.sum() / problem.trials.sum())
    return minimise(LaplacePoint(problem, start))


def _notes(fit: ModelFit) -> list[str]:
    notes = []
    prior = f"A weak normal prior (SD {PRIOR_SD:g}) on the coefficients keeps the estimates finite."
    if fit.separated_cells:
        notes.append(f"These cells have only successes or only failures: {listed(fit.separated_cells)}. {prior}")
    elif fit.diverging_rows is not None:
        trials = int(fit.data.trials[fit.diverging_rows].sum())
        notes.append(f"Together the terms predict {counted(trials, 'outcome')} perfectly (separation). {prior}")
    if not fit.design.kept.all():
        aliased = listed(compress(fit.design.names, ~fit.design.kept))
        notes.append(f"Not estimable, because a cell is empty or other terms already say the same: {aliased}.")
    notes += [
        f"The variance of {name} is estimated as zero: its levels differ no more than chance would make them."
        for name, variance in fit.variances.items()
        if variance == 0
    ]
    if not fit.converged:
        notes.append(f"The fit did not converge in {fit.steps} steps, so its numbers are unreliable. Try fewer terms.")
    return notes
