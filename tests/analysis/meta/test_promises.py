"""A promised error rate, and searches of people who are not enrolled."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scorelens.analysis.meta.mix import Mix
from scorelens.analysis.meta.promises import CutOffs

import scorelens
from scorelens import InputError, Study
from tests.support.deployments import deployments


@pytest.fixture(scope="module")
def example():
    return scorelens.load_example("searches")


def cut_offs(correct, subjects=None):
    """Of a closed set in which each search is surer than the next."""
    subjects = np.arange(len(correct)) if subjects is None else subjects
    mix = Mix.of(subjects, correct, np.ones(len(correct), bool), None)
    return CutOffs(mix, np.tile(-np.arange(len(correct), dtype=float), 2))


@pytest.mark.parametrize("seed", range(3))
def test_independent_searches_stop_before_the_first_binomial_test_that_fails(seed):
    correct = np.random.default_rng(seed).random(1000) > np.linspace(0, 1, 1000) ** 4
    counts = np.arange(5, 1001, 5)
    passes = stats.binom.cdf(np.cumsum(~correct)[counts - 1], counts, 0.05) <= 0.05
    start = np.argmax(0.95**counts <= 0.05)
    trusted = counts[start + np.argmin(passes[start:]) - 1]
    assert cut_offs(correct).promising(0.05, 0.95, None) == 0.5 - trusted


def test_with_learned_chances_one_early_error_does_not_end_the_sequence():
    correct = (np.arange(2000) != 3) & (np.arange(2000) < 1500)
    chances = np.tile(np.where(np.arange(2000) < 1400, 0.999, 0.3), 2)
    assert np.isnan(cut_offs(correct).promising(0.01, 0.95, None))
    assert cut_offs(correct).promising(0.01, 0.95, chances) == -1499.5


def test_failures_that_come_by_subject_support_less():
    correct, subjects = np.arange(2000) < 1000, np.random.default_rng(0).permutation(2000) // 10
    together = cut_offs(correct, np.arange(2000) // 10)
    assert cut_offs(correct, subjects).promising(0.01, 0.95, None) == -999.5
    assert np.isnan(together.promising(0.01, 0.95, None))


def test_failures_that_one_gallery_subject_attracts_say_less_of_another_gallery():
    correct = np.arange(2000) % 100 != 0
    mix = Mix.of(np.arange(2000), correct, np.ones(2000, bool), None)
    spread, attracted = (np.tile(np.where(correct, np.arange(2000), own), 2) for own in (np.arange(2000), 0))
    variances = [mix.wrong_among(mix.weights > 0, 1, matches).variance for matches in (None, spread, attracted)]
    assert variances == pytest.approx([20, 20, 2 * 20**2], rel=0.05)


def test_without_any_error_it_takes_about_the_rule_of_three():
    assert cut_offs(np.ones(100, bool)).searches_needed(0.01, 0.95, None) == pytest.approx(299, rel=0.06)
    assert np.isnan(cut_offs(np.arange(100) % 2 == 1).searches_needed(0.01, 0.95, None))


def test_the_promise_is_in_the_sentence_the_plot_and_the_predictor(example):
    evaluated = scorelens.meta(example, risk="5%", non_mated_share=0.1)
    learned, new, weibull = (row for _, row in evaluated.rules.iterrows())
    assert (evaluated.rules.wrong_rate < evaluated.rules.bound).all()
    assert (evaluated.rules.bound <= 0.05).all()
    assert learned.referred_rate < weibull.referred_rate
    predictor = evaluated.predictor
    assert (predictor.cut_off, predictor.for_newcomers.cut_off) == (learned.cut_off, new.cut_off)
    assert (predictor.promise.risk, predictor.non_mated_share) == (0.05, 0.1)
    for rule in (learned, weibull):
        assert (
            f"{rule.referred_rate:.1%} of searches go to a person, and the bound is {rule.bound:.2%}"
            in evaluated.findings[-2]
        )
    _, bound, _, point = scorelens.reliability(evaluated).figure(referral=True).data
    assert (point.x[0], point.y[0]) in zip(bound.x, bound.y, strict=True)


def test_a_promise_that_the_data_cannot_support_trusts_nothing(example):
    evaluated = scorelens.meta(example, risk=0.001)
    assert "These 600 searches cannot support that promise" in evaluated.findings[-2]
    assert evaluated.rules.searches_needed[0] > 3000
    decided = scorelens.predict(example, predictor=evaluated.predictor)
    assert not decided.table.predicted_success.any()
    assert "could not support the promise" in decided.notes[-1]


def test_searches_without_a_mate_are_those_of_a_gallery_without_it(values):
    evaluated = scorelens.meta(Study.from_matrix(values), 10, decision=2, non_mated_share=0.25)
    removed = scorelens.decide(values[~np.eye(60, dtype=bool)].reshape(60, 59), range(59), 10, decision=2).trusted
    own, rule = evaluated.predictions.table, evaluated.rules.iloc[-1]
    trusted = 0.75 * own.predicted_success.mean() + 0.25 * removed.mean()
    wrong = 0.75 * (own.predicted_success & ~own.correct).mean() + 0.25 * removed.mean()
    wanted = [removed.mean(), 1 - trusted, wrong / trusted]
    assert [rule.non_mated_trusted, rule.referred_rate, rule.wrong_rate] == pytest.approx(wanted)


def test_learning_for_strangers_trusts_fewer_of_them_and_stays_calibrated(example):
    closed, opened = (scorelens.meta(example, non_mated_share=share) for share in (None, 0.5))
    assert opened.rules.non_mated_trusted[0] < closed.rules.non_mated_trusted[0] / 3
    bins = scorelens.reliability(opened).table
    assert np.average(bins.predicted_rate, weights=bins.share) == pytest.approx(0.5 * 547 / 600, abs=0.01)


def test_the_share_is_by_default_the_studys_own(values):
    study = Study.from_matrix(values, [*range(45), *range(100, 115)], range(60))
    assert scorelens.meta(study).predictor.non_mated_share == 0.25


@pytest.mark.parametrize(
    ("name", "value"), [("risk", 0), ("risk", 5), ("non_mated_share", 1), ("non_mated_share", "a few")]
)
def test_a_rate_that_is_none_is_refused(example, name, value):
    with pytest.raises(InputError) as refused:
        scorelens.meta(example, **{name: value})
    assert refused.value.setting == name


@pytest.mark.slow
@pytest.mark.parametrize("share", [0, 0.2])
def test_deployed_predictors_keep_their_promise_and_trust_nearly_as_many_as_they_could(share):
    outcomes = pd.DataFrame(deployments("zoo", 250, 8, share, 0.02, seed=0, count=12, later=15_000)).groupby("rule")
    assert (outcomes.is_broken.sum() <= 1).all()
    assert (outcomes.of_best.mean() > 0.8).all()
