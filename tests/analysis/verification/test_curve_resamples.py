import numpy as np
import pytest
from scorelens.analysis.verification import curve_resamples

import scorelens
from tests.support.rate_simulation import Design


def test_thinning_barely_moves_the_band(monkeypatch):
    study = Design(150, "moderate").study(0)
    thinned = scorelens.verify(study, bootstrap=200).algorithms[0]
    monkeypatch.setattr(curve_resamples, "EXACT_DEPTH", 10**6)
    exact = scorelens.verify(study, bootstrap=200).algorithms[0]
    np.testing.assert_allclose(thinned.band, exact.band, atol=1 / 1200)  # one mated pair
    assert thinned.eer_interval == pytest.approx(exact.eer_interval, abs=5e-4)
