"""Identification and meta-recognition."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, stats
from scorelens.analysis.meta.probe_fits import fit_probes
from scorelens.analysis.meta.settings import DISTRIBUTIONS
from scorelens.analysis.meta.tails import tail_size
from scorelens.analysis.meta.weibull import fit_weibull
from sklearn.metrics import top_k_accuracy_score

import scorelens
from scorelens import InputError, Study


@pytest.fixture
def values():
    return np.random.default_rng(0).normal(size=(60, 60)) + 3 * np.eye(60)


def ranking(study, ties="against"):
    return scorelens.identify(study, ties).to_dict()["algorithms"][0]


def test_cmc_matches_scikit_learn(values):
    cmc = ranking(Study.from_matrix(values))["cmc"]
    assert cmc[:10] == pytest.approx([top_k_accuracy_score(range(60), values, k=k) for k in range(1, 11)])


def test_a_subject_is_one_candidate_with_its_best_score():
    found = ranking(Study.from_matrix([[9, 8, 1, 7], [1, 2, 3, 2]], ["b", "x"], ["a", "a", "b", "b"], distance=False))
    assert (found["probes"], found["without_mate"], found["cmc"]) == (1, 1, [0, 1])


def test_ties_and_failures():
    study = Study.from_matrix([[5, 5, 1], [1, 5, 2], [np.nan] * 3], distance=False)
    assert [ranking(study, ties)["rank1_correct"] for ties in ("against", "for")] == [1, 2]
    assert (ranking(study)["tied"], ranking(study)["cmc"][-1]) == (1, 2 / 3)


@given(st.integers(0, 10**6), st.integers(2, 200), st.sampled_from([0, 1, 9]))
def test_weibull_fits_solve_the_likelihood_equation(seed, size, decimals):
    x = np.append(1 + (np.random.default_rng(seed).random(size - 2) ** (seed % 40 + 0.2)).round(decimals), [1, 2])
    padded = np.log(np.append(x, [1, 1]))[None]
    (shape,), (scale,) = fit_weibull(padded, np.arange(size + 2)[None] < size)
    wanted = optimize.brentq(lambda k: 1 / k + np.log(x).mean() - np.average(np.log(x), weights=(x / 2) ** k), 0.1, 1e4)
    assert (shape, scale) == pytest.approx((wanted, 2 * np.mean((x / 2) ** wanted) ** (1 / wanted)), rel=1e-7)


def test_predictions_follow_algorithm_one_with_scipy(values):
    table = scorelens.predict(Study.from_matrix(values), tail=20).table
    for row, found in zip(values[:15], table.itertuples(), strict=False):
        top, *tail = np.sort(row)[::-1][:20]
        x = 1 + (np.array([top, *tail]) - tail[-1]) / (tail[0] - tail[-1])
        fitted = stats.weibull_min(*stats.weibull_min.fit(x[1:], floc=0))
        assert found.log_hazard == pytest.approx(np.log(-fitted.logsf(x[0])), abs=1e-3)
        assert found.predicted_success == (fitted.cdf(x[0]) > 1 - 1e-8)
        assert found.top_match == str(row.argmax())


def test_libmrs_hidden_shift():
    def fit(factor, distribution):
        study = Study.from_matrix(factor * np.array([[0.80, 0.62, 0.58, 0.55, 0.53, 0.52, 0.51, 0.50]]), [0], range(8))
        return scorelens.predict(study, 8, distribution).table.iloc[0]

    found = fit(1, "libmr")
    assert (round(found["shape"], 4), round(found.scale, 5), round(np.exp(found.log_hazard), 2)) == (
        25.2177,
        1.06449,
        154.49,
    )
    assert round(np.exp(fit(100, "libmr").log_hazard), 3) == 10.151
    assert fit(100, "weibull").log_hazard == pytest.approx(fit(1, "weibull").log_hazard)


@pytest.mark.parametrize("distribution", ["weibull", "reversed_weibull", "gev"])
def test_units_and_direction_change_no_prediction(values, distribution):
    studies = Study.from_matrix(values), Study.from_matrix(1e4 - 100 * values, distance=True)
    one, other = (scorelens.predict(study, 20, distribution).table for study in studies)
    np.testing.assert_allclose(one.log_hazard, other.log_hazard, atol=1e-4)
    assert one.predicted_success.equals(other.predicted_success)


def test_units_and_direction_change_no_error_rate(values):
    studies = Study.from_matrix(values), Study.from_matrix(1e4 - 100 * values, distance=True)
    one, other = (scorelens.meta(study).table.set_index("predictor").eer.drop("libmr") for study in studies)
    assert one.notna().all()
    assert one.equals(other)


def test_the_reversed_weibull_is_scipys(values):
    result = scorelens.predict(Study.from_matrix(values), 20, "reversed_weibull")
    bound = values.max() + 0.1 * (values.max() - np.median(values))
    assert result.to_dict()["settings"]["scores"]["bound"] == pytest.approx(bound)
    for row, found in zip(np.sort(values)[:10], result.table.log_hazard, strict=False):
        fitted = stats.weibull_max(*stats.weibull_max.fit(row[-20:-1], 10, floc=bound))
        assert found == pytest.approx(np.log(-np.log(-np.expm1(fitted.logcdf(row[-1])))), abs=1e-3)


def test_gev_parameters_and_hazard_are_scipys_with_the_other_sign():
    scores = stats.genextreme(-0.2, 0.16, 0.015).rvs((12, 75), random_state=0)
    table = scorelens.predict(Study.from_matrix(scores, range(100, 112), range(75)), 75, "gev").table
    for row, (_, found) in zip(np.sort(scores), table.iterrows(), strict=True):
        ours = stats.genextreme(-found["shape"], found.location, found.scale)
        well_started = stats.genextreme.fit(row[:-1], -0.2, loc=0.16, scale=0.015)
        assert ours.logpdf(row[:-1]).sum() > stats.genextreme.logpdf(row[:-1], *well_started).sum() - 1e-6
        assert found["shape"] == pytest.approx(-well_started[0], abs=5e-3)
        assert np.exp(found.log_hazard) == pytest.approx(-ours.logsf(row[-1]))


def test_a_probe_without_a_fit_predicts_failure_and_harms_no_other(values):
    before = scorelens.predict(Study.from_matrix(values.copy())).table
    values[0, 1:], values[1, 3:], values[2] = 0.5, np.nan, np.nan
    study = Study.from_matrix(values)
    result = scorelens.predict(study)
    assert result.table.status[:3].tolist() == ["no spread", "too few scores", "too few scores"]
    assert not result.table.predicted_success[:3].any()
    assert result.to_dict()["rows"][2]["top_match"] is result.to_dict()["rows"][2]["log_hazard"] is None
    assert result.table.log_hazard[3:].tolist() == pytest.approx(before.log_hazard[3:].tolist())
    assert 0 < scorelens.meta(study).table.eer[0] < 0.5


def test_a_probe_without_a_mate_is_a_failure(values):
    probes = [*range(50), *range(100, 110)]
    found = scorelens.meta(Study.from_matrix(values + 9 * np.eye(60), probes, range(60))).to_dict()["algorithms"][0]
    assert (found["successes"], found["failures"]) == (50, 10)


def test_prediction_needs_no_truth(values):
    study = Study.from_matrix(values, range(100, 160), range(60))
    assert scorelens.predict(study).table.log_hazard.equals(
        scorelens.predict(Study.from_matrix(values)).table.log_hazard
    )
    with pytest.raises(InputError, match="no mated pairs"):
        scorelens.meta(study)


@pytest.mark.parametrize("distribution", DISTRIBUTIONS)
def test_one_probes_density_is_its_fit(values, distribution):
    study = Study.from_matrix(-values, distance=True)
    result = scorelens.predict(study, 30, distribution)
    (found,) = fit_probes(study, "scores", [("All", "7")], result.settings["scores"]).probes
    assert (found.top, found.log_hazard) == pytest.approx((-values[7].max(), result.table.log_hazard[7]))
    assert abs(np.trapezoid(found.density.density, found.density.score)) == pytest.approx(1, abs=0.01)
    assert (found.top < found.decision_score) == found.predicted_success


def test_rank_k_fits_below_the_top_k(values):
    found = scorelens.meta(Study.from_matrix(values), 10, rank=3)
    assert found.outcomes.right[0] == round(60 * top_k_accuracy_score(range(60), values, k=3))
    without_second_and_third = np.delete(np.sort(values), [-2, -3], axis=1)
    wanted = scorelens.predict(
        Study.from_matrix(without_second_and_third, range(100, 160), range(58)), 10
    ).table.log_hazard
    np.testing.assert_allclose(found.predictions.table.log_hazard, wanted)


def test_the_four_counts_at_a_chosen_point(values):
    found = scorelens.meta(Study.from_matrix(values), decision=3.3)
    table, counts = found.predictions.table, found.outcomes.iloc[0]
    crossed = pd.crosstab(table.correct, table.log_hazard > 3.3).to_numpy().ravel().tolist()
    assert crossed == [counts.true_rejects, counts.false_accepts, counts.misses, counts.true_accepts]


def test_t_norm_against_all_and_against_cohorts():
    scores = np.random.default_rng(0).normal(size=(300, 300)) + 3 * np.eye(300)
    plain, cohorts = (
        scorelens.meta(Study.from_matrix(scores), cohorts=flag).predictions.table.t_norm for flag in (False, True)
    )
    ordered = np.sort(scores)
    np.testing.assert_allclose(
        plain, (ordered[:, -1] - ordered[:, :-1].mean(axis=1)) / ordered[:, :-1].std(axis=1, ddof=1)
    )
    assert 0 < (plain - cohorts).abs().max() < 0.25


def test_a_list_of_the_best_candidates_predicts_as_the_matrix_does(values, write):
    lines = [f"{row},{column},{values[row, column]}" for row in range(60) for column in np.argsort(-values[row])[:12]]
    listed, full = scorelens.load(write("\n".join(["probe,gallery,score", *lines]))), Study.from_matrix(values)
    one, other = (scorelens.meta(study, 10) for study in (listed, full))
    np.testing.assert_allclose(one.predictions.table.log_hazard, other.predictions.table.log_hazard)
    assert one.outcomes.equals(other.outcomes)


def test_the_sweep_and_its_cross_validation():
    study = Study.from_matrix(np.random.default_rng(0).normal(size=(400, 400)) + 3.5 * np.eye(400))
    found = scorelens.tail_sweep(study)
    assert found.table.set_index("tail").eer[20] == scorelens.meta(study, 20).table.eer[0]
    assert found.table.eer.min() - 0.01 < found.cross_validated_error < found.table.eer.min() + 0.06


def test_a_tail_that_is_a_gev_is_fitted_by_it():
    scores = stats.genextreme(-0.3).rvs((200, 200), random_state=0)
    table = scorelens.goodness_of_fit(Study.from_matrix(scores, range(200, 400), range(200)), 200).table
    gaps = (table.fitted_rate - table.observed).abs().groupby(table.predictor).max()
    assert gaps["gev"] < 0.015 < 0.05 < gaps["weibull"]


def test_a_weighted_curve_is_that_of_the_resample(values):
    curve, weights = scorelens.meta(Study.from_matrix(values)).algorithms[0].chosen, np.arange(60) % 3
    written_out = type(curve).of(
        *(np.repeat(each, weights) for each in (curve.thresholds[curve.places], curve.correct))
    )
    assert curve.weighted(weights).eer == pytest.approx(written_out.eer)


def test_tail_sizes():
    assert [tail_size(None, candidates) for candidates in (10, 517, 10_000)] == [5, 78, 200]
    with pytest.raises(InputError, match="at least 3"):
        tail_size(2, 100)
