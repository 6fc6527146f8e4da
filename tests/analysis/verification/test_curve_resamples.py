import numpy as np
import pytest
from scorelens.analysis.verification import curve_resamples

import scorelens
from tests.support.rate_simulation import simulated


def test_thinning_barely_moves_the_band(monkeypatch):
    study = simulated(0, "moderate")
    thinned = scorelens.verify(study, bootstrap=200, algorithm="A").algorithms[0].uncertainty
    monkeypatch.setattr(curve_resamples, "EXACT_DEPTH", 10**6)
    exact = scorelens.verify(study, bootstrap=200, algorithm="A").algorithms[0].uncertainty
    np.testing.assert_allclose(thinned.band, exact.band, atol=1 / 1200)  # one mated pair
    assert thinned.eer == pytest.approx(exact.eer, abs=5e-4)
