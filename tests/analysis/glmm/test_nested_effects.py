"""Effects of each picture, which are eliminated subject by subject, against the same fit with one dense block."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from scorelens.analysis.glmm import fit as fitting
from scorelens.analysis.glmm import laplace
from scorelens.analysis.glmm.bootstrap import Refitter
from scorelens.analysis.glmm.patterns import Dense, Fronts
from scorelens.analysis.resampling import draw_subjects

import scorelens
from tests.analysis.glmm.test_bootstrap import written_out

PICTURES = "y ~ x + light + (1|subject) + (1|subject:probe) + (1|subject:gallery)"
WITH_PLACES = f"{PICTURES} + (1|place) + (1|camera)"


def pictures(subjects=50, seed=0):
    """Each subject has 1 to 5 probes and 1 to 4 gallery pictures. A probe has a place, and a pair a camera."""
    random = np.random.default_rng(seed)
    sizes = zip(range(subjects), random.integers(1, 6, subjects), random.integers(1, 5, subjects), strict=True)
    rows = [
        (subject, probe, other)
        for subject, probes, others in sizes
        for probe in range(probes)
        for other in range(others)
    ]
    data = pd.DataFrame(rows * 3, columns=["subject", "probe", "gallery"])
    data["place"], data["camera"] = (data.subject + 2 * data.probe) % 7, random.integers(6, size=len(data))
    data["x"], data["light"] = random.normal(size=len(data)), random.choice(["dim", "bright"], len(data))
    log_odds = 0.5 + 0.7 * data.x
    for columns in (["subject"], ["subject", "probe"], ["subject", "gallery"], ["place"], ["camera"]):
        codes = data.groupby(columns).ngroup()
        log_odds += random.normal(0, 0.8, codes.max() + 1)[codes]
    return data.assign(y=random.random(len(data)) < expit(log_odds))


@pytest.mark.parametrize("formula", [PICTURES, WITH_PLACES])
@pytest.mark.parametrize("method", ["laplace", "rspl"])
def test_the_fit_is_that_with_one_dense_block(formula, method, monkeypatch):
    nested = scorelens.fit_glmm(formula, pictures(), method)
    monkeypatch.setattr(fitting, "_owners", lambda *_: None)
    dense = scorelens.fit_glmm(formula, pictures(), method)
    assert [type(fit.estimate.problem.layout.pattern) for fit in (nested, dense)] == [Fronts, Dense]
    assert nested.log_likelihood == pytest.approx(dense.log_likelihood, abs=1e-8)
    for table in (lambda fit: fit.table, lambda fit: fit.random_table, lambda fit: fit.random_effects().levels):
        pd.testing.assert_frame_equal(table(nested), table(dense), rtol=1e-6, atol=1e-7)


@pytest.mark.parametrize("method", ["laplace", "rspl"])
def test_a_weighted_replicate_is_a_refit_of_the_resample_written_out(method):
    data, draws = pictures(), draw_subjects(50, 0, 0)
    fit, refit = (scorelens.fit_glmm(WITH_PLACES, rows, method) for rows in (data, written_out(data, draws)))
    parameters, _ = Refitter.of(fit).refit(draws)
    np.testing.assert_allclose(fit.design.to_original @ parameters[:3], refit.table.estimate, rtol=0, atol=5e-6)
    np.testing.assert_allclose(np.abs(parameters[3:]), refit.sds, rtol=0, atol=1e-5)


def test_standard_errors_by_differences_are_the_exact_ones(monkeypatch):
    exact = scorelens.fit_glmm(WITH_PLACES, pictures())
    monkeypatch.setattr(laplace, "MOST_HESSIAN_VALUES", 0)
    assert scorelens.fit_glmm(WITH_PLACES, pictures()).table.se.tolist() == pytest.approx(
        exact.table.se.tolist(), rel=1e-4
    )


def test_nested_levels_have_no_limit_and_crossed_ones_do(monkeypatch):
    monkeypatch.setattr(fitting, "MAX_CROSSED_EFFECTS", 12)
    assert scorelens.fit_glmm(PICTURES, pictures()).converged
    with pytest.raises(scorelens.InputError, match="13 levels that are not nested in the subjects"):
        scorelens.fit_glmm(WITH_PLACES, pictures())
