import numpy as np
import pytest
from scipy.special import expit, logit

import scorelens
from scorelens import InputError


def test_what_if_and_curves_are_the_models_own_predictions(simulated):
    data = simulated(lambda d: d.a + 0.5 * d.x, subjects=60)
    fit = scorelens.fit_glmm("verified ~ a*x + b + (1|subject)", data)
    intercept, a, x, b, a_x = fit.table.estimate
    assert fit.what_if({"a": True, "x": 2, "b": False}).table.rate[0] == pytest.approx(
        expit(intercept + a + 2 * (x + a_x))
    )
    curve = fit.curve("x", bootstrap=50).table
    np.testing.assert_allclose(
        logit(curve.rate), intercept + b * data.b.mean() + a * data.a.mean() + (x + a_x * data.a.mean()) * curve.value
    )
    assert ((curve.lower < curve.rate) & (curve.rate < curve.upper)).all()
    assert "extrapolation" in fit.what_if({"x": 9}).notes[0]
    for values, message in (
        ({"a": "maybe"}, "no level of a"),
        ({"x": "high"}, "takes a number"),
        ({"c": True}, "no covariate"),
    ):
        with pytest.raises(InputError, match=message):
            fit.what_if(values)


def test_the_lower_value_of_a_pair_never_passes_the_higher(simulated):
    data = simulated(lambda d: d.x).assign(f_min=lambda d: d.x, f_max=lambda d: d.x + d.a)
    fit = scorelens.fit_glmm("verified ~ f_min + f_max", data)
    assert fit.what_if({"f_min": 9}).table.rate[0] == pytest.approx(fit.what_if({"f_min": 9, "f_max": 9}).table.rate[0])
    with pytest.raises(InputError, match="cannot be above"):
        fit.what_if({"f_min": 1, "f_max": 0})
