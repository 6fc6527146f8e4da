"""Quasi-Newton minimisation, started from a curvature that is already close to the Hessian."""

from dataclasses import dataclass
from typing import Generic, Protocol, Self, TypeVar

import numpy as np

from ..arrays import Bools, Floats
from ..progress import checkpoint
from .algebra import invert
from .problem import Problem

# The step that ends the search is shorter than this many standard errors, and is still taken.
TOLERANCE = 1e-4
MAX_STEPS = 200
MAX_HALVINGS = 20
# The curvature is built anew once a row's log-odds have moved this far from where it was last built.
STALE_LOG_ODDS = 2.0
STALE_STEPS = 15
# A search that takes this long, as with huge variances, goes on by Newton's method.
SLOW_STEPS = 40
MAX_LOG_ODDS_STEP, MAX_SD_STEP = 10.0, 0.5
SMALL_SD, MIN_SD = 0.05, 1e-7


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
    def hessian(self) -> Floats: ...


AnyPoint = TypeVar("AnyPoint", bound=Point)


class Diverges(Exception):
    """The data separate: the loss keeps falling as some rows' log-odds run off to infinity."""

    def __init__(self, rows: Bools) -> None:
        self.rows = rows


@dataclass(frozen=True, eq=False)
class WarmStart:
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


def minimise(point: AnyPoint, warm_start: WarmStart | None = None) -> Optimum[AnyPoint]:
    inverse = warm_start.inverse if warm_start else _inverse_curvature(point, None)
    built_at, age = point.log_odds, STALE_STEPS if warm_start else 0
    for steps in range(MAX_STEPS):
        checkpoint()
        step = -inverse @ point.gradient
        decrement = -float(point.gradient @ step)
        _check_divergence(point.problem, step, decrement)
        following: AnyPoint | None = None
        if decrement >= TOLERANCE**2 or point.unsettled >= TOLERANCE:
            following = _descend(point, _shortened(point, step))
        elif not _is_near_saddle(point) or (age == 0 and not warm_start):
            return Optimum(point, step, steps, converged=True)
        if following is None:
            if age == 0 and not warm_start:
                break
            # Only this point's own curvature can be trusted to tell whether there is a way on.
            following, age, warm_start = point, STALE_STEPS, None
        age += 1
        if steps >= SLOW_STEPS:
            following = following.settled()
            inverse, age, warm_start = _inverse_hessian(following), 0, None
        elif age > STALE_STEPS or np.abs(following.log_odds - built_at).max() > STALE_LOG_ODDS:
            inverse, built_at, age = _inverse_curvature(following, warm_start), following.log_odds, 0
        else:
            inverse = _bfgs(inverse, following.parameters - point.parameters, following.gradient - point.gradient)
        point = following
    return Optimum(point, np.zeros_like(point.parameters), steps, converged=False)


def _check_divergence(problem: Problem, step: Floats, decrement: float) -> None:
    """Raise Diverges on separation, where steps gain next to nothing and still move some log-odds by about one."""
    coefficients = step[: problem.width]
    if decrement < 1e-5 * min(1.0, 100 * float(coefficients @ coefficients)):
        moving = np.abs(problem.x @ coefficients) > 0.3
        if moving.any():
            raise Diverges(moving)


def _is_near_saddle(point: Point) -> bool:
    """Whether an SD is near zero though a larger one fits better. The loss is even in it, so its slope vanishes."""
    sds, slopes = point.parameters[point.problem.width :], point.gradient[point.problem.width :]
    return bool(np.any((np.abs(sds) < SMALL_SD) & (sds * slopes < 0)))


def _shortened(point: Point, step: Floats) -> Floats:
    """The step, cut so that no parameter much more than doubles. Far from the optimum the curvature says little."""
    is_sd = np.arange(len(step)) >= point.problem.width
    limits = np.maximum(np.abs(point.parameters), np.where(is_sd, MAX_SD_STEP, MAX_LOG_ODDS_STEP))
    step = step / max(1.0, float(np.max(np.abs(step) / limits)))
    # At exactly zero an SD has no slope to tell whether it belongs there.
    return np.where(is_sd & (np.abs(point.parameters + step) < MIN_SD), MIN_SD - point.parameters, step)


def _descend(point: AnyPoint, step: Floats) -> AnyPoint | None:
    """The first point along the step, halved as often as needed, that is no higher."""
    for halvings in range(MAX_HALVINGS):
        following = point.moved(step / 2**halvings)
        slope, following_slope = point.gradient @ step, following.gradient @ step
        # Close to the optimum a fall is smaller than the value's own error, and the flatter slope has to show it.
        is_flatter = -slope < 1e-3 and abs(following_slope) < -0.9 * slope and following.value < point.value + 1e-3
        if is_flatter or following.value <= point.value + 1e-12 * abs(point.value):
            return following
        if point.unsettled > 1e-8:
            # The fault may lie with this point's own rough modes.
            return point.settled()
    return None


def _inverse_curvature(point: Point, warm_start: WarmStart | None) -> Floats:
    curvature = point.curvature()
    if warm_start:
        try:
            return invert(curvature + warm_start.correction)[0]
        except np.linalg.LinAlgError:
            pass
    return invert(curvature)[0]


def _inverse_hessian(point: Point) -> Floats:
    """The inverse Hessian, with negative curvature turned positive so that the step leads down."""
    values, vectors = np.linalg.eigh(point.hessian())
    return np.asarray(vectors / np.maximum(np.abs(values), 1e-12) @ vectors.T)


def _bfgs(inverse: Floats, step: Floats, change: Floats) -> Floats:
    bend = float(step @ change)
    if bend <= 0:
        return inverse
    mapped = inverse @ change
    half = np.outer(step, ((1 + change @ mapped / bend) / 2 * step - mapped) / bend)
    updated: Floats = inverse + half + half.T
    return updated
