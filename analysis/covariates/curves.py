"""Adjusted rates along a number, and at any chosen values of the covariates."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

from ..errors import InputError, unknown
from ..glmm.bootstrap import Replicates
from ..glmm.columns import Column, Factor, numbers_in
from ..glmm.fit import ModelFit
from ..names import as_text
from ..result import Result
from .family import families
from .means import factors_of, rate_meaning
from .pairs import PARTITION
from .reference_grid import AdjustedRates, ReferenceGrid

POINTS = 25


@dataclass(frozen=True, eq=False)
class WhatIf(Result):
    """With 95% intervals, each for itself. Those from a bootstrap are the wider kind."""

    meaning: str
    rows: pd.DataFrame


@dataclass(frozen=True, eq=False)
class EffectCurve(WhatIf):
    covariate: str


def numbers_of(fit: ModelFit) -> list[str]:
    """Those with curved effects first."""
    numbers = [name for name in fit.formula.fixed_columns if name not in factors_of(fit)]
    return sorted(numbers, key=lambda name: name not in fit.formula.curved_columns)


def effect_curve(fit: ModelFit, covariate: str, replicates: Replicates | None) -> EffectCurve:
    """Over the middle 98% of the covariate's values, within each partition."""
    if covariate not in numbers_of(fit):
        raise unknown("number in the model named", covariate, numbers_of(fit))
    values = numbers_in(fit.data.columns, covariate)
    low, high = np.quantile(values, [0.01, 0.99], weights=fit.data.trials, method="inverted_cdf")
    grid = np.linspace(low, high, POINTS) if low < high else np.linspace(values.min(), values.max(), POINTS)
    reference, frames = ReferenceGrid(fit), []
    for level, stratum, _ in reference.strata(PARTITION):
        adjusted = reference.at([{**stratum, covariate: np.broadcast_to(value, values.shape)} for value in grid])
        frames.append(pd.DataFrame({PARTITION: level, "value": grid, **_rates(adjusted, replicates)}))
    return EffectCurve(rate_meaning(fit), pd.concat(frames, ignore_index=True), covariate, notes=fit.origin_notes)


def what_if(fit: ModelFit, chosen: Mapping[str, object], replicates: Replicates | None) -> WhatIf:
    """Covariates that are not chosen keep the study's own mix. An unchosen partition gives a row for each."""
    given = {name: _constant(fit, name, value) for name, value in chosen.items()}
    for low, high in (family.extremes for family in families(given)):
        has_both = {low, high} <= given.keys() & set(numbers_of(fit))
        if has_both and numbers_in(given, low)[0] > numbers_in(given, high)[0]:
            raise InputError(f"'{low}' cannot be above '{high}'.")
    reference = ReferenceGrid(fit)
    strata = reference.strata(None if PARTITION in given else PARTITION)
    adjusted = reference.at([{**stratum, **given} for _, stratum, _ in strata])
    notes = [
        f"{name} = {column[0]:g} lies outside the data, so the rate is an extrapolation."
        for name, column in given.items()
        if not isinstance(column, Factor)
        and not (seen := numbers_in(fit.data.columns, name)).min() <= column[0] <= seen.max()
    ]
    if not adjusted.estimable.all():
        notes.append("A rate is not estimable where no pair has that combination of levels.")
    rows = pd.DataFrame({PARTITION: [level for level, _, _ in strata], **_rates(adjusted, replicates)})
    return WhatIf(rate_meaning(fit), rows, notes=(*fit.origin_notes, *notes))


def _constant(fit: ModelFit, name: str, value: object) -> Column:
    if name not in fit.formula.fixed_columns:
        raise unknown("covariate in the model named", name, fit.formula.fixed_columns)
    column = fit.data.columns[name]
    if isinstance(column, Factor):
        if as_text(value) not in column.levels:
            raise unknown(f"level of {name} named", as_text(value), column.levels)
        return column.all_at(column.levels.index(as_text(value)))
    number = pd.to_numeric(str(value), errors="coerce")
    if not np.isfinite(number):
        raise InputError(f"'{name}' takes a number, and '{value}' is none.")
    return np.full(len(column), float(number))


def _rates(adjusted: AdjustedRates, replicates: Replicates | None) -> dict[str, np.ndarray]:
    # Any setting may lie where the data are thin, so the model always has its say.
    lower, upper = adjusted.estimates(replicates).bounds(thin=True, wide=True, joint=False)
    rates = {
        "rate": expit(adjusted.log_odds),
        "lower": expit(lower),
        "upper": expit(upper),
        "average_rate": adjusted.rates_over_subjects(),
    }
    return {name: adjusted.spread(values) for name, values in rates.items()}
