"""Synthetic searches whose predictors' true equal error rates are known."""

import numpy as np
from scipy.special import ndtr, ndtri
from scorelens.analysis.meta.curves import Curve, EerIntervals
from scorelens.analysis.meta.settings import MetaSettings


def coverage(
    subjects: int, each: int, failing: float, eer: float, shared: float, studies: int, predictors: int = 8
) -> tuple[float, float]:
    """How often an EER's interval holds the truth, and how often any of these equal predictors is called lower.

    `shared` is the subjects' share of the variance, both of failing and of each predictor's value.
    """
    owners, covered, ranked = np.repeat(np.arange(subjects), each), [], []
    for seed in range(studies):
        random = np.random.default_rng(seed)
        noise = np.sqrt(shared) * random.normal(size=(predictors + 2, subjects))[:, owners]
        noise += np.sqrt(1 - shared) * random.normal(size=noise.shape)
        correct = ndtr(noise[0]) > failing
        values = (noise[1] + noise[2:]) / np.sqrt(2) - 2 * ndtri(eer) * correct
        curves = {str(number): Curve.of(row, correct) for number, row in enumerate(values)}
        intervals = EerIntervals.of(curves, [curves], owners, MetaSettings(bootstrap=200, seed=seed))
        covered += [lower <= eer <= upper for lower, upper in intervals.eers.values()]
        ranked.append((intervals.differences["outcome"] == "lower").any())
    return float(np.mean(covered)), float(np.mean(ranked))
