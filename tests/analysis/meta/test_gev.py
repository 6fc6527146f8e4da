import numpy as np
import pytest
from scipy import stats

import scorelens
from scorelens import Study


def test_gev_parameters_and_hazard_are_scipys_with_the_other_sign():
    scores = stats.genextreme(-0.2, 0.16, 0.015).rvs((12, 75), random_state=0)
    table = scorelens.predict(Study.from_matrix(scores, range(100, 112), range(75)), 75, "gev").table
    for row, (_, prediction) in zip(np.sort(scores), table.iterrows(), strict=True):
        ours = stats.genextreme(-prediction["shape"], prediction.location, prediction.scale)
        well_started = stats.genextreme.fit(row[:-1], -0.2, loc=0.16, scale=0.015)
        assert ours.logpdf(row[:-1]).sum() > stats.genextreme.logpdf(row[:-1], *well_started).sum() - 1e-6
        assert prediction["shape"] == pytest.approx(-well_started[0], abs=5e-3)
        assert np.exp(prediction.log_hazard) == pytest.approx(-ours.logsf(row[-1]))
