import numpy as np
import pytest
from scorelens.analysis.meta.probe_fits import fit_probes
from scorelens.analysis.meta.settings import DISTRIBUTIONS

import scorelens
from scorelens import Study


@pytest.mark.parametrize("distribution", DISTRIBUTIONS)
def test_one_probes_density_is_its_fit(values, distribution):
    study = Study.from_matrix(-values, distance=True)
    result = scorelens.predict(study, 30, distribution)
    (found,) = fit_probes(study, "scores", [("All", "7")], result.settings["scores"]).probes
    assert (found.top, found.log_hazard) == pytest.approx((-values[7].max(), result.table.log_hazard[7]))
    assert abs(np.trapezoid(found.density.density, found.density.score)) == pytest.approx(1, abs=0.01)
    assert (found.top < found.decision_score) == found.predicted_success
