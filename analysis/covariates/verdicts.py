"""Whether each term of a model matters. Every sentence and every mark on a level rests on this one test."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..glmm.fit import ModelFit
from ..glmm.formula import Term
from .terms import RELEVANT_MOVE, Move

MATTERS, NEGLIGIBLE, UNKNOWN, UNTESTED = "matters", "under 2 points", "cannot tell", "not tested"


def terms_with(fit: ModelFit, columns: Sequence[str]) -> list[Term]:
    """The terms that any of these columns enters."""
    return [term for term in fit.formula.terms if not set(columns).isdisjoint(term.columns)]


def verdicts(fit: ModelFit, terms: Sequence[Term]) -> pd.DataFrame:
    """The tests of these terms. One that is not significant is negligible only if its effect is shown to be small."""
    tests = fit.tests.assign(p_holm=_holm(fit.tests["p"])).iloc[[fit.formula.terms.index(term) for term in terms]]
    bounds = [
        Move.of(fit, term).at_most if p >= fit.alpha else np.nan for term, p in zip(terms, tests["p"], strict=True)
    ]
    outcomes = {
        UNTESTED: tests["p"].isna(),
        MATTERS: tests["p"] < fit.alpha,
        NEGLIGIBLE: np.less(bounds, RELEVANT_MOVE),
    }
    verdict = np.select(list(outcomes.values()), list(outcomes), UNKNOWN)
    variables = [[list(variable.columns) for variable in term.variables] for term in terms]
    return tests.assign(move_at_most=bounds, verdict=verdict, variables=pd.Series(variables, tests.index, object))


def _holm(p: "pd.Series[float]") -> "pd.Series[float]":
    """Holm's adjustment. statsmodels has it, but takes a second to import."""
    rising = p.dropna().sort_values()
    return (rising * np.arange(len(rising), 0, -1)).cummax().clip(upper=1)
