"""Joint intervals and comparisons within one block of LS-means, on the log-odds scale."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from ..arrays import Bools, Floats

ALPHA = 0.05
# A quantile needs this many replicates beyond it. With fewer, the replicates give only a standard error.
MIN_TAIL_REPLICATES = 10
# Resampling says too little about a thin level, with fewer subjects or fewer of the rarer outcome than this: where
# nothing failed, no resample has a failure either. The model then has a say as well.
FEW_SUBJECTS, FEW_OUTCOMES = 20, 5


@dataclass(frozen=True, eq=False)
class Inference:
    bounds: Floats  # lower and upper, for each level
    wide_bounds: Floats | None
    exceeds: Bools  # level × level


def infer(
    log_odds: Floats, covariance: Floats, thin: Bools, replicates: Floats | None, wide_replicates: Floats | None
) -> Inference:
    first, second = np.triu_indices(len(log_odds), 1)
    variances, differences = covariance.diagonal(), log_odds[first] - log_odds[second]
    bounds = _normal(log_odds, variances)
    signs = _signs(_normal(differences, variances[first] + variances[second] - 2 * covariance[first, second]))
    wide_bounds = None
    if replicates is not None:
        resampled = _resampled(log_odds, replicates)
        bounds = np.where(thin, _wider(bounds, resampled), resampled)
        if wide_replicates is not None:
            replicates = wide_replicates
            wide_bounds = _wider(bounds, _resampled(log_odds, replicates))
        resampled_signs = _signs(_resampled(differences, replicates[:, first] - replicates[:, second]))
        signs = resampled_signs * ((resampled_signs == signs) | ~(thin[first] | thin[second]))
    exceeds = np.zeros(covariance.shape, bool)
    exceeds[first, second], exceeds[second, first] = signs > 0, signs < 0
    return Inference(bounds, wide_bounds, exceeds)


def _tail(intervals: int) -> float:
    """Bonferroni's share of each interval's each side."""
    return ALPHA / (2 * max(intervals, 1))


def _normal(estimates: Floats, variances: Floats) -> Floats:
    margin = -ndtri(_tail(len(estimates))) * np.sqrt(np.maximum(variances, 0))
    return np.array([estimates - margin, estimates + margin])


def _resampled(estimates: Floats, replicates: Floats) -> Floats:
    tail = _tail(len(estimates))
    if tail * len(replicates) < MIN_TAIL_REPLICATES:
        return _normal(estimates, replicates.var(axis=0, ddof=1))
    return np.quantile(replicates, [tail, 1 - tail], axis=0)


def _wider(one: Floats, other: Floats) -> Floats:
    return np.array([np.minimum(one[0], other[0]), np.maximum(one[1], other[1])])


def _signs(bounds: Floats) -> Floats:
    """1 where an interval lies above zero, -1 below, and 0 across it or where only rounding error sets it apart."""
    return np.select([bounds[0] > 1e-9, bounds[1] < -1e-9], [1.0, -1.0])
