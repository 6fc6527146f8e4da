import numpy as np
import pytest

import scorelens
from scorelens import Study


def test_a_weighted_curve_is_that_of_the_resample(values):
    curve, weights = scorelens.meta(Study.from_matrix(values)).algorithms[0].chosen, np.arange(60) % 3
    written_out = type(curve).of(
        *(np.repeat(each, weights) for each in (curve.thresholds[curve.places], curve.correct))
    )
    assert curve.weighted(weights).eer == pytest.approx(written_out.eer)
