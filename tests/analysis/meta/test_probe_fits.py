import numpy as np
import pytest
from scorelens.analysis.meta.distributions import DISTRIBUTIONS
from scorelens.analysis.meta.probe_fits import fit_probes

import scorelens
from scorelens import Study


@pytest.mark.parametrize("distribution", DISTRIBUTIONS)
def test_one_probes_density_is_its_fit(values, distribution):
    study = Study.from_matrix(-values, distance=True)
    result = scorelens.predict(study, 30, distribution)
    (probe,) = fit_probes(study, "scores", [("All", "7")], result.settings["scores"]).probes
    assert (probe.top, probe.log_hazard) == pytest.approx((-values[7].max(), result.table.log_hazard[7]))
    assert abs(np.trapezoid(probe.density.density, probe.density.score)) == pytest.approx(1, abs=0.01)
    assert (probe.top < probe.decision_score) == probe.predicted_success
