import numpy as np
import pytest

import scorelens


def test_checks_pass_for_the_true_model_and_catch_a_wrong_one(simulated, fit):
    assert set(fit.diagnostics().table.verdict) == {"fine"}
    data = simulated(lambda d: d.x + 0.7 * d.x**2 - 1).assign(
        twin=lambda d: d.a ^ (d.index % 20 == 0), rare=lambda d: d.subject < 3
    )
    diagnostics = scorelens.fit_glmm("verified ~ x + a + twin + rare + (1|subject)", data).diagnostics()
    assert diagnostics.table.verdict.tolist() == ["fine", "look", "look", "look", "look"]
    assert diagnostics.thin_cells.cell.tolist() == ["rare = True"]
    assert diagnostics.confounded.iloc[0].tolist() == ["a", "twin", pytest.approx(data.a.corr(data.twin))]


def test_a_covariate_can_be_confounded_with_several_together(simulated):
    noise = np.random.default_rng(1).normal(size=(3, 12_000))
    data = simulated(lambda d: d.x).assign(y=noise[0], z=noise[1], total=lambda d: d.x + d.y + d.z + 0.03 * noise[2])
    assert "total" in scorelens.fit_glmm("verified ~ x + y + z + total", data).diagnostics().confounded.term.tolist()
