import numpy as np
import pytest
from scorelens.analysis.groups.inequity import Ratios
from scorelens.analysis.intervals import RateEstimate
from statsmodels.stats.proportion import confint_proportions_2indep

from tests.support.rate_simulation import inequity


def ratios(errors, trials, confidence=0.95):
    """Of independent trials."""
    estimates = [
        RateEstimate(count, size, count * (1 - count / size), 1) for count, size in zip(errors, trials, strict=True)
    ]
    return Ratios.of(estimates, confidence)


def test_inequity_summaries():
    summaries = ratios([1, 2, 8], [1_000] * 3).summaries()
    assert [value for value, _, _ in summaries.values()] == pytest.approx([8, 3.1748, 0.63636], rel=1e-5)


def test_with_many_errors_a_ratios_interval_is_the_score_interval():
    bounds = ratios([900, 500], [10_000, 8_000])
    wanted = confint_proportions_2indep(900, 10_000, 500, 8_000, "score", "ratio")
    assert (bounds.lower[0, 1], bounds.upper[0, 1]) == pytest.approx(wanted, rel=3e-3)


@pytest.mark.parametrize("rates", [[0.1] * 5, [0.05, 0.1, 0.1, 0.12, 0.2], [0.002, 0.01]])
def test_inequity_intervals_hold_the_truth_even_where_it_is_equality(rates):
    random, trials = np.random.default_rng(0), [3_000, 1_000, 500, 200, 200][: len(rates)]
    studies = [ratios(random.binomial(trials, rates), trials).summaries() for _ in range(400)]
    for name, truth in inequity(rates).items():
        assert np.mean([summaries[name][1] - 1e-9 <= truth <= summaries[name][2] for summaries in studies]) >= 0.935


@pytest.mark.parametrize(("confidence", "is_enough"), [(0.95, True), (0.9, False)])
def test_equal_groups_are_seldom_said_to_differ(confidence, is_enough):
    counts = np.random.default_rng(0).binomial(20_000, 0.1, (1_500, 2))
    differs = [ratios(errors, [20_000] * 2, confidence).lower.max() > 1 for errors in counts]
    assert (np.mean(differs) <= 0.065) == is_enough


def test_a_noisy_group_does_not_hide_a_gap_between_two_others():
    _, lower, _ = ratios([400, 1_200, 1], [40_000, 40_000, 50]).summaries()["max_over_min"]
    assert 2.4 < lower < 3
