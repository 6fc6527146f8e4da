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


def test_a_what_if_gives_the_pairs_that_match_it(fit, pairs):
    rates = fit.what_if({"glasses_pair": "No/Yes", "race": "White"})
    alike = pairs[(pairs.glasses_pair == "No/Yes") & (pairs.race == "White")]
    observed = alike.groupby("partition").verified.agg(["size", "mean"])
    assert rates.table.pairs.tolist() == observed["size"].tolist()
    assert rates.table.observed.tolist() == pytest.approx(observed["mean"].tolist())
    assert (rates.to_dict()["pairs"], rates.to_dict()["observed"]) == (len(alike), pytest.approx(alike.verified.mean()))


def test_a_what_if_that_no_pair_has_is_refused_or_marked(pairs):
    rows = pairs[(pairs.gender == "Male") | (pairs.probe_lighting != "Side")]
    fit = scorelens.fit_glmm("verified ~ gender + probe_lighting + gallery_lighting + same_lighting", rows)
    with pytest.raises(InputError, match="No pair can have same_lighting = True"):
        fit.what_if({"probe_lighting": "Side", "gallery_lighting": "Front", "same_lighting": True})
    both, implied = (
        {"probe_lighting": "Side", **more} for more in ({"gallery_lighting": "Side"}, {"same_lighting": True})
    )
    assert fit.what_if(implied).table.rate[0] == pytest.approx(fit.what_if(both).table.rate[0])
    unseen = fit.what_if({"gender": "Female", "probe_lighting": "Side"})
    assert (unseen.table.extrapolated[0], unseen.pairs) == (True, 0)
    assert "extrapolated" in unseen.findings[0]
    assert "Side in Female" in " ".join(fit.means("probe_lighting", by="gender", bootstrap=0).notes)
    assert "Side with some levels of gender" in " ".join(fit.means("probe_lighting", bootstrap=0).notes)
