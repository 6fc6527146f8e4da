"""Whether each term of a model matters. Every sentence and every mark on a level rests on this one test."""

import numpy as np
import pandas as pd

from ..glmm.fit import ModelFit
from ..intervals import PRACTICAL_FACTOR
from .terms import RELEVANT_MOVE, Move

MATTERS, NEGLIGIBLE, UNKNOWN, UNTESTED = "matters", "under 2 points", "cannot tell", "not tested"
NEGLIGIBLE_RATIO = f"under ×{PRACTICAL_FACTOR}"  # of an FMR


def on_column(tests: pd.DataFrame, name: str) -> pd.DataFrame:
    """The verdicts on the terms that a column enters."""
    return tests[[any(name in variable for variable in variables) for variables in tests["variables"]]]


def verdicts(fit: ModelFit) -> pd.DataFrame:
    """The test of each term. One that is not significant is negligible only if its effect is shown to be small."""
    tests, terms = fit.tests.assign(p_holm=_holm(fit.tests["p"])), fit.formula.terms
    negligible, bound = (NEGLIGIBLE_RATIO, PRACTICAL_FACTOR) if fit.of_false_matches else (NEGLIGIBLE, RELEVANT_MOVE)
    bounds = [
        Move.of(fit, term).at_most if p >= fit.alpha else np.nan for term, p in zip(terms, tests["p"], strict=True)
    ]
    outcomes = {
        UNTESTED: tests["p"].isna(),
        MATTERS: tests["p"] < fit.alpha,
        negligible: np.less(bounds, bound),
    }
    verdict = np.select(list(outcomes.values()), list(outcomes), UNKNOWN)
    variables = [[list(variable.columns) for variable in term.variables] for term in terms]
    return tests.assign(move_at_most=bounds, verdict=verdict, variables=pd.Series(variables, tests.index, object))


def _holm(p: "pd.Series[float]") -> "pd.Series[float]":
    """Holm's adjustment. statsmodels has it, but takes a second to import."""
    rising = p.dropna().sort_values()
    return (rising * np.arange(len(rising), 0, -1)).cummax().clip(upper=1)
