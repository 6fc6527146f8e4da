from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from scorelens.analysis.glmm.bootstrap import Refitter, bootstrap
from scorelens.analysis.glmm.layout import rows_of_draws
from scorelens.analysis.parallel import Runner
from scorelens.analysis.resampling import draw_subjects

import scorelens


def written_out(data, draws):
    copies = [data[data.subject == subject] for subject, count in enumerate(draws) for _ in range(count)]
    return pd.concat([rows.assign(subject=number) for number, rows in enumerate(copies)], ignore_index=True)


@pytest.mark.parametrize(
    "random",
    [
        "(1|subject)",
        "(1|subject) + (1|gallery_place + probe_place)",
        "(1|subject) + (1|subject:session) + (1|probe_place)",
        "(1|probe_place)",
        "1",
    ],
)
@pytest.mark.parametrize("replicate", range(3))
def test_a_replicate_equals_a_refit_of_the_resample_written_out(simulate, random, replicate):
    data, formula = simulate(), f"y ~ light*gender + x + {random}"
    fit, draws = scorelens.fit_glmm(formula, data, "laplace"), draw_subjects(60, 0, replicate)
    refitter = Refitter.of(fit)
    parameters, _ = refitter.refit(draws)
    refit = scorelens.fit_glmm(formula, written_out(data, draws), "laplace")
    assert (refitter.problem.layout.owners is not None) == random.startswith("(1|subject)")  # and so it is weighted
    np.testing.assert_allclose(fit.design.to_original @ parameters[:7], refit.table.estimate, rtol=0, atol=5e-6)
    np.testing.assert_allclose(np.abs(parameters[7:]), refit.sds, rtol=0, atol=1e-5)


@pytest.mark.parametrize(
    ("method", "random"),
    [
        ("quadrature", "(1|subject)"),
        *product(["rspl", "rmpl"], ["(1|subject) + (1|probe_place)", "(1|subject) + (1|subject:session)"]),
    ],
)
def test_so_it_does_for_every_other_method(simulate, method, random):
    data, formula, draws = simulate(), f"y ~ light*gender + x + {random}", draw_subjects(60, 0, 0)
    fit, refit = (scorelens.fit_glmm(formula, rows, method) for rows in (data, written_out(data, draws)))
    parameters, _ = Refitter.of(fit).refit(draws)
    np.testing.assert_allclose(fit.design.to_original @ parameters[:7], refit.table.estimate, rtol=0, atol=5e-6)
    np.testing.assert_allclose(np.abs(parameters[7:]), refit.sds, rtol=0, atol=1e-5)


def test_a_subject_drawn_twice_is_two_subjects():
    rows, subjects = rows_of_draws(np.array([0, 1, 0, 1, 2, 2]), np.array([2, 1, 0]))
    assert (rows.tolist(), subjects.tolist()) == ([0, 2, 0, 2, 1, 3], [0, 0, 1, 1, 2, 2])


def test_a_lost_level_keeps_its_coefficient(simulate):
    data = simulate()
    data.loc[data.subject == 3, "gender"] = "x"
    fit, draws = scorelens.fit_glmm("y ~ gender + x + (1|subject)", data, "laplace"), np.ones(60, int)
    draws[3:6] = 0, 3, 0
    coefficients = fit.design.to_original @ Refitter.of(fit).refit(draws)[0][:4]
    refit = scorelens.fit_glmm("y ~ gender + x + (1|subject)", written_out(data, draws), "laplace")
    assert coefficients[2] == pytest.approx(fit.table.estimate[2], abs=1e-5)
    np.testing.assert_allclose(coefficients[[0, 1, 3]], refit.table.estimate, rtol=0, atol=5e-6)


def test_a_replicate_that_separates_gets_the_prior_that_its_refit_gets(simulate):
    data = simulate()
    data.loc[(data.light == "c") & (data.subject > 0), "y"] = 1
    data.loc[0, ["light", "y"]] = "c", 0
    fit, draws = scorelens.fit_glmm("y ~ light + (1|subject)", data, "laplace"), np.append(0, np.ones(59, int))
    parameters, penalised = Refitter.of(fit).refit(draws)
    refit = scorelens.fit_glmm("y ~ light + (1|subject)", written_out(data, draws), "laplace")
    assert (fit.penalised, penalised, refit.penalised) == (False, True, True)
    np.testing.assert_allclose(fit.design.to_original @ parameters[:3], refit.table.estimate, atol=1e-4)


def test_a_variance_can_leave_zero(simulate):
    fits = (
        scorelens.fit_glmm("y ~ light + (1|subject)", simulate(seed, subject_sd=0), "laplace") for seed in range(20)
    )
    fit = next(fit for fit in fits if fit.variances["subject"] == 0)
    replicates = bootstrap(fit, 200, 0, Runner(1))
    assert replicates.failed == 0
    assert replicates.sds.max() > 0.15


@pytest.mark.slow
def test_one_seed_gives_one_answer_whatever_the_workers(simulate):
    fit = scorelens.fit_glmm("y ~ light + (1|subject) + (1|probe_place)", simulate())
    one, two, other = (bootstrap(fit, 120, seed, Runner(workers)) for seed, workers in ((5, 1), (5, 2), (6, 1)))
    np.testing.assert_array_equal(one.wide_estimates, two.wide_estimates)
    assert not np.array_equal(one.estimates, other.estimates)


def test_progress_can_stop_the_work(simulate):
    seen = []

    def stop(done, total):
        seen.append(done)
        if done == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        bootstrap(scorelens.fit_glmm("y ~ (1|subject)", simulate()), 100_000, 0, Runner(2, stop))
    assert list(dict.fromkeys(seen)) == [0, 1, 2]  # a wait of over a second repeats the count


@pytest.mark.slow
def test_a_covariate_of_the_place_is_not_marked_for_its_places_luck():
    """Bootstrapping subjects alone finds an indoor effect in most of these studies, though there is none."""
    thick, marked = 0, 0
    for seed in range(30):
        random = np.random.default_rng(seed)
        subject, probe, gallery = np.repeat(np.arange(80), 25), *random.integers(10, size=(2, 2000))
        places = random.normal(0, 0.8, 10)
        y = random.random(2000) < expit(random.normal(size=80)[subject] + places[probe] + places[gallery])
        data = pd.DataFrame(
            {"y": y, "subject": subject, "probe_place": probe, "gallery_place": gallery, "out": probe < 3}
        )
        fit = scorelens.fit_glmm("y ~ out + (1|subject) + (1|gallery_place + probe_place)", data)
        means = fit.means("out", bootstrap=40).table
        thick += abs(fit.estimates[1]) > 1.96 * bootstrap(fit, 40, 0, Runner(1)).estimates[:, 1].std()
        marked += means.exceeds.map(len).any()
    assert thick > 15
    assert marked <= 4
