"""Simulated effects of the random factors that are crossed with the subjects, such as locations.

The subject bootstrap leaves out the luck of which of their levels the study happened on.
Effects v of those levels move the estimates by Av, with A = (X'V⁻¹X)⁻¹X'V⁻¹Z. Each replicate gets such a shift.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints
from .algebra import invert
from .fit import ModelFit
from .observations import Grouping

SIDES = ("probe_", "gallery_")
# With fewer degrees of freedom the shifts would have no finite variance.
MIN_FREEDOM = 3.0


@dataclass(frozen=True, eq=False)
class CrossedEffects:
    grouping: Grouping
    positions: Ints


def crossed_effect_shifts(fit: ModelFit, nested: Sequence[bool], count: int, seed: int) -> Floats | None:
    """A shift of the coefficients for each replicate, or None if no random factor is crossed with the subjects."""
    ends = np.cumsum([len(grouping.factor.levels) for grouping in fit.groupings])
    crossed = [
        CrossedEffects(grouping, np.arange(end - len(grouping.factor.levels), end))
        for grouping, end, is_nested in zip(fit.groupings, ends, nested, strict=False)
        if not is_nested
    ]
    if not crossed:
        return None
    estimate, problem, precision = fit.estimate, fit.estimate.problem, fit.estimate.precision
    left, _ = precision.absorb(problem.x)
    pulls = problem.layout.per_effect(left, precision.weights)  # Z'V⁻¹X
    responses = pulls @ invert(precision.project(problem.x)[0] + problem.prior_precision)[0]  # A'
    # How much of each effect the fixed terms take for their own, as indoor/outdoor takes one from ten locations.
    taken = precision.sd**2 * np.sum(pulls * responses, axis=1)

    random = np.random.default_rng([seed, 0, 1])
    shifts = np.zeros((count, problem.width))
    for sides in _same_places(crossed):
        positions = np.concatenate([side.positions for side in sides])
        places = np.unique([level for side in sides for level in side.grouping.factor.levels], return_inverse=True)[1]
        # What the data say of the levels, counted in levels: noise shrinks their estimates, and any correlation too.
        known = float(np.sum(estimate.modes[positions] ** 2))
        alike = min(_correlation(estimate.effects[positions], places) / max(known / len(positions), 0.5), 1.0)
        draws = np.sqrt(alike) * random.standard_normal((count, places.max() + 1))[:, places]
        draws += np.sqrt(1 - alike) * random.standard_normal((count, len(positions)))
        # The variance is a sum of squares over few levels. Unlike REML, maximum likelihood overcounts them.
        overcount = 0 if estimate.kenward_roger else min(float(taken[positions].sum()), known / 2)
        freedom = max((known - overcount) / (1 + (len(sides) - 1) * alike**2), MIN_FREEDOM)
        unbiasing = known / (known - overcount) if overcount else 1.0
        scales = np.sqrt(unbiasing * freedom / random.chisquare(freedom, (count, 1)))
        shifts += (scales * draws * np.abs(precision.sd[positions])) @ responses[positions]
    return shifts


def _same_places(crossed: list[CrossedEffects]) -> list[list[CrossedEffects]]:
    """Groupings whose equal labels name one place: those that share a variance, or are two sides of one covariate."""
    sets: list[list[CrossedEffects]] = []
    for effects in crossed:
        for sides in sets:
            if _are_sides(sides[0].grouping, effects.grouping):
                sides.append(effects)
                break
        else:
            sets.append([effects])
    return sets


def _are_sides(first: Grouping, second: Grouping) -> bool:
    stems = {grouping.name.removeprefix(SIDES[0]).removeprefix(SIDES[1]) for grouping in (first, second)}
    return first.component == second.component or len(stems) == 1


def _correlation(effects: Floats, places: Ints) -> float:
    """How far a place acts alike on each side, from 0 to 1."""
    squares, others = effects**2, np.bincount(places)[places] - 1
    scale = float(others @ squares)
    products = float(np.sum(np.bincount(places, effects) ** 2) - squares.sum())
    return float(np.clip(products / scale, 0, 1)) if scale > 0 else 0.0
