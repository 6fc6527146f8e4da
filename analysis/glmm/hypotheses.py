"""Type III tests: that a term's effects, averaged equally over the factors that it interacts with, are zero."""

from math import prod

import numpy as np
import pandas as pd
from scipy.linalg import null_space
from scipy.special import chdtrc, fdtrc

from ..arrays import Floats
from .columns import factor_in
from .design import CodedTerm, Design, Indicators
from .estimate import Estimate
from .nesting import combinations_in, nested_in
from .observations import Observations


def type_three_tests(design: Design, data: Observations, estimate: Estimate) -> pd.DataFrame:
    """A test of each term: Kenward-Roger's F after pseudo-likelihood, or else Wald's, with F = χ²/df."""
    rows = [(str(term.term), *joint_test(contrasts(design, data, term), estimate)) for term in design.terms]
    return pd.DataFrame(rows, columns=["term", "f", "num_df", "den_df", "p"])


def joint_test(rows: Floats, estimate: Estimate) -> tuple[float, int, float, float]:
    if not len(rows):
        return np.nan, 0, np.nan, np.nan
    # The test does not depend on the basis, and an orthonormal one is well conditioned.
    rows = np.linalg.qr(rows.T)[0].T
    values = rows @ estimate.parameters[: rows.shape[1]]
    wald = float(values @ np.linalg.solve(rows @ estimate.covariance @ rows.T, values))
    if estimate.kenward_roger is None:
        return wald / len(rows), len(rows), np.nan, float(chdtrc(len(rows), wald))
    scale, df = estimate.kenward_roger.scale_and_df(rows)
    f = scale * wald / len(rows)
    return f, len(rows), df, float(fdtrc(len(rows), df, f))


def averaged_effects(design: Design, tested: CodedTerm) -> Floats:
    """The rows, in the original coding, that give a term's effects averaged over the factors it interacts with.

    As in SAS, a factor that interacts with a number is taken where that is 0.
    """
    rows = np.zeros((tested.width, len(design.kept)))
    for term, span in zip(design.terms, design.spans, strict=True):
        extra = [part for part in term.parts if part not in tested.parts]
        averaged = [len(part.levels) for part in extra if isinstance(part, Indicators)]
        if len(term.parts) == len(tested.parts) + len(averaged) and len(averaged) == len(extra):
            places = dict(zip(term.parts, np.unravel_index(np.arange(term.width), term.shape, order="F"), strict=True))
            tested_rows = np.ravel_multi_index([places[part] for part in tested.parts], tested.shape, order="F")
            rows[tested_rows, np.arange(span.start, span.stop)] = 1 / prod(averaged)
    return rows


def _effects_within(design: Design, data: Observations, outer: str, nested: list[str]) -> Floats:
    """The same for a factor with others nested in it, which are averaged over the levels that each of its own has."""
    factor, means = factor_in(data.columns, outer), []
    for code in range(len(factor.levels)):
        inside = combinations_in(factor.codes == code, [outer, *nested], data.columns, None)
        means.append(sum(weight * design.balanced_row({**data.columns, **at}, data.shares) for weight, at in inside))
    return np.asarray(np.array(means[1:]) - means[0])


def contrasts(design: Design, data: Observations, tested: CodedTerm) -> Floats:
    """The estimable part of the hypothesis."""
    rows = averaged_effects(design, tested)
    if tested.is_categorical and len(tested.factors) == 1:
        outer = tested.factors[0]
        if nested := nested_in(outer, data.formula.terms, data.columns):
            rows = _effects_within(design, data, outer, nested)
    if len(design.null):
        rows /= np.linalg.norm(design.scaled(rows), axis=1, keepdims=True)
        # The extra column gives the tolerance a scale where every row is estimable.
        unknowable = np.pad(design.null @ design.scaled(rows).T, ((0, 1), (0, 1)))
        unknowable[-1, -1] = 1
        rows = null_space(unknowable, 1e-7)[:-1].T @ rows
    return design.standardise(rows)[0]
