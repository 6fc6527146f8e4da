import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest, norm
from scorelens.analysis.intervals import PairedDifference, rate_interval
from statsmodels.stats.proportion import proportion_confint

LEVELS = st.sampled_from([0.8, 0.9, 0.95, 0.99])


@given(st.integers(1, 2_000), st.floats(0, 1), LEVELS)
def test_independent_trials_give_clopper_and_pearsons_interval(subjects, rate, confidence):
    errors = np.arange(subjects) < rate * subjects
    exact = proportion_confint(errors.sum(), subjects, 1 - confidence, "beta")
    assert rate_interval(errors, np.ones(subjects), confidence) == pytest.approx(exact, rel=1e-8)


@given(st.integers(15, 1_000), st.integers(1, 40), st.booleans(), st.sampled_from([0.8, 0.9, 0.95]))
def test_bounds_rise_smoothly_with_the_errors(subjects, pairs, is_spread, confidence):
    """The errors go to one subject after another, or fill one subject before the next."""
    owners = np.tile(np.arange(subjects), pairs) if is_spread else np.repeat(np.arange(subjects), pairs)
    trials = np.full(subjects, pairs)
    counts = (np.bincount(owners[:errors], minlength=subjects) for errors in range(min(len(owners), 120)))
    steps = np.diff([rate_interval(errors, trials, confidence) for errors in counts], axis=0) * len(owners)
    assert steps[:, 0].min() > 0
    assert steps[:, 1].min() > 0
    assert steps.max() < 4  # in errors: the new one, and two standard errors that each grow by at most 1.5


@given(st.integers(0, 10**6), LEVELS)
def test_an_interval_holds_its_rate_and_mirrors_that_of_the_successes(seed, confidence):
    random = np.random.default_rng(seed)
    trials = random.integers(1, 30, random.integers(1, 60))
    errors = random.binomial(trials, random.beta(0.3, 0.5, len(trials)))
    lower, upper = rate_interval(errors, trials, confidence)
    assert 0 <= lower <= errors.sum() / trials.sum() <= upper <= 1
    assert rate_interval(trials - errors, trials, confidence) == pytest.approx((1 - upper, 1 - lower), abs=1e-12)


def test_without_errors_each_subject_counts_as_one_trial():
    assert rate_interval([0] * 1_000, [3] * 1_000) == pytest.approx(proportion_confint(0, 1_000, method="beta"))
    assert np.isnan(rate_interval([0], [0])).all()


def covered(interval_of, truth, studies=1_500):
    lower, upper = np.array([interval_of(study) for study in range(studies)]).T
    return np.mean((lower <= truth) & (truth <= upper))


@pytest.mark.parametrize(("confidence", "is_enough"), [(0.95, True), (0.9, False)])
def test_intervals_hold_the_truth_as_often_as_they_say(confidence, is_enough):
    """With many errors, where the intervals have least to spare."""
    random = np.random.default_rng(0)
    trials = random.integers(1, 8, 1_000)
    effects = random.normal(size=(1_500, 1_000))
    first, second = (random.binomial(trials, norm.cdf(norm.ppf(rate) * 2**0.5 + effects)) for rate in (0.25, 0.2))
    rates = covered(lambda study: rate_interval(first[study], trials, confidence), 0.25)
    gaps = covered(
        lambda study: PairedDifference.of_subjects(first[study], second[study], trials).interval(confidence), 0.05
    )
    assert (rates >= 0.935, gaps >= 0.935) == (is_enough, is_enough)


@pytest.mark.parametrize(
    ("worse", "better"), [(0, 0), (4, 0), (5, 0), (6, 0), (8, 0), (8, 2), (14, 2), (30, 20), (45, 20)]
)
def test_a_difference_in_independent_trials_agrees_with_the_sign_test(worse, better):
    subjects = np.arange(200)
    lower, upper = PairedDifference.of_subjects(subjects < worse, subjects >= 200 - better, np.ones(200)).interval()
    assert lower < (worse - better) / 200 < upper
    assert (lower > 0) == (worse > 0 and binomtest(worse, worse + better).pvalue < 0.05)


def test_subjects_who_always_fail_need_the_wide_interval_of_many_pairs():
    """Of 150 subjects with 50 pairs, 2 are expected to fail always. One study in seven has none of them.

    Such a study looks like one of independent errors. So no interval near the normal one could hold the truth.
    """
    random, background, always = np.random.default_rng(0), 100 / 7_500, 2 / 150
    truth, holds, normal_holds = always + (1 - always) * background, [], []
    for _ in range(1_000):
        errors = np.where(random.random(150) < always, 50, random.binomial(50, background, 150))
        lower, upper = rate_interval(errors, np.full(150, 50))
        holds.append(lower <= truth <= upper)
        normal_holds.append(abs(errors.mean() / 50 - truth) <= 1.4 * 1.96 * errors.std(ddof=1) / 50 / 150**0.5)
    assert np.mean(normal_holds) < 0.9 < 0.935 <= np.mean(holds)
