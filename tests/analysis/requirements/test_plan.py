"""Planned sizes against exact binomial chances, and verdicts in simulations with known rates."""

import pytest
from scipy.stats import beta, binom

import scorelens
from tests.support import verdict_simulation as simulation
from tests.support.rate_simulation import Design


@pytest.mark.parametrize(("limit", "expected"), [(0.05, 0.03), (0.05, 0.01), (0.01, 0.008), (0.2, 0.1), (0.01, 0.001)])
def test_independent_trials_of_the_planned_number_pass_four_times_in_five(limit, expected):
    size = scorelens.plan(limit, expected).subjects_needed
    most = max(errors for errors in range(int(limit * size)) if beta.ppf(0.95, errors + 1, size - errors) <= limit)
    assert 0.75 < binom.cdf(most, size, expected) < 0.92


def test_without_errors_it_is_the_rule_of_three():
    assert scorelens.plan(0.001, 0).subjects_needed == 2_995


def test_more_pairs_help_only_as_far_as_they_differ():
    def size(pairs, correlation):
        return scorelens.plan(0.05, 0.04, pairs, correlation).subjects_needed

    assert size(10, 0.99) == pytest.approx(size(1, 0), rel=0.05)
    assert size(1, 0) / 10 <= size(10, 0) < size(10, 0.1) < size(10, 0.5) < size(1, 0)


def test_no_number_will_do_for_a_rate_at_its_limit(command):
    assert command("plan", "--limit", "5%", "--expected", "5%").startswith("No number of subjects will")
    assert "needs the limit and the expected rate" in command("plan", "--limit", "5%", status=2)


def test_the_command_gives_the_same_plan(command):
    words = ("--measure", "fmr", "--limit", 1e-4, "--expected", 2e-5, "--pairs-per-subject", 4, "--confidence", 0.8)
    assert command("plan", *words, "--json") == scorelens.plan(1e-4, 2e-5, 4, measure="fmr", confidence=0.8).to_dict()


def test_the_correlation_of_a_check_gives_the_planner_its_size():
    study, threshold = Design(150, "strong").study(0), simulation.THRESHOLD
    limit = scorelens.verify(study, threshold=threshold).fnmr + 0.02
    row = scorelens.check(study, max_fnmr=limit, threshold=threshold).table.iloc[0]
    assert 0.2 < row["correlation"] < 0.5  # 0.35 by the bivariate normal
    planned = scorelens.plan(limit, row["rate"], 8, row["correlation"]).subjects_needed
    assert planned == pytest.approx(row["subjects_needed"], rel=0.3)


@pytest.mark.slow
@pytest.mark.parametrize("verdicts", [simulation.at_limits, simulation.against_a_baseline])
def test_rates_at_their_limits_seldom_pass_or_fail(verdicts):
    cases = simulation.wrong_verdicts(verdicts, Design(60, "strong", (3, 2)), 50)
    assert cases["passes"].mean() <= 6
    assert cases["fails"].mean() <= 6


@pytest.mark.slow
def test_studies_of_the_planned_size_pass_about_four_times_in_five():
    assert 70 <= simulation.planned_without_scores("fnmr", "moderate", 100)[1] <= 92
