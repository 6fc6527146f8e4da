"""Quasi-Newton minimisation, started from a curvature that is already close to the Hessian."""

from dataclasses import dataclass
from typing import Generic, Protocol, Self, TypeVar

import numpy as np

from ..arrays import Floats
from .precision import invert
from .problem import Problem

# The step that ends the search is shorter than this many standard errors, and is still taken.
TOLERANCE = 1e-4
MAX_STEPS = 200
MAX_HALVINGS = 20
# The curvature is built anew once a row's log-odds have moved this far from where it was last built.
STALE_LOG_ODDS = 0.9
STALE_STEPS = 15
MAX_LOG_ODDS_STEP = 10.0


class Point(Protocol):
    problem: Problem
    parameters: Floats
    value: float
    gradient: Floats
    unsettled: float

    @property
    def log_odds(self) -> Floats: ...
    def moved(self, step: Floats) -> Self: ...
    def settled(self) -> Self: ...
    def curvature(self) -> Floats: ...


AnyPoint = TypeVar("AnyPoint", bound=Point)


class Diverges(Exception):
    """The loss keeps falling as some rows' log-odds run off to infinity: the data separate."""

    def __init__(self, row_steps: Floats) -> None:
        self.rows = np.abs(row_steps) > 0.1 * np.abs(row_steps).max()


@dataclass(frozen=True, eq=False)
class Guide:
    """What a fit to similar data learned: its inverse Hessian, and what the cheap curvature missed of the Hessian."""

    inverse: Floats
    correction: Floats


@dataclass(frozen=True, eq=False)
class Optimum(Generic[AnyPoint]):
    point: AnyPoint
    last_step: Floats
    steps: int
    converged: bool

    @property
    def parameters(self) -> Floats:
        return self.point.parameters + self.last_step


def minimise(point: AnyPoint, guide: Guide | None = None) -> Optimum[AnyPoint]:
    problem = point.problem
    inverse = guide.inverse if guide else _inverse_curvature(point, None)
    built_at, age = point.log_odds, STALE_STEPS if guide else 0
    for steps in range(MAX_STEPS):
        step = -inverse @ point.gradient
        decrement = -float(point.gradient @ step)
        if decrement < TOLERANCE**2 and point.unsettled < TOLERANCE:
            return Optimum(point, step, steps, converged=True)
        if decrement < 1e-5 * min(1.0, 100 * float(step[: problem.width] @ step[: problem.width])):
            row_steps = problem.x @ step[: problem.width]
            if np.abs(row_steps).max() > 0.3:
                raise Diverges(row_steps)
        following = _descend(point, _shortened(point, step))
        if following is None:
            if age == 0:
                break
            following, age = point, STALE_STEPS
        age += 1
        if age > STALE_STEPS or np.abs(following.log_odds - built_at).max() > STALE_LOG_ODDS:
            inverse, built_at, age = _inverse_curvature(following, guide), following.log_odds, 0
        else:
            inverse = _bfgs(inverse, following.parameters - point.parameters, following.gradient - point.gradient)
        point = following
    return Optimum(point, np.zeros_like(point.parameters), steps, converged=False)


def _shortened(point: Point, step: Floats) -> Floats:
    """Far from the optimum the curvature says little: let no SD more than double, and no coefficient leap."""
    width = point.problem.width
    limits = np.concatenate([np.full(width, MAX_LOG_ODDS_STEP), np.maximum(np.abs(point.parameters[width:]), 0.5)])
    return step / max(1.0, float(np.max(np.abs(step) / limits)))


def _descend(point: AnyPoint, step: Floats) -> AnyPoint | None:
    """The first point along the step, halved as often as needed, that is no higher."""
    for halvings in range(MAX_HALVINGS):
        following = point.moved(step / 2**halvings)
        if following.value <= point.value + 1e-12 * abs(point.value):
            return following
        if point.unsettled > 1e-8:
            # The fault may lie with this point's own rough modes.
            return point.settled()
    return None


def _inverse_curvature(point: Point, guide: Guide | None) -> Floats:
    curvature = point.curvature()
    if guide:
        try:
            return invert(curvature + guide.correction)[0]
        except np.linalg.LinAlgError:
            pass
    return invert(curvature)[0]


def _bfgs(inverse: Floats, step: Floats, change: Floats) -> Floats:
    bend = float(step @ change)
    if bend <= 0:
        return inverse
    mapped = inverse @ change
    half = np.outer(step, ((1 + change @ mapped / bend) / 2 * step - mapped) / bend)
    updated: Floats = inverse + half + half.T
    return updated
