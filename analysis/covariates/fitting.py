"""Fitting a table whose covariates may be derived from one another."""

from dataclasses import replace

import pandas as pd

from ..glmm.fit import ModelFit, fit_model
from ..glmm.formula import Formula
from ..notes import Inherited
from .dependencies import parent_columns
from .pairs import provenance_of

OPTIMISTIC = Inherited("Terms were chosen on these same data, so intervals and p-values are optimistic")


def fit_pairs(formula: Formula, pairs: pd.DataFrame, method: str = "auto", subject: str | None = None) -> ModelFit:
    """Fit any table. One of mated pairs brings along its notes on the algorithm and the threshold."""
    fit = fit_model(formula, pairs, method, subject, parent_columns(formula, pairs))
    notes = [*provenance_of(pairs), *fit.notes]
    if formula.is_selected:
        notes.append(OPTIMISTIC)
    return replace(fit, notes=notes)


def without_constants(formula: Formula, pairs: pd.DataFrame) -> Formula:
    """The formula for a part of its table, in which some columns no longer vary."""
    constant = {name for name in formula.fixed_columns if name in pairs and pairs[name].nunique() < 2}
    return replace(formula, terms=tuple(term for term in formula.terms if constant.isdisjoint(term.columns)))
