"""Adjusted rates along a number, and at any chosen values of the covariates."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy.special import expit

from ..errors import InputError, unknown
from ..glmm.bootstrap import Replicates
from ..glmm.columns import Column, Factor, numbers_in
from ..glmm.fit import ModelFit
from ..names import as_text
from ..result import Result
from ..wording import listed
from .dependencies import NeverSeen, agree
from .family import families
from .means import rate_meaning
from .pairs import PARTITION
from .reference_grid import AdjustedRates, ReferenceGrid, Setting
from .terms import factors_of
from .verdicts import on_column

if TYPE_CHECKING:
    from .rate_model import RateModel

POINTS = 25
NEAR = 0.25  # how many SDs a pair's number may lie from a chosen value, and still count as having it


@dataclass(frozen=True, eq=False)
class WhatIf(Result):
    """The adjusted rate under chosen conditions, beside what was observed under them.

    Attributes
    ----------
    table : pandas.DataFrame
        For each partition: the `rate` with its interval, the `average_rate` over subjects, the `pairs` that have
        those conditions and their `observed` rate. A rate that no pair bears out is `extrapolated`.
    pairs : int
    observed : float
        The same over all partitions.

    Examples
    --------
    >>> fit = scorelens.model(scorelens.load_example(), fmr=0.01, bootstrap=0).fit
    >>> fit.what_if({"glasses_pair": "no/yes"}).pairs
    42
    """

    KEYS = ("meaning", "confidence", "rows", "pairs", "observed")

    meaning: str  # whose rate it is
    rows: pd.DataFrame
    confidence: float
    pairs: int
    observed: float
    of_false_matches: bool


@dataclass(frozen=True, eq=False)
class EffectCurve(Result):
    """The adjusted rate along a number.

    Attributes
    ----------
    table : pandas.DataFrame
        The `rate` at each `value`, with an interval that holds for that value alone.
    tests : pandas.DataFrame
        The test of each term that has the number.

    Examples
    --------
    >>> fit = scorelens.model(scorelens.load_example(), fmr=0.01, bootstrap=0).fit
    >>> fit.curve("probe_focus").tests["verdict"].tolist()
    ['matters']
    """

    KEYS = ("covariate", "meaning", "confidence", "rows", "tests")

    meaning: str
    rows: pd.DataFrame
    confidence: float
    covariate: str
    tests: pd.DataFrame
    of_false_matches: bool


def numbers_of(fit: ModelFit) -> list[str]:
    """Those with curved effects first."""
    numbers = [name for name in fit.formula.fixed_columns if name not in factors_of(fit)]
    return sorted(numbers, key=lambda name: name not in fit.formula.curved_columns)


def effect_curve(fit: "RateModel", covariate: str, replicates: Replicates | None) -> EffectCurve:
    """Over the middle 98% of the covariate's values, within each partition."""
    if covariate not in numbers_of(fit):
        raise unknown("number in the model named", covariate, numbers_of(fit))
    values = numbers_in(fit.data.columns, covariate)
    low, high = np.quantile(values, [0.01, 0.99], weights=fit.data.trials, method="inverted_cdf")
    grid = np.linspace(low, high, POINTS) if low < high else np.linspace(values.min(), values.max(), POINTS)
    reference, frames = ReferenceGrid(fit), []
    for level, stratum, _ in reference.strata(None if fit.of_false_matches else PARTITION):
        adjusted = reference.at([{**stratum, covariate: np.broadcast_to(value, values.shape)} for value in grid])
        frames.append(pd.DataFrame({PARTITION: level, "value": grid, **_rates(adjusted, replicates)}))
    rows, tests = pd.concat(frames, ignore_index=True), on_column(fit.verdicts, covariate)
    return EffectCurve(
        rate_meaning(fit), rows, fit.confidence, covariate, tests, fit.of_false_matches, notes=fit.origin_notes
    )


def what_if(fit: ModelFit, chosen: Mapping[str, object], replicates: Replicates | None) -> WhatIf:
    """Covariates that are not chosen keep the study's own mix. An unchosen partition gives a row for each."""
    reference, data = ReferenceGrid(fit), fit.data
    given = {name: _constant(fit, name, value) for name, value in chosen.items()}
    _check_possible(reference, given)
    strata = reference.strata(None if PARTITION in given or fit.of_false_matches else PARTITION)
    notes, alike, other_levels = [], reference.rows_at(given), []
    for name, column in given.items():
        if isinstance(column, Factor):
            other_levels += [{**given, name: column.all_at(code)} for code in range(len(column.levels))]
            continue
        seen = numbers_in(data.columns, name)
        alike &= np.abs(seen - column) <= NEAR * seen.std()
        if not seen.min() <= column[0] <= seen.max():
            notes.append(f"{name} = {column[0]:g} lies outside the data, so the rate is an extrapolation.")
    is_outside = bool(notes)
    # So that one level gives the rate that the means of its factor have.
    blocks = [
        reference.at([{**stratum, **given}], [{**stratum, **other} for other in other_levels])
        for _, stratum, _ in strata
    ]
    rates = pd.concat([pd.DataFrame(_rates(block, replicates)) for block in blocks], ignore_index=True)
    pairs, verified = (
        np.array([counts[alike & inside].sum() for _, _, inside in strata]) for counts in (data.trials, data.events)
    )
    estimable = rates["rate"].notna()
    if not estimable.all():
        notes.append("A rate is not estimable where no pair has that combination of levels.")
    if not is_outside and (estimable & (pairs == 0)).any():
        notes.append("Where no pair has these conditions, the rate is an extrapolation.")
    elif pairs.any() and (names := reference.unmatched(given)):
        notes.append(f"In part extrapolated: common levels of {listed(names)} never occur with these conditions.")
    rows = {
        PARTITION: [level for level, _, _ in strata],
        **dict(rates.items()),
        "observed": verified / np.where(pairs > 0, pairs, np.nan),
        "pairs": pairs.astype(int),
        "extrapolated": estimable & ((pairs == 0) | is_outside),
    }
    total = int(pairs.sum())
    observed = float(verified.sum() / total) if total else np.nan
    notes = [*fit.origin_notes, *notes]
    return WhatIf(
        rate_meaning(fit), pd.DataFrame(rows), fit.confidence, total, observed, fit.of_false_matches, notes=notes
    )


def _constant(fit: ModelFit, name: str, value: object) -> Column:
    if name not in fit.data.columns:
        raise unknown("covariate in the model named", name, fit.data.columns)
    column = fit.data.columns[name]
    if isinstance(column, Factor):
        if as_text(value) not in column.levels:
            raise unknown(f"level of {name} named", as_text(value), column.levels)
        return column.all_at(column.levels.index(as_text(value)))
    number = pd.to_numeric(str(value), errors="coerce")
    if not np.isfinite(number):
        raise InputError(f"'{name}' takes a number, and '{value}' is none.")
    return np.full(len(column), float(number))


def _check_possible(reference: ReferenceGrid, given: Setting) -> None:
    """Refuse a value that the other chosen ones rule out, such as the same pose for a profile and a frontal face."""
    for low, high in (family.extremes for family in families(given)):
        has_both = {low, high} <= given.keys() & set(numbers_of(reference.fit))
        if has_both and numbers_in(given, low)[0] > numbers_in(given, high)[0]:
            raise InputError(f"'{low}' cannot be above '{high}'.")
    for name, column in given.items():
        others = {other: given[other] for other in given if other != name}
        with suppress(NeverSeen):
            implied = reference.dependencies.following(others).get(name, column)
            values = implied.codes if isinstance(implied, Factor) else implied
            is_pushed = any(name in family.extremes for family in families([name]))
            if np.ptp(values) == 0 and not is_pushed and not agree(column, implied):
                raise InputError(
                    f"No pair can have {name} = {_value(column)}: the other choices make it {_value(implied)}."
                )


def _value(column: Column) -> str:
    return column.levels[column.codes[0]] if isinstance(column, Factor) else f"{column[0]:g}"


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
