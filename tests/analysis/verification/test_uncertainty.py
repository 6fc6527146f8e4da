import numpy as np
import pandas as pd
import pytest
from scipy.stats import beta
from scorelens.analysis.intervals import RateEstimate, rate_interval
from scorelens.analysis.resampling import draw_subjects
from scorelens.analysis.verification.decisions import allowed_errors
from scorelens.analysis.verification.settings import VerifySettings
from scorelens.analysis.verification.threshold_resamples import ThresholdResampler
from scorelens.analysis.verification.thresholds import Thresholds
from sklearn.metrics import roc_curve

import scorelens
from scorelens import Study
from tests.support import rate_simulation as simulation
from tests.support.rate_simulation import Design, summary


def test_the_eers_interval_has_the_variance_of_resamples_written_out(every_pair, loaded):
    pairs, samples = every_pair()
    study, rates = loaded(samples, (pairs, "matrix")), []
    one, other = (pd.Index(study.subjects).get_indexer(side.astype(str)) for side in (pairs.subject, pairs.subject_g))
    for replicate in range(100):
        draws = draw_subjects(24, 0, replicate)
        fpr, tpr, _ = roc_curve(
            pairs.mated, pairs.score, sample_weight=draws[one] * np.where(pairs.mated, 1, draws[other])
        )
        rates.append(np.interp(0, fpr + tpr - 1, fpr))
    row = scorelens.verify(study, bootstrap=100).table.iloc[0]
    wanted = RateEstimate(row.eer * 72, 72, np.var(rates, ddof=1) * 72**2 * 24 / 21, 3).interval()
    # Resampled curves have a cut at each 0.4% of the non-mated scores.
    assert [row.eer_lower, row.eer_upper] == pytest.approx(wanted, abs=0.002)


def test_at_a_target_the_variance_is_that_of_resamples_written_out(matrix):
    values, probes, gallery = matrix
    rates, mated = [], probes[:, None] == gallery
    for replicate in range(200):
        draws = draw_subjects(10, 3, replicate)
        non_mated = np.sort(np.repeat(values[~mated], np.outer(draws[probes], draws[gallery])[~mated]))[::-1]
        rates.append(np.mean(np.repeat(values[mated], draws[probes].repeat(3)) <= non_mated[len(non_mated) // 20]))
    row = scorelens.verify(Study.from_matrix(values, probes, gallery), 0.05, bootstrap=200, seed=3).table.iloc[0]
    wanted = RateEstimate(row.false_non_matches, 120, np.var(rates, ddof=1) * 120**2 * 10 / 7, 12).interval()
    assert (row.fnmr_lower, row.fnmr_upper) == pytest.approx(wanted)


def test_at_a_threshold_every_analysis_gives_one_interval(every_pair, loaded):
    pairs, samples = every_pair()
    study, mated = loaded(samples, (pairs, "matrix")), pairs[pairs.mated & (pairs.sex == "f")]
    errors = (mated.score <= 2).groupby(mated.subject)
    wanted, settings = rate_interval(errors.sum(), errors.size(), 0.8), {"threshold": 2, "confidence": 0.8}
    women = scorelens.subset(study, "sex=f")
    for row in (
        scorelens.verify(women, bootstrap=2, **settings).table.iloc[0],
        scorelens.groups(study, "sex", bootstrap=2, **settings).table.iloc[0],
        scorelens.quality(women, bootstrap=2, **settings).table.iloc[0],
    ):
        assert (row.fnmr_lower, row.fnmr_upper) == pytest.approx(wanted)
    row = scorelens.conditions(study, "sex", **settings).table.set_index("level").loc["f"]
    assert (1 - row.upper, 1 - row.lower) == pytest.approx(wanted)


def test_the_fmrs_interval_is_that_of_its_threshold_however_that_was_set(matrix):
    study = Study.from_matrix(*matrix)
    at_target = scorelens.verify(study, 0.05, bootstrap=20)
    at_threshold = scorelens.verify(study, threshold=at_target.threshold, bootstrap=20)
    assert at_target.table[["fmr_lower", "fmr_upper"]].equals(at_threshold.table[["fmr_lower", "fmr_upper"]])


def test_with_no_errors_the_bound_counts_subjects(matrix):
    values, probes, gallery = matrix
    rates = scorelens.verify(
        Study.from_matrix(values + 50 * (probes[:, None] == gallery), probes, gallery), 0.05, bootstrap=50
    )
    exact = beta.isf(0.025, 1, 10)
    assert (rates.table.fnmr_lower[0], rates.table.fnmr_upper[0]) == pytest.approx((0, exact))
    assert rates.algorithms[0].band["upper"].tolist() == pytest.approx([exact] * 75)


@pytest.mark.parametrize("effects", simulation.EFFECTS)
def test_bounds_rise_smoothly_from_no_error_on(effects):
    study = Design(300, effects, (3, 1)).study(0)
    (scores,) = study.scores
    others = np.sort(next(scores.non_mated_blocks()))
    best, worst = others[~np.isnan(others)][:-41:-1], np.sort(scores.mated.scores)[:40] - 1e-6
    for rate, thresholds in (("fmr", best), ("fnmr", worst + 3)):
        raised = Study.from_matrix(
            scores.values + 3 * (scores.probes.subjects[:, None] == scores.gallery.subjects),
            scores.probes.subjects,
            scores.gallery.subjects,
        )
        table = scorelens.verify(raised, threshold=thresholds, bootstrap=2).table
        assert table[rate][0] == 0
        growth = table[f"{rate}_upper"].pct_change()[1:]
        assert growth.min() > 0
        assert growth.max() < 0.3


@pytest.mark.slow
def test_intervals_hold_the_truth_under_strong_subject_effects():
    """A quick look. The figures in the docs come from more studies."""
    design = Design(40, "strong", (3, 2))
    at_thresholds = summary(simulation.at_thresholds, design, 150)
    assert at_thresholds["coverage"].min() >= 93.5
    for outcomes in (simulation.at_targets, simulation.of_groups, simulation.of_differences):
        assert summary(outcomes, design, 30).groupby("of")["coverage"].mean().min() >= 93.5


def test_with_many_errors_intervals_are_near_the_normal_ones():
    """Which a 90% interval is not. Independent trials make the true standard error known."""
    design = Design(1_000, "none", (1, 1))
    cases = summary(simulation.at_thresholds, design, 5).query("errors >= 100")
    pairs = np.where(cases["of"].str.startswith("FNMR"), design.mated, design.non_mated)
    normal = 2 * 1.96 * np.sqrt(cases["errors"] * (1 - cases["errors"] / pairs)) / pairs
    assert (cases["width"] / normal).between(1, 1.4).all()


@pytest.mark.parametrize("values", [2, 10])
def test_with_heavy_ties_each_resample_has_the_threshold_of_its_pairs_written_out(values):
    """Only some of the pairs that tie for the last place are kept, and that must change nothing."""
    random, subjects = np.random.default_rng(values), np.arange(150)
    scores = random.integers(values, size=(150, 150)) + 3 * np.eye(150)
    study, settings = (
        Study.from_matrix(scores, subjects, subjects),
        VerifySettings.of(fmr=[0.001, 0.1, 0.1 + 1 / values]),
    )
    owners, draws = (
        study.scores[0].probes.subjects,
        np.stack([draw_subjects(150, 0, each) for each in range(20)], axis=1),
    )
    for targets in (settings.changed(fmr=settings.fmr[:1]), settings):
        resampler = ThresholdResampler(Thresholds.of(study, study.scores, targets))
        for own, cuts in zip(draws[owners].T, resampler.values(draws.astype(np.float32)).T, strict=True):
            others = ~np.eye(150, dtype=bool)
            written = np.sort(np.repeat(scores[others], np.outer(own, own)[others]))[::-1]
            assert cuts.tolist() == [written[allowed_errors(target, len(written))] for target in targets.fmr]
