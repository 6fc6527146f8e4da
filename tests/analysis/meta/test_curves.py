import numpy as np
import pytest
from scorelens.analysis.meta.curves import Curve
from scorelens.analysis.verification.decisions import equal_error_rate

import scorelens
from tests.support.predictor_simulation import coverage


@pytest.mark.parametrize("window", [1, 0.3])
@pytest.mark.parametrize("decimals", [0, 1, 6])
def test_a_resampled_curve_has_the_eer_of_the_resample_written_out(decimals, window):
    random = np.random.default_rng(decimals)
    subjects, correct = random.integers(30, size=200), random.random(200) < 0.7
    values = np.where(random.random(200) < 0.03, np.nan, (random.normal(size=200) + 2 * correct).round(decimals))
    draws = random.integers(3, size=(30, 20))
    eers = list(map(equal_error_rate, *Curve.of(values, correct).resampler(subjects, window)(draws)))
    written_out = [Curve.of(np.repeat(values, own[subjects]), np.repeat(correct, own[subjects])) for own in draws.T]
    assert eers == pytest.approx([curve.eer for curve in written_out], abs=1e-12)


def test_eer_intervals_hold_the_truth_and_equal_predictors_are_not_ranked():
    covered, ranked = coverage(subjects=100, each=9, failing=0.4, eer=0.1, shared=0.3, studies=60)
    assert covered >= 0.95
    assert ranked <= 0.05


@pytest.mark.slow
def test_one_pair_of_predictors_is_seldom_ranked_if_equal_and_mostly_if_far_apart():
    design = {"subjects": 500, "each": 1, "failing": 0.11, "eer": 0.082, "shared": 0, "studies": 60, "predictors": 2}
    assert coverage(**design)[1] <= 0.05
    assert coverage(**design, lowest=0.017)[1] >= 0.6


def test_the_confidence_level_sets_every_intervals_width(matrices, study_of):
    def widths(confidence):
        evaluated = scorelens.meta(study, algorithm="A", bootstrap=100, confidence=confidence)
        (trade_off,), fusion = evaluated.algorithms, scorelens.fusion(study, weights="equal", confidence=confidence)
        tables = (evaluated.table, trade_off.intervals.differences, trade_off.errors(confidence), fusion.gains)
        tables += (scorelens.reliability(evaluated).table, scorelens.tail_sweep(study, confidence=confidence).table)
        ends = [np.nansum(table.filter(like="upper").to_numpy() - table.filter(like="lower")) for table in tables]
        return np.array([*ends, np.ptp(trade_off.band, axis=0).sum()])

    study = study_of(matrices())
    assert (widths(0.8) < 0.9 * widths(0.95)).all()
