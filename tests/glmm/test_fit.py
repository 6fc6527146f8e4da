import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats
from scipy.special import expit
from scorelens.analysis.glmm.laplace import EXACT_MODES, LaplacePoint
from statsmodels.tools.numdiff import approx_hess

import scorelens
from scorelens import InputError

CROSSED = "y ~ light + gender + x + (1|subject) + (1|gallery_place + probe_place) + (1|session)"


def test_the_loss_is_laplaces_with_dense_matrices(simulate):
    data = simulate(subjects=25)
    fit = scorelens.fit_glmm(CROSSED, data, "laplace")
    x = np.column_stack(
        [np.ones(len(data)), pd.get_dummies(data[["light", "gender"]], drop_first=True), data.x]
    ).astype(float)
    sds = fit.sds[[0, 1, 1, 2]]
    z = np.hstack(
        [
            sd * pd.get_dummies(data[name])
            for sd, name in zip(sds, ["subject", "gallery_place", "probe_place", "session"], strict=True)
        ]
    )

    def rates(u):
        return expit(x @ fit.table.estimate.to_numpy() + z @ u)

    modes = optimize.root(lambda u: z.T @ (data.y - rates(u)) - u, np.zeros(z.shape[1]), tol=1e-12).x
    precision = z.T * (rates(modes) * (1 - rates(modes))) @ z + np.eye(len(modes))
    wanted = (
        stats.bernoulli.logpmf(data.y, rates(modes)).sum() - modes @ modes / 2 - np.linalg.slogdet(precision)[1] / 2
    )
    assert fit.log_likelihood == pytest.approx(wanted, abs=1e-6)


def test_gradient_and_hessian_are_the_losss(simulate):
    fit = scorelens.fit_glmm(CROSSED, simulate(subjects=25), "laplace")
    problem, place = fit.point.problem, fit.point.parameters + 0.2

    def at(parameters):
        return LaplacePoint(problem, parameters, tolerance=EXACT_MODES)

    np.testing.assert_allclose(
        at(place).gradient, optimize.approx_fprime(place, lambda p: at(p).value, 1e-7), atol=1e-4
    )
    np.testing.assert_allclose(at(place).hessian(), approx_hess(place, lambda p: at(p).value), atol=2e-3)


@pytest.mark.parametrize("seed", range(25))
def test_the_optimum_is_found_in_awkward_studies(simulate, seed):
    random = np.random.default_rng(seed)
    data = simulate(
        seed, random.integers(8, 60), random.integers(2, 12), random.choice([0, 0.3, 4]), random.choice([0, 2])
    )
    fit = scorelens.fit_glmm(CROSSED, data, "laplace")
    problem = fit.point.problem

    def loss(parameters):
        point = LaplacePoint(problem, parameters, tolerance=EXACT_MODES)
        return point.value, point.gradient

    assert fit.converged
    assert fit.point.value < optimize.minimize(loss, fit.point.parameters + 0.05, jac=True, method="BFGS").fun + 1e-6


def test_order_units_and_counts_change_nothing(simulate):
    data = simulate()
    wanted = scorelens.fit_glmm(CROSSED, data)
    changed = scorelens.fit_glmm(
        CROSSED, data.sample(frac=1, random_state=0).assign(x=lambda d: 2e9 + 1e5 * d.x, subject=lambda d: -d.subject)
    )
    assert changed.log_likelihood == pytest.approx(wanted.log_likelihood, abs=1e-6)
    assert changed.table.z[1:].tolist() == pytest.approx(wanted.table.z[1:].tolist(), abs=1e-4)

    counts = data.groupby(["subject", "light"]).y.agg(k="sum", n="size").reset_index()
    single, counted = (
        scorelens.fit_glmm("y ~ light + (1|subject)", data),
        scorelens.fit_glmm("k/n ~ light + (1|subject)", counts),
    )
    pd.testing.assert_frame_equal(single.table, counted.table, atol=1e-5)


def test_a_variance_of_zero_is_a_result():
    data = pd.DataFrame({"subject": np.repeat(range(30), 4), "y": [1, 1, 1, 0] * 30})
    fit = scorelens.fit_glmm("y ~ (1|subject)", data)
    assert fit.variances == {"subject": 0}
    assert (fit.table.estimate[0], fit.table.se[0]) == pytest.approx((np.log(3), (1 / 90 + 1 / 30) ** 0.5), abs=1e-5)


def test_one_pair_for_each_subject_drops_their_effect(simulate):
    fit = scorelens.fit_glmm("y ~ gender + (1|subject)", simulate(subjects=200, each=1))
    assert fit.variances == {}
    assert "(1|subject) was dropped" in fit.notes[0]
    assert fit.means("gender", bootstrap=50).table.subjects.sum() == 200


def test_a_separated_level_is_named_and_finite(simulate):
    data = simulate()
    data.loc[::72, ["light", "y"]] = "d", 1
    fit = scorelens.fit_glmm("y ~ light + (1|subject)", data)
    assert "light = d (10 of 10)" in fit.notes[0]
    assert 2 < fit.table.estimate[3] < 6
    assert fit.table.se[3] < 3
    level = fit.means("light", bootstrap=200).table.iloc[3]
    assert 0.1 < level.lower < 0.9 < level.rate < level.upper


def test_separation_by_a_number_is_found(simulate):
    fit = scorelens.fit_glmm("y ~ x + (1|subject)", simulate().assign(y=lambda d: d.x > 0.3))
    assert fit.converged
    assert "separation" in fit.notes[0]
    assert fit.table.se.max() < 10


def test_missing_values_are_left_out_and_counted(simulate):
    data = simulate()
    holed = data.assign(x=data.x.mask(data.index < 7), light=data.light.mask(data.index.isin([6, 7])), z=np.nan)
    fit = scorelens.fit_glmm(CROSSED, holed)
    assert fit.to_dict()["left_out"] == {"light": 2, "x": 7}
    assert fit.log_likelihood == pytest.approx(scorelens.fit_glmm(CROSSED, data[8:]).log_likelihood)


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("y ~ gendr", "no column 'gendr'. Did you mean 'gender'"),
        ("one ~ gender", "'one' is constant"),
        ("x ~ gender", "must be 0 or 1"),
        ("light ~ gender", "must hold 0 and 1"),
        ("session/one ~ gender", "whole number from 0 to 'one'"),
        ("y ~ poly(light, 2)", "holds categories"),
        ("y ~ poly(session, 3)", "too few different values"),
        ("y ~ word", "in every row"),
        ("y ~ nothing", "No row has a value"),
        ("y ~ name*light", "limits are 2,000 coefficients"),
    ],
)
def test_bad_models(simulate, formula, message):
    data = simulate().assign(one=1, word="w", nothing=np.nan, name=lambda d: d.index.astype(str))
    with pytest.raises(InputError, match=message):
        scorelens.fit_glmm(formula, data)


def test_a_large_offset_does_not_alias_an_interaction(simulate):
    data = simulate()
    plain, dated = (scorelens.fit_glmm("y ~ x*gender*light", rows) for rows in (data, data.assign(x=20240101 + data.x)))
    assert dated.log_likelihood == pytest.approx(plain.log_likelihood, abs=1e-5)
