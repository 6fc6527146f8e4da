"""Which covariates act alike in all partitions (section 5.5.2 of the paper)."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..errors import InputError
from ..glmm.fit import ModelFit
from ..glmm.formula import Term
from ..result import Result
from .fitting import fit_pairs
from .selection import BY_PARTITION
from .terms import RELEVANT_MOVE, Move

UNIVERSAL, DIFFERS, UNDETERMINED = "universal", "differs", "undetermined"


@dataclass(frozen=True, eq=False)
class Universality(Result):
    """Which covariates act alike in all partitions.

    Attributes
    ----------
    table : pandas.DataFrame
        Each `term`, the `p` and the `move` of its interaction with the partition, and a `verdict`.

    Examples
    --------
    >>> pairs = scorelens.mated_pairs(scorelens.load_example(), fmr=0.01, partition_by="matrix")
    >>> scorelens.fit_glmm("verified ~ partition + gender", pairs).universality().table["verdict"].tolist()
    ['undetermined']
    """

    rows: pd.DataFrame


def universality(fit: ModelFit, pairs: pd.DataFrame) -> Universality:
    """Each covariate's interaction with the partition is added in turn. Not finding one does not make it universal."""
    terms = fit.formula.terms
    if Term((BY_PARTITION,)) not in terms:
        raise InputError("Universality compares partitions, and the model does not have the partition among its terms.")
    covariates = [term for term in terms if len(term.variables) == 1 and term.variables != (BY_PARTITION,)]
    rows = []
    for covariate in covariates:
        wanted = Term((BY_PARTITION, *covariate.variables))
        term = next((term for term in terms if set(term.variables) == set(wanted.variables)), wanted)
        fuller = (
            fit
            if term in terms
            else fit_pairs(replace(fit.formula, terms=(*terms, term)), pairs, fit.method, fit.data.subject_name)
        )
        p = fuller.tests["p"].iloc[fuller.formula.terms.index(term)]
        move = Move(np.nan, np.nan) if np.isnan(p) else Move.of(replace(fuller, confidence=fit.confidence), term)
        differs = p < fit.alpha / len(covariates) and move.size >= RELEVANT_MOVE
        is_whole = fuller.design.kept[fuller.design.spans[fuller.formula.terms.index(term)]].all()
        verdict = DIFFERS if differs else UNIVERSAL if is_whole and move.at_most < RELEVANT_MOVE else UNDETERMINED
        rows.append((str(covariate), p, move.size, move.at_most, verdict))
    return Universality(
        pd.DataFrame(rows, columns=["term", "p", "move", "move_at_most", "verdict"]), notes=fit.origin_notes
    )
