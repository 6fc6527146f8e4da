import json

import numpy as np
import pytest
from scipy import stats
from scorelens.analysis.demo.definition import Definition

import scorelens


def test_the_fit_recovers_the_planted_effects(fit, pairs):
    definition, x = Definition.read(), fit.x
    planted = definition.planted_log_odds(pairs)
    truth = np.linalg.lstsq(x, planted)[0]
    np.testing.assert_allclose(x @ truth, planted, atol=1e-8)  # the model can express them
    errors = (fit.estimates - truth)[3:]  # past the partitions' intercepts
    covariance = fit.covariance[3:, 3:]
    assert stats.chi2.sf(errors @ np.linalg.solve(covariance, errors), len(errors)) > 0.01
    assert np.abs(errors / np.sqrt(covariance.diagonal())).max() < 3.5
    assert fit.sds[0] == pytest.approx(definition.random_sd["subject"], abs=0.15)
    assert fit.sds[1] == pytest.approx(definition.random_sd["location"], abs=0.3)


def test_every_result_has_a_figure_and_plain_data(fit):
    for result in (
        fit.curve("probe_focus"),
        fit.what_if({}),
        fit.random_effects(),
        fit.variation(),
        fit.diagnostics(),
        fit.universality(),
    ):
        assert "synthetic" in result.figure().layout.title.text
        assert json.dumps(result.to_dict(), allow_nan=False)


@pytest.mark.parametrize("index", [0, 1])
def test_models_match_glmmtmb(real, expected, index):
    wanted = expected["models"][index]
    pairs = scorelens.mated_pairs(real(wanted["scores"]), wanted["fmr"])
    fit = scorelens.fit_glmm(wanted["formula"], pairs, wanted["method"])
    assert dict(zip(fit.table.term, fit.table.estimate, strict=True)) == pytest.approx(wanted["coefficients"], abs=2e-4)
    assert fit.variances["subject"] ** 0.5 == pytest.approx(wanted["subject_sd"], abs=1e-6)
    if "log_likelihood" in wanted:
        assert fit.log_likelihood == pytest.approx(wanted["log_likelihood"], abs=1e-6)
    for factor, rates in wanted["means"].items():
        means = fit.means(factor, bootstrap=0).table
        assert dict(zip(means.level, means.rate, strict=True)) == pytest.approx(rates, abs=1e-6)
