"""One model for several algorithms or studies: which effects carry over (section 5.6 and Table 1 of the paper)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from ..errors import InputError
from ..glmm.fit import ModelFit
from ..glmm.formula import Term
from ..result import Result
from .intervals import ALPHA
from .means import Means, Strata, factors_of, ls_means
from .pairs import PARTITION, RESPONSE, MatedPairs

CARRIES_OVER = "carries over"


@dataclass(frozen=True, eq=False)
class SideBySide(Result):
    strata: Strata | None  # a stratum for each model, with model-based intervals
    terms: pd.DataFrame

    @property
    def table(self) -> pd.DataFrame:
        return self.terms

    def contents(self) -> dict[str, Any]:
        return {"rows": self.terms, "means": self.strata.table if self.strata else None}


@dataclass(frozen=True, eq=False)
class PartitionTable(Result):
    """Observed verification rates, with a row for each algorithm and a column for each partition."""

    rates: pd.DataFrame

    @property
    def table(self) -> pd.DataFrame:
        return self.rates


def partition_table(pairs: Sequence[MatedPairs]) -> PartitionTable:
    rates = pd.DataFrame({found.algorithm: found.frame.groupby(PARTITION)[RESPONSE].mean() for found in pairs}).T
    rates.columns = pd.Index([f"{name}_rate" for name in rates.columns])
    return PartitionTable(rates.rename_axis("algorithm").reset_index(), notes=pairs[0].origin_notes)


def side_by_side(fits: Mapping[str, ModelFit]) -> SideBySide:
    if len(fits) < 2:
        raise InputError("It takes at least two fits to set them side by side.")
    first, *others = fits.values()
    terms = [term for term in first.formula.terms if all(term in fit.formula.terms for fit in others)]
    if not terms:
        raise InputError("These models have no term in common.")
    factors = [
        name for name in factors_of(first) if name != PARTITION and all(name in factors_of(fit) for fit in others)
    ]
    notes = tuple(dict.fromkeys(note for fit in fits.values() for note in fit.origin_notes))
    strata = Strata(None, tuple(_means(fits, factor) for factor in factors), notes=notes) if factors else None
    return SideBySide(strata, pd.DataFrame(_compare(fits, term) for term in terms), notes=notes)


def _means(fits: Mapping[str, ModelFit], factor: str) -> Means:
    each = {name: ls_means(fit, factor, None, None) for name, fit in fits.items()}
    rows = pd.concat([means.rows.assign(by=name) for name, means in each.items()], ignore_index=True)
    return replace(next(iter(each.values())), by="model", rows=rows)


def _compare(fits: Mapping[str, ModelFit], term: Term) -> dict[str, Any]:
    p = {name: fit.tests["p"].iloc[fit.formula.terms.index(term)] for name, fit in fits.items()}
    shown = [_pattern(fit, term) for name, fit in fits.items() if p[name] < ALPHA]
    if any((one * other).sum() < 0 for one, other in combinations(shown, 2)):
        verdict = "acts differently"
    else:
        verdict = CARRIES_OVER if len(shown) == len(fits) else "shown in some" if shown else "shown in none"
    return {"term": str(term), **{f"p: {name}": value for name, value in p.items()}, "verdict": verdict}


def _pattern(fit: ModelFit, term: Term) -> "pd.Series[float]":
    """The term's effects by name: two patterns point the same way if their product sums to more than zero."""
    if len(term.variables) == 1 and term.columns[0] in factors_of(fit):
        log_odds = ls_means(fit, term.columns[0], None, None).rows.set_index("level")["log_odds"]
        return pd.Series(log_odds - log_odds.mean())
    rows = fit.table.iloc[fit.design.spans[fit.formula.terms.index(term)]]
    return pd.Series(np.asarray(rows["estimate"] / rows["se"]), rows["term"])
