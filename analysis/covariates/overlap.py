"""How closely the candidates for a model go together, and how well each alone follows the outcome."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import chdtrc

from ..arrays import Floats
from ..glmm.columns import Factor, combine, is_nested, is_number
from ..glmm.formula import Term
from ..lazy import cached_property
from .pairs import RESPONSE, SUBJECT

# Enough to tell how covariates go together, and it keeps a proposal quick for any number of pairs and columns.
MOST_PAIRS = 20_000
WELL_FILLED = 50


class Sample:
    """The pairs on which candidates are judged: all of them, or a fixed random share."""

    def __init__(self, pairs: pd.DataFrame) -> None:
        self.pairs = pairs.sample(MOST_PAIRS, random_state=0) if len(pairs) > MOST_PAIRS else pairs
        outcomes = self.pairs[RESPONSE].to_numpy(dtype=float, na_value=np.nan)
        self.residuals = np.nan_to_num(outcomes - np.nanmean(outcomes))
        self.variance = float(np.mean(self.residuals**2)) or 1.0
        subjects = self.factor(SUBJECT).codes
        self.by_subject = sparse.csr_array((self.residuals, (subjects, np.arange(len(subjects)))))

    def factor(self, name: str) -> Factor:
        """With a missing value as one more level."""
        factor = Factor.of(self.pairs[name])
        return Factor(factor.codes + 1, ("", *factor.levels)).without_unused_levels()

    def basis(self, terms: list[Term]) -> Floats:
        """Orthonormal columns that span the terms' centred ones. A missing value counts as the mean."""
        blocks = []
        for term in terms:
            for name in term.columns:
                column = self.pairs[name]
                if is_number(column):
                    values = column.to_numpy(dtype=float, na_value=np.nan)
                    blocks.append(np.where(np.isfinite(values), values, np.nan)[:, None])
                else:
                    factor = Factor.of(column)
                    blocks.append(np.vstack([np.eye(len(factor.levels)), [np.nan] * len(factor.levels)])[factor.codes])
        x = np.ma.masked_invalid(np.hstack(blocks))
        x = ((x - x.mean(axis=0)) / x.std(axis=0)).filled(0)
        sizes, directions = np.linalg.eigh(x.T @ x)
        kept = sizes > 1e-9 * max(sizes[-1], 1)
        return np.asarray(x @ (directions[:, kept] / np.sqrt(sizes[kept])))


@dataclass(frozen=True, eq=False)
class Candidate:
    """One covariate of the study, with the terms by which it would enter a model."""

    name: str
    terms: list[Term]
    sources: list[str]  # the columns that say what it is, such as its two sides
    sample: Sample

    @cached_property
    def basis(self) -> Floats:
        return self.sample.basis(self.terms)

    @cached_property
    def source_basis(self) -> Floats:
        is_same = self.sources == [name for term in self.terms for name in term.columns]
        return self.basis if is_same else self.sample.basis([Term.of(name) for name in self.sources])

    @property
    def df(self) -> int:
        return int(self.basis.shape[1])

    @cached_property
    def chi_square(self) -> float:
        """Pearson's, against the outcome."""
        return float(np.sum((self.sample.residuals @ self.basis) ** 2) / self.sample.variance)

    @property
    def merit(self) -> float:
        """Its fit less the BIC's price for its degrees of freedom."""
        return self.chi_square - self.df * float(np.log(len(self.basis)))

    @cached_property
    def p(self) -> float:
        """Of a score test that it has no effect, with a subject and not a pair as the unit."""
        scores = self.sample.by_subject @ self.basis
        total = scores.sum(axis=0)
        return float(chdtrc(self.df, total @ np.linalg.pinv(scores.T @ scores) @ total)) if self.df else 1.0

    def association(self, other: "Candidate") -> float:
        """Cramér's V for two categories, the correlation ratio for one and a number, and else the correlation."""
        cosines = self.source_basis.T @ other.source_basis
        return float(np.sqrt(np.sum(cosines**2) / max(min(cosines.shape), 1)))

    def evens_out(self, number: "Candidate") -> bool:
        """Whether, at some well-filled level of its own, the number's two sides differ under half as much as usual."""
        pairs = self.sample.pairs
        gaps = (pairs[number.sources[0]] - pairs[number.sources[-1]]).abs()
        for name in (name for term in self.terms for name in term.columns if not is_number(pairs[name])):
            levels = gaps.groupby(self.sample.factor(name).codes).agg(["mean", "count"])
            if (levels.loc[levels["count"] >= WELL_FILLED, "mean"] < gaps.mean() / 2).any():
                return True
        return False

    def subdivides(self, other: "Candidate") -> bool:
        """Whether both are categories, and each of its levels lies within one of the other's."""
        if any(is_number(self.sample.pairs[name]) for name in (*self.sources, *other.sources)):
            return False
        inner, outer = (combine(list(map(self.sample.factor, each.sources))) for each in (self, other))
        return len(inner.levels) > len(outer.levels) and is_nested(inner, outer)
