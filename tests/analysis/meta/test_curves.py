import numpy as np
import pytest
from scorelens.analysis.meta.curves import Curve
from scorelens.analysis.verification.decisions import equal_error_rate


@pytest.mark.parametrize("decimals", [0, 1, 6])
def test_a_resampled_curve_has_the_eer_of_the_resample_written_out(decimals):
    random = np.random.default_rng(decimals)
    subjects, correct = random.integers(30, size=200), random.random(200) < 0.7
    values = np.where(random.random(200) < 0.03, np.nan, (random.normal(size=200) + 2 * correct).round(decimals))
    draws = random.integers(3, size=(30, 20))
    eers = list(map(equal_error_rate, *Curve.of(values, correct).resampled(subjects, draws)))
    written_out = [Curve.of(np.repeat(values, own[subjects]), np.repeat(correct, own[subjects])) for own in draws.T]
    assert eers == pytest.approx([curve.eer for curve in written_out], abs=1e-12)
