"""Fitting a formula to a table, and the fitted model."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from scipy.special import chdtri, ndtri, stdtr

from ..arrays import Bools, Floats, Ints
from ..defaults import DEFAULT_CONFIDENCE
from ..errors import InputError
from ..lazy import cached_property
from ..parallel import one_blas_thread
from ..result import Result
from ..wording import counted, listed
from .columns import factor_in, is_nested
from .design import Design
from .estimate import ZERO_SD, Estimate
from .formula import Formula
from .hypotheses import type_three_tests
from .layout import NO_COMPONENT, Layout
from .methods import ESTIMATORS, choose_method
from .nesting import nested_in
from .observations import Grouping, Observations, observe
from .optimiser import Diverges
from .patterns import CROSSED
from .problem import Problem
from .separation import PRIOR_SD, Cells, count_cells, prior_precision

MAX_CROSSED_EFFECTS = 5_000
MAX_NESTED_ENTRIES = 50_000_000
# Beyond this SD nearly every level has only successes or only failures.
HUGE_SD = 6.0


@dataclass(frozen=True, eq=False)
class ModelFit(Result):
    """A binomial mixed model, fitted to any table."""

    # The rates of false matches are averages over people, and are compared by their ratios.
    of_false_matches: ClassVar[bool] = False

    method: str
    data: Observations
    design: Design
    groupings: tuple[Grouping, ...]  # in the order of the solver's effects
    estimate: Estimate
    cells: list[Cells]
    diverging_rows: Bools | None  # rows that the terms together predict perfectly, though no single cell does
    confidence: float = field(default=DEFAULT_CONFIDENCE, kw_only=True)

    @property
    def alpha(self) -> float:
        """How often an interval may miss, and the level of the tests."""
        return round(1 - self.confidence, 12)

    @property
    def z(self) -> float:
        """How many standard errors a normal interval reaches to each side."""
        return float(-ndtri(self.alpha / 2))

    @property
    def formula(self) -> Formula:
        return self.data.formula

    @property
    def x(self) -> Floats:
        """The standardised design."""
        return self.estimate.problem.x

    @property
    def estimates(self) -> Floats:
        """The coefficients of the standardised design."""
        return self.estimate.parameters[: self.x.shape[1]]

    @property
    def covariance(self) -> Floats:
        return self.estimate.covariance

    @property
    def converged(self) -> bool:
        return self.estimate.converged

    @property
    def penalised(self) -> bool:
        return bool(self.estimate.problem.prior_precision.any())

    @property
    def is_marginal(self) -> bool:
        """Whether the coefficients give rates that are already averaged over subjects."""
        return self.method == "rmpl"

    @cached_property
    def sds(self) -> Floats:
        sds = np.abs(self.estimate.parameters[self.x.shape[1] :])
        return np.where(sds < ZERO_SD, 0.0, sds)

    @property
    def spread(self) -> float:
        """The SD of all random effects together, over which a typical subject's rate is averaged."""
        sds = self.sds[[grouping.component for grouping in self.groupings]]
        return 0.0 if self.is_marginal else float(np.linalg.norm(sds))

    @property
    def variances(self) -> dict[str, float]:
        return {term.name: float(sd**2) for term, sd in zip(self.formula.random, self.sds, strict=True)}

    @property
    def log_likelihood(self) -> float:
        """After pseudo-likelihood it is the restricted one of the last linearisation, in the original coding."""
        recoding = np.log(self.design.scales[self.design.kept]).sum() if self.estimate.kenward_roger else 0
        return float(self.estimate.log_likelihood - recoding)

    def degrees_of_freedom(self, rows: Floats) -> Floats:
        """Of each row times the estimates. The likelihood methods have normal statistics."""
        adjustment = self.estimate.kenward_roger
        return adjustment.degrees_of_freedom(rows) if adjustment else np.full(len(rows), np.inf)

    def p_values(self, statistics: Floats, df: Floats) -> Floats:
        """Two-sided, of t or z statistics. A fit that did not converge gives none."""
        return np.where(self.converged, 2 * stdtr(df, -np.abs(statistics)), np.nan)

    @cached_property
    def table(self) -> pd.DataFrame:
        """The coefficients in R's treatment coding. An aliased one has no estimate."""
        to_original, kept = self.design.to_original, self.design.kept
        estimate, se, df = np.full((3, len(kept)), np.nan)
        estimate[kept], df[kept] = to_original @ self.estimates, self.degrees_of_freedom(to_original)
        se[kept] = np.sqrt(np.vecdot(to_original @ self.covariance, to_original))
        statistic = {"t": estimate / se, "df": df} if np.isfinite(df).any() else {"z": estimate / se}
        p = self.p_values(estimate / se, df)
        return pd.DataFrame({"term": self.design.names, "estimate": estimate, "se": se, **statistic, "p": p})

    @cached_property
    def tests(self) -> pd.DataFrame:
        """A type III test of each term. A fit that did not converge gives no p-value."""
        tests = type_three_tests(self.design, self.data, self.estimate)
        return tests if self.converged else tests.assign(p=np.nan)

    @property
    def random_table(self) -> pd.DataFrame:
        """The SDs and their intervals: Satterthwaite's, as in SAS, or Wald's where an SD is too uncertain."""
        levels = np.count_nonzero(self.estimate.problem.membership, axis=1)
        variances, errors = self.sds**2, self.estimate.variance_errors
        df = 2 * (variances / errors) ** 2
        wald = np.array([0 * errors, variances + self.z * errors])
        satterthwaite = variances * df / chdtri(np.maximum(df, 2), [[self.alpha / 2], [1 - self.alpha / 2]])
        lower, upper = np.sqrt(np.where(df < 2, wald, satterthwaite))
        columns = {"sd": self.sds, "sd_lower": lower, "sd_upper": upper, "variance": variances, "variance_se": errors}
        return pd.DataFrame({"random_effect": list(self.variances), "levels": levels, **columns})

    @property
    def separated_cells(self) -> list[str]:
        return [
            f"{cells.name(cell)} ({cells.events[cell]:,.0f} of {cells.trials[cell]:,.0f})"
            for cells in self.cells
            for cell in np.flatnonzero(cells.separated).tolist()
        ]

    def subjects_by_level(self, codes: Ints, levels: int, inside: Bools) -> Ints | None:
        """Count the subjects who have a pair at each level, among some rows."""
        if not self.data.subjects:
            return None
        return np.bincount(np.unique((self.data.subjects.codes * levels + codes)[inside]) % levels, minlength=levels)

    @property
    def subject_count(self) -> int | None:
        """How many subjects have a pair in it."""
        return len(self.data.subjects.levels) if self.data.subjects else None

    @property
    def size(self) -> str:
        """What it was fitted to, in words."""
        pairs = counted(int(self.data.trials.sum()), "pair")
        return f"{pairs} of {counted(self.subject_count, 'subject')}" if self.subject_count else pairs

    def __repr__(self) -> str:
        variances = ", ".join(f"{name} {variance:.4g}" for name, variance in self.variances.items())
        lines = [str(self.formula), f"Fitted to {self.size} by {self.method}", f"Variances: {variances or 'none'}"]
        return "\n".join([*lines, self.table.to_string(index=False), *self.notes])

    def _contents(self) -> dict[str, Any]:
        return {
            "method": self.method,
            "formula": str(self.formula),
            "log_likelihood": self.log_likelihood,
            "variances": self.variances,
            "coefficients": self.table,
            "tests": self.tests,
            "random_effects": self.random_table,
            "chi_square_per_df": self.estimate.chi_square_per_df,
            "pairs": int(self.data.trials.sum()),
            "subjects": self.subject_count,
            "left_out": self.data.left_out,
            "separated": self.separated_cells,
            "converged": self.converged,
            "steps": self.estimate.steps,
        }


def fit_model(
    formula: Formula, frame: pd.DataFrame, method: str = "auto", subject: str | None = None, also: Sequence[str] = ()
) -> ModelFit:
    return fit_observed(observe(formula, frame, subject, also), method)


def fit_observed(data: Observations, method: str) -> ModelFit:
    method = choose_method(method, data)
    with one_blas_thread():
        design, x = Design.learn(data.formula.terms, data.columns, data.row_counts)
        groupings = _largest_first(data)
        cells = count_cells(design, data)
        problem, diverging_rows = _problem(x, data, groupings), None
        penalised = replace(problem, prior_precision=prior_precision(problem.width))
        try:
            try:
                estimate = ESTIMATORS[method].fit(
                    penalised if any(term.separated.any() for term in cells) else problem, data.given
                )
            except Diverges as divergence:
                estimate, diverging_rows = ESTIMATORS[method].fit(penalised, data.given), divergence.rows
        except (Diverges, np.linalg.LinAlgError):
            raise InputError(
                f"The {method} fit broke down on these data. Try fewer terms, or another method."
            ) from None
    fit = ModelFit(method, data, design, groupings, estimate, cells, diverging_rows)
    return replace(fit, notes=(*data.notes, *_notes(fit)))


def _largest_first(data: Observations) -> tuple[Grouping, ...]:
    def rank(grouping: Grouping) -> tuple[int, bool]:
        return -len(grouping.factor.levels), grouping.name != data.subject_name

    return tuple(sorted(data.groupings, key=rank))


def _owners(data: Observations, groupings: tuple[Grouping, ...]) -> Ints | None:
    """For each effect the subject that it is nested in, or None unless the leading grouping is nested."""
    if not data.subjects or not is_nested(groupings[0].factor, data.subjects):
        return None
    owners = [np.full(len(grouping.factor.levels), CROSSED) for grouping in groupings]
    for own, grouping in zip(owners, groupings, strict=True):
        if is_nested(grouping.factor, data.subjects):
            own[grouping.factor.codes] = data.subjects.codes
    return np.concatenate(owners)


def _check_size(groupings: tuple[Grouping, ...], owners: Ints | None) -> None:
    """The effects besides the leading ones meet in dense blocks: the crossed ones in one, and each subject's in one."""
    leading = len(groupings[0].factor.levels)
    others = np.full(sum(len(each.factor.levels) for each in groupings), CROSSED) if owners is None else owners
    sizes = np.bincount(others[leading:] - CROSSED, minlength=1)
    if sizes[0] > MAX_CROSSED_EFFECTS:
        raise InputError(
            f"Beside '{groupings[0].name}', the random effects have {sizes[0]:,} levels that are not nested in the "
            f"subjects, and the limit is {MAX_CROSSED_EFFECTS:,}. Drop one of them."
        )
    if np.sum(sizes[1:].astype(float) ** 2) > MAX_NESTED_ENTRIES:
        raise InputError(
            f"Beside '{groupings[0].name}', a subject has up to {sizes[1:].max():,} random effects of its own. The "
            f"squares of these numbers may add up to {MAX_NESTED_ENTRIES:,}. Drop the effect of '{groupings[1].name}'."
        )


def _problem(x: Floats, data: Observations, groupings: tuple[Grouping, ...]) -> Problem:
    if groupings:
        factors = [grouping.factor for grouping in groupings]
        components = [grouping.component for grouping in groupings]
        _check_size(groupings, owners := _owners(data, groupings))
        sizes = [len(factor.levels) for factor in factors]
        layout = Layout.build([factor.codes for factor in factors], sizes, components, owners)
    else:
        layout = Layout.build([np.zeros(len(x), np.intp)], [1], [NO_COMPONENT])
    width = x.shape[1]
    return Problem(
        x, data.events, data.trials, layout, len(data.formula.random), np.zeros((width, width)), np.zeros(width)
    )


def _aliased(fit: ModelFit) -> Iterator[str]:
    """The coefficients that have no estimate, but for those that a factor loses to one that it is nested in."""
    design, columns = fit.design, fit.data.columns
    alone = [term.factors[0] for term in design.terms if term.is_categorical and len(term.parts) == 1]
    for term, span in zip(design.terms, design.spans, strict=True):
        lost = list(compress(design.names[span], ~design.kept[span]))
        outer = [name for name in alone if lost and str(term.term) in nested_in(name, fit.formula.terms, columns)]
        if len(lost) > sum(len(factor_in(columns, name).levels) - 1 for name in outer[:1]):
            yield from lost


def _notes(fit: ModelFit) -> list[str]:
    notes = []
    prior = f"A weak normal prior (SD {PRIOR_SD:g}) on the coefficients keeps the estimates finite."
    if fit.separated_cells:
        notes.append(f"These cells have only successes or only failures: {listed(fit.separated_cells)}. {prior}")
    elif fit.diverging_rows is not None:
        trials = int(fit.data.trials[fit.diverging_rows].sum())
        notes.append(f"Together the terms predict {counted(trials, 'outcome')} perfectly (separation). {prior}")
    if aliased := listed(_aliased(fit)):
        notes.append(
            f"Not estimable, because a cell is empty or other terms already say the same: {aliased}. "
            "Tests cover what is left."
        )
    notes += [
        f"The variance of {name} is estimated as zero: its levels differ no more than chance would make them."
        for name, variance in fit.variances.items()
        if variance == 0
    ]
    if (fit.sds > HUGE_SD).any():
        notes.append(
            "A random effect's SD is huge: nearly all of its levels have only successes or only failures. "
            "The rates of a typical subject then mean little; read those averaged over subjects."
        )
    if fit.estimate.kenward_roger:
        notes.append("The log-likelihood is a pseudo-likelihood, and cannot be compared between models.")
    if not fit.converged:
        notes.append(
            f"The fit did not converge in {fit.estimate.steps} steps, so its numbers are unreliable and nothing is "
            "tested. Try fewer terms."
        )
    return notes
