"""Identification and meta-recognition."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, stats
from scorelens.analysis.meta.predictions import fit_probe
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


def test_the_fit_behind_libmr():
    x = 1 + np.array([[0.62, 0.58, 0.55, 0.53, 0.52, 0.51, 0.50]]) - 0.50
    (shape,), (scale,) = fit_weibull(np.log(x), x > 0)
    assert (round(shape, 4), round(scale, 5), round((1.3 / scale) ** shape, 2)) == (25.2177, 1.06449, 154.49)


def test_units_and_direction_change_nothing(values):
    one, other = Study.from_matrix(values), Study.from_matrix(1e4 - 100 * values, distance=True)
    assert scorelens.predict(other).table.log_hazard.tolist() == pytest.approx(
        scorelens.predict(one).table.log_hazard.tolist()
    )
    assert scorelens.meta(other).to_dict() == scorelens.meta(one).to_dict()


def test_a_probe_without_a_fit_predicts_failure_and_harms_no_other(values):
    before = scorelens.predict(Study.from_matrix(values.copy())).table
    values[0, 1:], values[1, 3:], values[2] = 0.5, np.nan, np.nan
    study = Study.from_matrix(values)
    result = scorelens.predict(study)
    assert result.table.status[:3].tolist() == ["no spread", "too few scores", "too few scores"]
    assert not result.table.predicted_success[:3].any()
    assert result.to_dict()["rows"][2]["top_match"] is result.to_dict()["rows"][2]["log_hazard"] is None
    assert result.table.log_hazard[3:].tolist() == pytest.approx(before.log_hazard[3:].tolist())
    assert 0 < scorelens.meta(study).table.eer.max() < 0.5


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


def test_one_probes_density_is_its_fitted_weibull(values):
    study = Study.from_matrix(-values, distance=True)
    found, row = fit_probe(study, "scores", "All", "7", None), scorelens.predict(study).table.iloc[7]
    assert (found.top, found.log_hazard) == pytest.approx((-values[7].max(), row.log_hazard))
    assert abs(np.trapezoid(found.density.density, found.density.score)) == pytest.approx(1, abs=2e-3)


def test_tail_sizes():
    assert [tail_size(None, candidates) for candidates in (10, 517, 10_000)] == [5, 78, 200]
    with pytest.raises(InputError, match="at least 3"):
        tail_size(2, 100)
