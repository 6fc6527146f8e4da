"""Synthetic searches whose predictors' true equal error rates are known."""

import numpy as np
from scipy.special import ndtr, ndtri
from scorelens.analysis.meta.curves import Curve, EerIntervals
from scorelens.analysis.meta.settings import MetaSettings


def coverage(
    subjects: int,
    each: int,
    failing: float,
    eer: float,
    shared: float,
    studies: int,
    predictors: int = 8,
    lowest: float | None = None,
) -> tuple[float, float]:
    """How often an EER's interval holds the truth, and how often any predictor is called lower than another.

    All have the same true `eer`, but for the first if it has a `lowest`.
    `shared` is the subjects' share of the variance, both of failing and of each predictor's value.
    """
    owners, covered, ranked = np.repeat(np.arange(subjects), each), [], []
    truth = np.array([lowest or eer, *[eer] * (predictors - 1)])
    for seed in range(studies):
        random = np.random.default_rng(seed)
        noise = np.sqrt(shared) * random.normal(size=(predictors + 2, subjects))[:, owners]
        noise += np.sqrt(1 - shared) * random.normal(size=noise.shape)
        correct = ndtr(noise[0]) > failing
        values = (noise[1] + noise[2:]) / np.sqrt(2) - 2 * ndtri(truth)[:, None] * correct
        curves = {str(number): Curve.of(row, correct) for number, row in enumerate(values)}
        intervals = EerIntervals.of(curves, [curves], owners, MetaSettings(bootstrap=200, seed=seed))
        covered += [lower <= truth[int(name)] <= upper for name, (lower, upper) in intervals.eers.items()]
        ranked.append((intervals.differences["outcome"] == "lower").any())
    return float(np.mean(covered)), float(np.mean(ranked))
