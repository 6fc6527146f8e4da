import numpy as np
import pytest
from scorelens.analysis.groups.inequity import inequity


def test_inequity_summaries():
    measures = inequity(np.array([0.001, 0.002, 0.008]))
    assert [value for value, _, _ in measures.values()] == pytest.approx([8, 3.1748, 0.63636], rel=1e-5)


@pytest.mark.parametrize("rates", [[0.1] * 5, [0.05, 0.1, 0.1, 0.12, 0.2]])
def test_inequity_intervals_hold_the_truth_even_where_it_is_equality(rates):
    random, errors, truth = np.random.default_rng(0), np.array([0.1, 0.1, 0.15, 0.2, 0.2]), inequity(np.array(rates))
    studies = [
        inequity(rates * np.exp(errors * random.normal(size=5)), errors[:, None] * random.normal(size=(5, 400)))
        for _ in range(500)
    ]
    for name, (value, _, _) in truth.items():
        assert np.mean([measures[name][1] - 1e-9 <= value <= measures[name][2] for measures in studies]) > 0.92


def test_a_noisy_group_does_not_hide_a_gap_between_two_others():
    noise = np.array([[0.05], [0.05], [1.5]]) * np.random.default_rng(0).normal(size=(3, 1_000))
    _, lower, _ = inequity(np.array([0.01, 0.03, 0.02]), noise)["max_over_min"]
    assert 2.4 < lower < 3
