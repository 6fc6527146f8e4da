import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import top_k_accuracy_score

import scorelens
from scorelens import Study

FACE = "bssr1/face-C.csv"
FINGER = "bssr1/finger-left.csv"


def test_units_and_direction_change_no_error_rate(values):
    studies = Study.from_matrix(values), Study.from_matrix(1e4 - 100 * values, distance=True)
    one, other = (scorelens.meta(study).table.set_index("predictor").eer.drop("libmr") for study in studies)
    assert one.notna().all()
    assert one.equals(other)


def test_a_probe_without_a_mate_is_a_failure(values):
    probes = [*range(50), *range(100, 110)]
    summary = scorelens.meta(Study.from_matrix(values + 9 * np.eye(60), probes, range(60))).to_dict()["algorithms"][0]
    assert (summary["successes"], summary["failures"]) == (50, 10)


def test_rank_k_fits_below_the_top_k(values):
    evaluation = scorelens.meta(Study.from_matrix(values), 10, rank=3)
    assert evaluation.outcomes.right[0] == round(60 * top_k_accuracy_score(range(60), values, k=3))
    without_second_and_third = np.delete(np.sort(values), [-2, -3], axis=1)
    wanted = scorelens.predict(
        Study.from_matrix(without_second_and_third, range(100, 160), range(58)), 10
    ).table.log_hazard
    np.testing.assert_allclose(evaluation.predictions.table.log_hazard, wanted)


def test_the_four_counts_at_a_chosen_point(values):
    evaluation = scorelens.meta(Study.from_matrix(values), decision=3.3)
    table, counts = evaluation.predictions.table, evaluation.outcomes.iloc[0]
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


@pytest.mark.parametrize(
    ("name", "percent"),
    [
        (FACE, {"top_score": 10.7, "t_norm": 9.3, "gap": 10.0, "weibull": 10.4}),
        (FINGER, {"top_score": 7.9, "t_norm": 5.6, "gap": 4.8, "weibull": 5.4}),
    ],
)
def test_meta_recognition_on_bssr1(real, name, percent):
    eers = scorelens.meta(real(name), tail=75).to_dict()["algorithms"][0]["eer"]
    assert {key: round(100 * eers[key], 1) for key in percent} == percent


def test_moving_the_decision_point_equals_evaluating_again(values):
    study = Study.from_matrix(values)
    moved, again = scorelens.meta(study).deciding_at(1.5), scorelens.meta(study, decision=1.5)
    assert (moved.to_dict(), moved.predictions.to_dict()) == (again.to_dict(), again.predictions.to_dict())
