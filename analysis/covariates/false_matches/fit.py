"""A fitted model of false matches, and all that can be asked of it."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from ...arrays import Bools, Floats, Ints
from ...errors import check_type
from ...glmm.columns import combine, factor_in
from ...glmm.fit import fit_observed
from ...glmm.formula import Formula
from ...glmm.hypotheses import type_three_tests
from ...glmm.nesting import nested_in
from ...lazy import cached_property
from ...parallel import one_blas_thread
from ...study.pair_counts import count_by
from ...wording import counted
from ..fitting import OPTIMISTIC
from ..rate_model import RateModel
from ..reference_grid import ReferenceGrid
from ..terms import coefficients_of
from .cells import indicators
from .covariance import BySubject
from .fitting import SAMPLED, pooled_rows
from .frequent import FrequentMatches, frequent_matches
from .group_map import GroupMap, group_map
from .pairs import NonMatedPairs

# The covariance of a rarer level rests on how all subjects vary, and so is better known than its own few would make it.
LEAST_DF = 9
ROUNDING = 0.25  # of a count of pairs


@dataclass(frozen=True, eq=False)
class FalseMatchFit(RateModel):
    """A logistic regression of false matches on the covariates of both sides. Its methods give adjusted FMRs and maps.

    Its tests and intervals allow for both subjects of a pair, and need no resamples: `bootstrap` changes nothing.

    Attributes
    ----------
    formula : Formula
    table : pandas.DataFrame
        The coefficients, in R's treatment coding.
    tests : pandas.DataFrame
        A type III test of each term.
    verdicts : pandas.DataFrame
        The same, with whether each term matters, is negligible, or cannot be told.
    pairs : NonMatedPairs
        With the threshold, and a table of the false matches.

    Examples
    --------
    >>> fit = scorelens.false_match_model(scorelens.load_example(), "matched ~ same_gender", fmr=0.01)
    >>> fit.means("same_gender").table["level"].tolist()
    ['False', 'True']
    """

    of_false_matches = True

    pairs: NonMatedPairs
    by_subject: BySubject
    match_rows: Ints  # each false match's row, or -1 where it lacks a value
    seed: int

    @classmethod
    def of(cls, formula: Formula, pairs: NonMatedPairs, seed: int = 0) -> "FalseMatchFit":
        """Fit a formula to an algorithm's non-mated pairs."""
        rows, subjects = pooled_rows(pairs, formula, seed), pairs.samples.subjects
        plain = fit_observed(rows.data, "laplace")
        owners = subjects[np.concatenate([pairs.matches.probes, pairs.matches.gallery])]
        shape = (len(pairs.samples.study.subjects), len(rows.data.trials))
        by_subject = BySubject(plain.estimate, rows.subjects, count_by(owners, np.tile(rows.of_matches, 2), *shape))
        with one_blas_thread():
            estimate = replace(plain.estimate, covariance=by_subject.covariance())
        notes = [*pairs.notes, *plain.notes]
        if formula.is_selected:
            notes.append(OPTIMISTIC)
        parts = {part.name: getattr(plain, part.name) for part in fields(plain)}
        parts |= {"method": "logistic regression", "estimate": estimate, "notes": notes}
        return cls(**parts, pairs=pairs, by_subject=by_subject, match_rows=rows.of_matches, seed=seed)

    def group_map(self, covariate: str) -> GroupMap:
        """Give the adjusted FMR from each group of probes to each group of the gallery.

        Parameters
        ----------
        covariate : str
            A category of the study, by its own name. The model is fitted again with a rate for each two of its levels.

        Examples
        --------
        >>> fit = scorelens.false_match_model(scorelens.load_example(), "matched ~ same_gender", fmr=0.01)
        >>> fit.group_map("gender").table["probe_group"].tolist()
        ['female', 'male', 'female', 'male']
        """
        check_type("covariate", covariate, str, "a name")
        return group_map(self, covariate)

    def frequent_matches(self) -> FrequentMatches:
        """List the subjects, and the pairs of subjects, with far more false matches than their covariates explain.

        Examples
        --------
        >>> fit = scorelens.false_match_model(scorelens.load_example(), "matched ~ same_gender", fmr=0.01)
        >>> list(fit.frequent_matches().subjects)
        ['subject', 'false_matches', 'expected', 'ratio', 'share']
        """
        return frequent_matches(self)

    def refitted(self, formula: Formula) -> "FalseMatchFit":
        """Fit another formula to the same pairs, with the same confidence level."""
        return (
            self if formula == self.formula else self.of(formula, self.pairs, self.seed).at_confidence(self.confidence)
        )

    @cached_property
    def tests(self) -> pd.DataFrame:
        """A type III F test of each term, on the subjects of its rarest level."""
        tests = type_three_tests(self.design, self.data, self.estimate)
        for index, term in enumerate(self.design.terms):
            is_factor = term.is_categorical and len(term.factors) == 1
            if is_factor and nested_in(term.factors[0], self.formula.terms, self.data.columns):
                tests.loc[index, ["f", "num_df"]] = self._test_of_rates(term.factors[0])
        p = fdtrc(tests["num_df"].to_numpy(float), self._term_df, tests["f"].to_numpy(float))
        return tests.assign(den_df=self._term_df, p=p if self.converged else np.nan)

    def _test_of_rates(self, factor: str) -> tuple[float, int]:
        """That a factor's adjusted FMRs are equal: F and its df. It is for a factor with others nested in it.

        Their mean log-odds, which a type III test takes, would be mostly the prior's if one of them has no false match.
        """
        column = factor_in(self.data.columns, factor)
        rates = ReferenceGrid(self).at([{factor: column.all_at(code)} for code in range(len(column.levels))])
        others = np.arange(1, len(rates.rows))
        if not len(others):
            return np.nan, 0
        gaps = rates.estimates(None).differences(others, np.zeros_like(others))
        wald = gaps.values @ np.linalg.pinv(gaps.slopes @ self.covariance @ gaps.slopes.T) @ gaps.values
        return float(wald / len(others)), len(others)

    def degrees_of_freedom(self, rows: Floats) -> Floats:
        """Of each row times the estimates: Satterthwaite's, from the share that each term has in its variance."""
        places = [np.zeros(1, np.intp), *(coefficients_of(self, term) for term in self.formula.terms)]
        parts = np.array([np.vecdot(rows[:, own] @ self.covariance[own][:, own], rows[:, own]) for own in places])
        shares = parts / np.maximum(parts.sum(axis=0), np.finfo(float).tiny)
        most = self._overall_df
        return np.asarray(1 / np.maximum(shares.T**2 @ (1 / np.append(most, self._term_df)), 1 / most))

    def subjects_by_level(self, codes: Ints, levels: int, inside: Bools) -> Ints:
        """Count the subjects who have a pair at each level, among some rows."""
        pairs = self.by_subject.pairs.totals(indicators(np.where(inside, codes, -1), levels))
        return np.asarray((pairs > ROUNDING).sum(axis=0))

    @cached_property
    def subject_count(self) -> int:
        """How many subjects have a pair in it."""
        return int(np.count_nonzero(self.by_subject.pairs.totals(np.ones(len(self.data.trials))) > ROUNDING))

    @property
    def size(self) -> str:
        """What it was fitted to, in words."""
        pairs = counted(int(self.data.trials.sum()), "non-mated pair")
        return f"{'about ' if SAMPLED in self.data.notes else ''}{pairs} of {counted(self.subject_count, 'subject')}"

    @cached_property
    def _overall_df(self) -> float:
        return self._df_among(())

    @cached_property
    def _term_df(self) -> Floats:
        return np.array(
            [self._df_among(term.factors) if term.factors else self._overall_df for term in self.design.terms]
        )

    def _df_among(self, factors: Sequence[str]) -> float:
        """The subjects of the rarest combination of these factors' levels, less one.

        A subject weighs as the square of its pairs, or of its false matches if that leaves fewer. So a few who are in
        nearly all of them count as those few.
        """
        codes: Ints = np.zeros(len(self.data.trials), np.intp)
        if factors:
            codes = combine([factor_in(self.data.columns, name) for name in factors]).codes
        levels = indicators(codes, int(codes.max()) + 1)
        counts = np.hstack(
            [self.by_subject.pairs.totals(levels).toarray(), (self.by_subject.matches @ levels).toarray()]
        )
        counts = counts[:, counts.any(axis=0)]
        effective = np.sum(counts**2, axis=0) ** 2 / np.sum(counts**4, axis=0)
        return float(min(max(effective.min() - 1, LEAST_DF), self.subject_count - 1))

    def _contents(self) -> dict[str, Any]:
        contents = super()._contents() | {"false_matches": int(self.data.events.sum())}
        return {
            key: contents[key] for key in contents if key not in ("variances", "random_effects", "chi_square_per_df")
        }
