"""How much of the variation in verification each part of the model explains."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..glmm.algebra import gram
from ..glmm.fit import ModelFit
from ..result import Result
from .terms import Kind, coefficients_of, kind_of

# A pair verifies when its log-odds plus a logistic draw, which has this variance, are above zero.
LOGISTIC_VARIANCE = np.pi**2 / 3
RANDOM = "random effects"
UNEXPLAINED = "unexplained"


@dataclass(frozen=True, eq=False)
class Variation(Result):
    """How much of the variation each part of a model explains, on the log-odds scale.

    Attributes
    ----------
    table : pandas.DataFrame
        Each `source`, with its `variance` and its `share`.

    Examples
    --------
    >>> fit = scorelens.model(scorelens.load_example(), fmr=0.01, bootstrap=0).fit
    >>> round(float(fit.variation().table["share"].sum()), 6)
    1.0
    """

    rows: pd.DataFrame


def variation(fit: ModelFit) -> Variation:
    """On the log-odds scale. Each block of covariates gets what it adds to the blocks before it."""
    products = gram(fit.x, fit.data.trials / fit.data.trials.sum())
    with_fixed = products @ fit.estimates
    columns, explained = [0], with_fixed[0] ** 2
    rows = []
    for kind in Kind:
        added = [
            column
            for term in fit.formula.terms
            if kind_of(term, fit.data) is kind
            for column in coefficients_of(fit, term)
        ]
        if added:
            columns += added
            before, explained = (
                explained,
                with_fixed[columns] @ np.linalg.solve(products[columns][:, columns], with_fixed[columns]),
            )
            rows.append((kind.value, "covariates", max(explained - before, 0)))
    random = [
        (term.name, RANDOM, len(term.groupings) * sd**2) for term, sd in zip(fit.formula.random, fit.sds, strict=True)
    ]
    # A marginal model's logistic draw already holds the random effects.
    remainder = LOGISTIC_VARIANCE - fit.is_marginal * sum(variance for _, _, variance in random)
    table = pd.DataFrame(
        [*rows, *random, (UNEXPLAINED, UNEXPLAINED, max(remainder, 0))], columns=["source", "kind", "variance"]
    )
    notes = ["Under rmpl these shares are rough, since its variances are linearised."] if fit.is_marginal else []
    if fit.penalised:
        notes.append("Some cells have only successes or only failures, so the covariates' share depends on the prior.")
    return Variation(table.assign(share=table["variance"] / table["variance"].sum()), notes=(*fit.origin_notes, *notes))
