"""Whether a fit can be trusted, in checks that need no statistician."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import bdtrc, ndtri

from ..arrays import Floats, sum_by
from ..glmm.algebra import gram
from ..glmm.columns import is_nested
from ..glmm.fit import ModelFit
from ..glmm.separation import cell_numbers
from ..resampling import ALPHA
from ..result import Figure, Result
from ..wording import counted, listed
from .intervals import THIN_OUTCOMES, THIN_SUBJECTS
from .reference_grid import over_subjects
from .terms import RELEVANT_MOVE, coefficients_of

CALIBRATION_BINS, RESIDUAL_BINS, PAIRS_PER_BIN = 10, 40, 50
CONFOUNDED, JOINTLY_CONFOUNDED = 0.7, 0.9
FINE, LOOK = "fine", "look"

Check = tuple[str, bool, str]  # its name, whether it passed, and what it found


@dataclass(frozen=True, eq=False)
class Diagnostics(Result):
    """Checks of whether a fit can be trusted.

    Attributes
    ----------
    table : pandas.DataFrame
        Each `check`, its `verdict` ("fine" or "look") and its `finding`.
    calibration, residuals, thin_cells, confounded : pandas.DataFrame
        The numbers behind them.

    Examples
    --------
    >>> fit = scorelens.model(scorelens.load_example(), fmr=0.01, bootstrap=0).fit
    >>> fit.diagnostics().table["check"].tolist()
    ['Convergence', 'Calibration', 'Residuals', 'Thin cells', 'Confounding']
    """

    MAIN = "checks"
    KEYS = ("checks", "calibration", "residuals", "thin_cells", "confounded")

    checks: pd.DataFrame
    calibration: pd.DataFrame
    residuals: pd.DataFrame
    thin_cells: pd.DataFrame
    confounded: pd.DataFrame

    def figure(self, residuals: bool = False) -> Figure:
        """Draw the calibration plot or, with `residuals`, the binned residuals."""
        return self._draw(residuals=residuals)


def diagnose(fit: ModelFit) -> Diagnostics:
    predicted = _predicted(fit)
    calibration, residuals = _binned(fit, predicted, CALIBRATION_BINS), _binned(fit, predicted, RESIDUAL_BINS)
    thin, confounded = _thin_cells(fit), _confounded(fit)
    checks = [
        _convergence(fit),
        _calibration(calibration),
        _residuals(residuals),
        _thin(thin),
        _overlap(fit, confounded),
    ]
    if (per_df := fit.estimate.chi_square_per_df) is not None:
        advice = "Far above 1 would mean variation that the model misses; with 0/1 outcomes, below 1 proves little."
        checks.append(
            ("Dispersion", not per_df > 1.2, f"The generalised chi-square over its df is {per_df:.2f}. {advice}")
        )
    table = pd.DataFrame(
        [(name, FINE if passed else LOOK, finding) for name, passed, finding in checks],
        columns=["check", "verdict", "finding"],
    )
    return Diagnostics(table, calibration, residuals, thin, confounded, notes=fit.origin_notes)


def _predicted(fit: ModelFit) -> Floats:
    """For a new subject at these places.

    A subject's own estimated effect would flatter the fit and bend the residuals.
    """
    log_odds, variance, subjects = fit.x @ fit.estimates, 0.0, fit.data.subjects
    for index, grouping in enumerate(() if fit.is_marginal else fit.groupings):
        if subjects and is_nested(grouping.factor, subjects):
            variance += fit.sds[grouping.component] ** 2
        else:
            log_odds += fit.estimate.effects[fit.estimate.problem.layout.effects[:, index]]
    return over_subjects(log_odds, variance**0.5)


def _binned(fit: ModelFit, predicted: Floats, most: int) -> pd.DataFrame:
    """Bins of about equally many pairs, with the margin that chance allows when pairs of one subject go together."""
    data = fit.data
    levels = np.linspace(0, 1, int(np.clip(data.trials.sum() // PAIRS_PER_BIN, 1, most)) + 1)[1:-1]
    edges = np.quantile(predicted, levels, weights=data.trials, method="inverted_cdf")
    bins = np.unique(np.searchsorted(edges, predicted), return_inverse=True)[1]
    trials, residuals = sum_by(bins, data.trials), data.events - data.trials * predicted
    variances = sum_by(bins, data.trials * predicted * (1 - predicted))
    if data.subjects:
        centred = residuals - data.trials * (sum_by(bins, residuals) / trials)[bins]
        variances = np.maximum(variances, sparse.csr_array((centred, (bins, data.subjects.codes))).power(2).sum(axis=1))
    expected = sum_by(bins, data.trials * predicted) / trials
    observed, margin = sum_by(bins, data.events) / trials, -ndtri(ALPHA / 2) * np.sqrt(variances) / trials
    return pd.DataFrame(
        {
            "predicted": expected,
            "observed": observed,
            "residual": observed - expected,
            "margin": margin,
            "pairs": trials.astype(int),
        }
    )


def _thin_cells(fit: ModelFit) -> pd.DataFrame:
    rows, subjects = [], fit.data.subjects
    for cells in fit.cells:
        size, numbers = len(cells.trials), cell_numbers(fit.data.columns, cells.factors)
        people = (
            np.bincount(np.unique(subjects.codes * size + numbers) % size, minlength=size) if subjects else cells.trials
        )
        failures = cells.trials - cells.events
        thin = (people < THIN_SUBJECTS) | (np.minimum(cells.events, failures) < THIN_OUTCOMES)
        rows += [
            (cells.name(cell), int(people[cell]), int(cells.events[cell]), int(failures[cell]))
            for cell in np.flatnonzero(thin).tolist()
        ]
    return pd.DataFrame(rows, columns=["cell", "subjects", "verified", "failed"])


def _confounded(fit: ModelFit) -> pd.DataFrame:
    """Pairs of main effects by their largest canonical correlation, which for two numbers is the plain one."""
    products = gram(fit.x, fit.data.shares)
    mains = {
        str(term): own
        for term in fit.formula.terms
        if len(term.variables) == 1 and len(own := coefficients_of(fit, term))
    }
    whiteners = {name: np.linalg.inv(np.linalg.cholesky(products[own][:, own])) for name, own in mains.items()}
    rows = [
        (one, other, np.linalg.norm(whiteners[one] @ products[mains[one]][:, mains[other]] @ whiteners[other].T, 2))
        for one, other in combinations(mains, 2)
    ]
    rows = [row for row in rows if row[2] > CONFOUNDED]
    paired = {name for row in rows for name in row[:2]}
    for name in (name for name in mains if name not in paired and len(mains) > 2):
        rest = np.concatenate([own for other, own in mains.items() if other != name])
        shared = np.linalg.solve(np.linalg.cholesky(products[rest][:, rest]), products[rest][:, mains[name]])
        if (correlation := np.linalg.norm(shared @ whiteners[name].T, 2)) > JOINTLY_CONFOUNDED:
            rows.append((name, "the others together", correlation))
    table = pd.DataFrame(rows, columns=["term", "goes_with", "correlation"])
    return table.sort_values("correlation", ascending=False, ignore_index=True)


def _convergence(fit: ModelFit) -> Check:
    steps = counted(fit.estimate.steps, "step")
    if fit.converged:
        return "Convergence", True, f"The fit settled in {steps}."
    return "Convergence", False, f"The fit had not settled after {steps}. Try fewer terms."


def _calibration(bins: pd.DataFrame) -> Check:
    gaps = bins["residual"].abs()
    chance = bins["margin"] * ndtri(ALPHA / 2 / len(bins)) / ndtri(ALPHA / 2)
    passed = not ((gaps > chance) & (gaps > RELEVANT_MOVE)).any()
    verdict = (
        "which chance explains or is too small to matter"
        if passed
        else "more than chance explains: a term may be missing"
    )
    return (
        "Calibration",
        passed,
        f"Predicted and observed rates differ by at most {100 * gaps.max():.1f} points, {verdict}.",
    )


def _residuals(bins: pd.DataFrame) -> Check:
    outside = int((bins["residual"].abs() > bins["margin"]).sum())
    passed = outside == 0 or bdtrc(outside - 1, len(bins), ALPHA) > 0.01
    advice = "About one in twenty should." if passed else "That is too many: try an interaction or a curved effect."
    return (
        "Residuals",
        bool(passed),
        f"Of {counted(len(bins), 'group')} of pairs, {outside} fall outside the band that chance allows. {advice}",
    )


def _thin(cells: pd.DataFrame) -> Check:
    rule = f"{THIN_SUBJECTS} subjects, {THIN_OUTCOMES} successes and {THIN_OUTCOMES} failures"
    if cells.empty:
        return "Thin cells", True, f"Every combination of levels in the model has at least {rule}."
    return (
        "Thin cells",
        False,
        f"{counted(len(cells), 'cell')} of the model {'falls' if len(cells) == 1 else 'fall'} short of {rule}. "
        "Rates there are uncertain.",
    )


def _overlap(fit: ModelFit, confounded: pd.DataFrame) -> Check:
    together = [f"{one} with {other}" for one, other in zip(confounded["term"], confounded["goes_with"], strict=True)]
    together += [
        f"{term} with earlier terms"
        for term, span in zip(fit.formula.terms, fit.design.spans, strict=True)
        if len(term.variables) == 1 and not fit.design.kept[span].all()
    ]
    if not together:
        return "Confounding", True, "No covariates go together so closely that their effects blur."
    return (
        "Confounding",
        False,
        f"These go together closely, so the data can hardly tell their effects apart: {listed(together, 5)}.",
    )
