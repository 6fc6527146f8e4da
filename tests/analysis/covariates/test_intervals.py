from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from scipy.special import expit, logit
from scorelens.analysis.covariates.intervals import LogOdds

import scorelens
from tests.support import model_simulation


def test_model_based_intervals_are_joint(pairs):
    table = scorelens.fit_glmm("verified ~ race", pairs).means("race", bootstrap=0).table
    error = (table.pairs * table.observed * (1 - table.observed)) ** -0.5
    np.testing.assert_allclose(table.upper, expit(logit(table.observed) + stats.norm.isf(0.025 / 4) * error), atol=1e-6)


def test_rules_for_intervals(fit):
    values, draws = np.array([0.0, 1.0]), np.random.default_rng(0).normal([0, 1], 0.01, (2000, 2))
    many = LogOdds(fit, values, np.eye(len(fit.estimates))[:2], draws, None)
    np.testing.assert_allclose(many.bounds(), np.quantile(draws, [0.0125, 0.9875], axis=0))
    few_replicates = replace(many, replicates=draws[:400])
    np.testing.assert_allclose(
        few_replicates.bounds()[1], values + 2.241403 * draws[:400].std(axis=0, ddof=1), atol=1e-6
    )
    assert many.bounds(np.array([True, False]))[1] == pytest.approx(
        [2.241403 * fit.covariance[0, 0] ** 0.5, many.bounds()[1, 1]]
    )


@pytest.mark.slow
def test_a_small_coverage_study():
    """benchmarks/validation/interval_coverage.py has the full one.

    With 40 studies, these bounds are three standard errors from 95% and 5%.
    """
    shares = model_simulation.simulate(studies=20, replicates=60).groupby(["factor", "partition"]).mean()
    assert shares[["bars cover", "whiskers cover"]].min(axis=None) >= 0.85
    assert shares["marked"].max() <= 0.15
