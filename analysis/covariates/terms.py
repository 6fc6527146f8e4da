"""What kind of covariate a term is, and how far it moves the verification rate."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from scipy.special import expit, log_expit, logit, ndtri

from ..arrays import Floats, Ints
from ..glmm.algebra import gram
from ..glmm.columns import Factor
from ..glmm.fit import ModelFit
from ..glmm.formula import Term
from ..glmm.observations import Observations
from .family import Family
from .pairs import PARTITION
from .reference_grid import ReferenceGrid, over_subjects

# The smallest change in a verification rate that Givens et al. take to matter.
RELEVANT_MOVE = 0.02
# A number's effect is judged without the few pairs at either end, where a curve is mostly noise.
TRIMMED_SHARE, TRIMMED_PAIRS = 0.01, 25
MAX_LOG_RATIO = 300  # keeps a ratio finite


class Kind(StrEnum):
    PARTITION = "partition"
    SUBJECT = "subject covariates"
    SETTING = "setting covariates"
    IMAGE = "image covariates"
    INTERACTION = "interactions"


def kind_of(term: Term, data: Observations) -> Kind:
    """Measurements of the samples are image covariates. Whatever else varies within a subject is its setting."""
    if len(term.variables) > 1:
        return Kind.INTERACTION
    name = term.columns[0]
    column, family = data.columns[name], Family.of(name)
    if name == PARTITION:
        return Kind.PARTITION
    values = column.codes if isinstance(column, Factor) else column
    if data.subjects:
        of_subject = np.zeros(len(data.subjects.levels))
        of_subject[data.subjects.codes] = values
        if np.array_equal(of_subject[data.subjects.codes], values):
            return Kind.SUBJECT
    is_elapsed = family and name == family.diff and (family.is_time or not family.parents(data.columns))
    return Kind.SETTING if isinstance(column, Factor) or is_elapsed else Kind.IMAGE


def factors_of(fit: ModelFit) -> list[str]:
    return [name for name in fit.formula.fixed_columns if isinstance(fit.data.columns[name], Factor)]


def coefficients_of(fit: ModelFit, term: Term) -> Ints:
    """The term's places among the estimates."""
    span = fit.design.spans[fit.formula.terms.index(term)]
    return np.asarray((np.cumsum(fit.design.kept) - 1)[span][fit.design.kept[span]])


@dataclass(frozen=True)
class Move:
    """The range of rates that a term spans, in the partition where that is widest. For an FMR it is their ratio."""

    size: float  # for a typical subject
    at_most: float  # at the fit's confidence level, and also where rates are averaged over subjects

    @classmethod
    def of(cls, fit: ModelFit, term: Term) -> "Move":
        shares, own = fit.data.shares, coefficients_of(fit, term)
        lower = [
            coefficients_of(fit, other) for other in fit.formula.terms if set(other.variables) < set(term.variables)
        ]
        # An interaction is judged by what it adds to its main effects.
        base, x = fit.x[:, np.concatenate([[0], *lower])], fit.x[:, own]
        x = x - base @ np.linalg.lstsq(gram(base, shares), base.T @ (shares[:, None] * x))[0]
        effects = x @ fit.estimates[own]
        margins = -ndtri(fit.alpha) * np.sqrt(np.maximum(np.vecdot(x @ fit.covariance[own][:, own], x), 0))
        has_number = not set(term.columns) <= set(factors_of(fit))
        trim = min(TRIMMED_SHARE, TRIMMED_PAIRS / fit.data.trials.sum()) if has_number else 0.0
        fixed, spans = fit.x @ fit.estimates, []
        for _, _, inside in ReferenceGrid(fit).strata(PARTITION):
            weights = shares[inside] / shares[inside].sum()
            centre = logit(weights @ expit(fixed[inside])) if fit.penalised else weights @ fixed[inside]
            # A partition differs from the other partitions by more than from the mean of all, itself included.
            stretch = 1 / (1 - shares[inside].sum()) if lower and PARTITION in term.columns else 1.0
            log_odds = centre + stretch * (effects[inside] - weights @ effects[inside])
            ends, widest = (_ends(log_odds, margin, weights, trim) for margin in (0.0, stretch * margins[inside]))
            if fit.of_false_matches:
                spans.append([np.exp(min(np.ptp(log_expit(each)), MAX_LOG_RATIO)) for each in (ends, widest)])
            else:
                at_most = max(np.ptp(expit(widest)), np.ptp(over_subjects(widest, fit.spread)))
                spans.append([np.ptp(expit(ends)), at_most])
        return cls(*np.max(spans, axis=0).tolist())


def _ends(log_odds: Floats, margins: Floats | float, weights: Floats, trim: float) -> Floats:
    if trim <= weights.min():  # which saves sorting
        return np.array([np.min(log_odds - margins), np.max(log_odds + margins)])
    low = np.quantile(log_odds - margins, trim, weights=weights, method="inverted_cdf")
    high = np.quantile(log_odds + margins, 1 - trim, weights=weights, method="inverted_cdf")
    return np.array([low, high])
