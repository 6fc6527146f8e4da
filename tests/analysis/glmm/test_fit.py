import tracemalloc

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import integrate, optimize, stats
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
    problem, place = fit.estimate.problem, fit.estimate.parameters + 0.2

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
    problem = fit.estimate.problem

    def loss(parameters):
        point = LaplacePoint(problem, parameters, tolerance=EXACT_MODES)
        return point.value, point.gradient

    assert fit.converged
    assert (
        loss(fit.estimate.parameters)[0]
        < optimize.minimize(loss, fit.estimate.parameters + 0.05, jac=True, method="BFGS").fun + 1e-6
    )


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


@pytest.mark.parametrize("method", ["laplace", "quadrature", "rspl", "rmpl"])
def test_a_separated_level_is_named_and_finite(simulate, method):
    data = simulate()
    data.loc[::72, ["light", "y"]] = "d", 1
    fit = scorelens.fit_glmm("y ~ light + (1|subject)", data, method)
    assert "light = d (10 of 10)" in fit.notes[0]
    assert 2 < fit.table.estimate[3] < 6
    assert fit.table.se[3] < 3
    level = fit.means("light", bootstrap=200).table.iloc[3]
    assert 0.1 < level.lower < 0.9 < level.rate < level.upper


@pytest.mark.parametrize("method", ["laplace", "quadrature", "rspl", "rmpl"])
def test_separation_by_a_number_is_found(simulate, method):
    fit = scorelens.fit_glmm("y ~ x + (1|subject)", simulate().assign(y=lambda d: d.x > 0.3), method)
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


def test_quadrature_is_the_integral(simulate):
    data = simulate(subjects=20, each=4, subject_sd=3)
    fit = scorelens.fit_glmm("y ~ x + (1|subject)", data)
    (intercept, slope), wanted = fit.table.estimate, 0
    for _, rows in data.groupby("subject"):
        signs, fixed = 2 * rows.y.to_numpy() - 1, intercept + slope * rows.x.to_numpy()
        u = np.linspace(-9, 9, 2001)
        wanted += np.log(
            integrate.simpson(expit(signs * (fixed + fit.sds[0] * u[:, None])).prod(axis=1) * stats.norm.pdf(u), x=u)
        )
    assert (fit.method, fit.log_likelihood) == ("quadrature", pytest.approx(wanted, abs=1e-5))
    with pytest.raises(InputError, match="single random factor"):
        scorelens.fit_glmm(CROSSED, data, "quadrature")


def test_the_standard_error_of_matched_pairs():
    outcomes = [(0, 0)] * 42 + [(1, 1)] * 32 + [(0, 1)] * 18 + [(1, 0)] * 8
    data = pd.DataFrame({"subject": np.repeat(range(100), 2), "condition": ["a", "b"] * 100, "y": np.ravel(outcomes)})
    effect = scorelens.fit_glmm("y ~ condition + (1|subject)", data, "quadrature").table.iloc[1]
    assert (round(effect.estimate, 4), round(effect.se, 4)) == (0.8109, 0.4249)


def test_wald_tests_are_those_of_sum_to_zero_coefficients(simulate):
    data = simulate()
    oracle = (
        smf.logit("y ~ C(light, Sum)*C(gender, Sum) + C(light, Sum)*z", data)
        .fit(disp=False)
        .wald_test_terms(scalar=True)
        .table
    )
    oracle.index = oracle.index.str.replace(r"C\((\w+), Sum\)", r"\1", regex=True)
    tests = scorelens.fit_glmm("y ~ light*gender + light*z", data).tests.set_index("term")
    np.testing.assert_allclose(tests.p, oracle.pvalue[tests.index].astype(float), rtol=2e-6)


def test_a_test_keeps_what_is_estimable(simulate):
    data = simulate().query("light != 'c' or gender == 'f'")
    tests = scorelens.fit_glmm("y ~ light*gender + (1|subject)", data, "rspl").to_dict()["tests"]
    assert [(test["num_df"], test["p"] is None) for test in tests] == [(1, False), (0, True), (1, False)]


def test_pseudo_likelihood_forms_no_square_of_the_rows(simulate):
    data = simulate(subjects=2000, each=10)
    scorelens.fit_glmm(CROSSED, data[:500], "rspl")
    tracemalloc.start()
    assert scorelens.fit_glmm(CROSSED, data, "rspl").tests.den_df.min() > 1
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2000**2 * 8  # nor even one of the subjects
