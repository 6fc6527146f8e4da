"""Type III tests: that a term's effects, averaged equally over the factors that it interacts with, are zero."""

from math import prod

import numpy as np
import pandas as pd
from scipy.linalg import null_space
from scipy.special import chdtrc, fdtrc

from ..arrays import Floats
from .design import CodedTerm, Design, Indicators
from .estimate import Estimate


def type_three_tests(design: Design, estimate: Estimate) -> pd.DataFrame:
    """A test of each term: Kenward-Roger's F after pseudo-likelihood, or else Wald's, with F = χ²/df."""
    rows = [(str(term.term), *joint_test(contrasts(design, term), estimate)) for term in design.terms]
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


def contrasts(design: Design, tested: CodedTerm) -> Floats:
    """The estimable part of the hypothesis."""
    rows = averaged_effects(design, tested)
    if len(design.null):
        rows /= np.linalg.norm(design.scaled(rows), axis=1, keepdims=True)
        # The extra column gives the tolerance a scale where every row is estimable.
        unknowable = np.pad(design.null @ design.scaled(rows).T, ((0, 1), (0, 1)))
        unknowable[-1, -1] = 1
        rows = null_space(unknowable, 1e-7)[:-1].T @ rows
    return design.standardise(rows)[0]
