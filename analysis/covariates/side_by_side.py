"""One model for several algorithms or studies: which effects carry over (section 5.6 and Table 1 of the paper)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, compress, pairwise
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtri

from ..arrays import Floats
from ..errors import InputError
from ..glmm.design import Indicators
from ..glmm.formula import Term
from ..glmm.hypotheses import averaged_effects
from ..result import Result
from ..study.study import Study
from .means import Means, Strata, ls_means
from .pairs import PARTITION, RESPONSE, MatedPairs, mated_pairs
from .rate_model import RateModel
from .settings import PairsSettings
from .terms import factors_of

CARRIES_OVER = "carries over"
ALL_PAIRS_LEVELS = 12


@dataclass(frozen=True, eq=False)
class SideBySide(Result):
    """Which effects carry over between several fits of one model.

    Attributes
    ----------
    table : pandas.DataFrame
        Each `term`, its p in each fit, and a `verdict`.

    Examples
    --------
    >>> fit = scorelens.model(scorelens.load_example(), fmr=0.01, bootstrap=0).fit
    >>> scorelens.side_by_side({"one": fit, "again": fit}).names
    ['one', 'again']
    """

    MAIN = "terms"

    strata: Strata | None  # a stratum for each model, with model-based intervals
    terms: pd.DataFrame
    names: list[str]  # of the models

    def _contents(self) -> dict[str, Any]:
        return {"rows": self.terms, "means": self.strata.table if self.strata else None}


@dataclass(frozen=True, eq=False)
class PartitionTable(Result):
    """Observed verification rates.

    Attributes
    ----------
    table : pandas.DataFrame
        A row for each algorithm, and a column for each partition.

    Examples
    --------
    >>> study = scorelens.load_example()
    >>> scorelens.partition_table(study, fmr=0.01, partition_by="matrix").partitions
    ['Good', 'Bad', 'Ugly']
    """

    MAIN = "rates"

    rates: pd.DataFrame
    partitions: list[str]


def of_study(study: Study, settings: PairsSettings) -> PartitionTable:
    return partition_table([mated_pairs(study, settings.changed(algorithm=name)) for name in study.algorithms])


def partition_table(pairs: Sequence[MatedPairs]) -> PartitionTable:
    rates = pd.DataFrame({mated.algorithm: mated.frame.groupby(PARTITION)[RESPONSE].mean() for mated in pairs}).T
    partitions = list(map(str, rates.columns))
    table = rates.set_axis([f"{name}_rate" for name in partitions], axis=1).rename_axis("algorithm").reset_index()
    return PartitionTable(table, partitions, notes=[note for mated in pairs for note in mated.notes])


def side_by_side(fits: Mapping[str, RateModel]) -> SideBySide:
    if len(fits) < 2:
        raise InputError("It takes at least two fits to set them side by side.")
    first, *others = fits.values()
    terms = [term for term in first.formula.terms if all(term in fit.formula.terms for fit in others)]
    if not terms:
        raise InputError("These models have no term in common.")
    factors = [
        name for name in factors_of(first) if name != PARTITION and all(name in factors_of(fit) for fit in others)
    ]
    notes = [note for fit in fits.values() for note in fit.origin_notes]
    strata = Strata(None, tuple(_means(fits, factor) for factor in factors), notes=notes) if factors else None
    return SideBySide(strata, pd.DataFrame(_compare(fits, term) for term in terms), list(fits), notes=notes)


def _means(fits: Mapping[str, RateModel], factor: str) -> Means:
    each = {name: ls_means(fit, factor, None, None) for name, fit in fits.items()}
    rows = pd.concat([means.rows.assign(by=name) for name, means in each.items()], ignore_index=True)
    return replace(next(iter(each.values())), by="model", rows=rows)


def _compare(fits: Mapping[str, RateModel], term: Term) -> dict[str, Any]:
    alpha = next(iter(fits.values())).alpha
    p = {name: fit.tests["p"].iloc[fit.formula.terms.index(term)] for name, fit in fits.items()}
    shown = sum(value < alpha for value in p.values())
    z = pd.concat([_contrasts(fit, term) for fit in fits.values()], axis=1).dropna()
    # Two chance results must meet for a false reversal, so each needs only the root of the adjusted level.
    clear = -ndtri(np.sqrt(alpha / max(len(z) * len(fits) * (len(fits) - 1), 1)) / 2)
    if z.empty:
        verdict = "no levels in common"
    elif shown > 1 and ((z.max(axis=1) > clear) & (z.min(axis=1) < -clear)).any():
        verdict = "acts differently"
    elif shown == len(fits):
        agree = (z.min(axis=1) > -ndtri(alpha / 2)) | (z.max(axis=1) < ndtri(alpha / 2))
        verdict = CARRIES_OVER if agree.any() else "shown in all, in other ways"
    else:
        verdict = "shown in some" if shown else "shown in none"
    return {"term": str(term), **{f"p: {name}": value for name, value in p.items()}, "verdict": verdict}


def _contrasts(fit: RateModel, term: Term) -> "pd.Series[float]":
    """The z of every comparison of two levels in the term, under names that no coding or order changes."""
    coded = fit.design.terms[fit.formula.terms.index(term)]
    matrix: Floats = np.ones((1, 1))
    rows: Floats
    labels = [""]
    for part in coded.parts:
        rows, names = np.eye(len(part.names)), part.names
        if isinstance(part, Indicators):
            levels = sorted((level.casefold(), code) for code, level in enumerate(part.levels))
            # Beyond this many, each level is compared with the next only.
            pairs = list(combinations(levels, 2) if len(levels) <= ALL_PAIRS_LEVELS else pairwise(levels))
            each = np.eye(len(levels))[:, part.first :]
            rows, names = (
                np.array([each[one] - each[other] for (_, one), (_, other) in pairs]),
                [repr((one, other)) for (one, _), (other, _) in pairs],
            )
        matrix, labels = np.kron(rows, matrix), [f"{label} {name}" for name in names for label in labels]
    rows, estimable = fit.design.standardise(matrix @ averaged_effects(fit.design, coded))
    rows = rows[estimable]
    z = pd.Series(
        rows @ fit.estimates / np.sqrt(np.vecdot(rows @ fit.covariance, rows)), list(compress(labels, estimable))
    )
    return z[~z.index.duplicated()]
