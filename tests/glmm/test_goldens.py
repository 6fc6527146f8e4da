"""Against glmmTMB and emmeans, at the references' own tolerances."""

import json

import numpy as np
import pandas as pd
import pytest

import scorelens

LAPLACE = [
    "cbpp",
    "gbu_like",
    "gbu_like_boundary",
    "gbu_like_tied",
    "hessianfly",
    "losthills_10yr",
    "salamander",
    "salamander_summer",
    "toenail",
]


@pytest.fixture
def fit_golden(reference):
    folder = reference / "reference/glmm"

    def fit(name, method):
        model = json.loads((folder / "models.json").read_text())[name]
        data = pd.read_csv(folder / model["data"])
        for factor, levels in model["factors"].items():
            data[factor] = pd.Categorical(data[factor].astype(str), levels)
        response = "/".join(filter(None, [model["events"], model["trials"]]))
        random = [f"(1|{' + '.join(names)})" for names in model["random"]]
        return scorelens.fit_glmm(f"{response} ~ {' + '.join(model['terms'] + random)}", data, method), model

    return fit


@pytest.fixture
def golden(reference):
    return lambda name: json.loads((reference / "reference/glmm" / name).read_text())


def test_no_laplace_golden_is_left_out(reference):
    assert sorted(path.name.split(".")[0] for path in reference.glob("reference/glmm/golden/*.laplace.json")) == LAPLACE


@pytest.mark.parametrize("name", LAPLACE)
def test_laplace(fit_golden, golden, name):
    (fit, model), wanted = fit_golden(name, "laplace"), golden(f"golden/{name}.laplace.json")
    assert fit.converged
    assert fit.table.term.tolist() == wanted["coef_names"]
    np.testing.assert_allclose(fit.table.estimate, wanted["glmmTMB"]["beta"], rtol=0, atol=5e-4)
    np.testing.assert_allclose(fit.table.se, wanted["glmmTMB"]["se"], rtol=5e-3)
    assert fit.log_likelihood == pytest.approx(wanted["glmmTMB"]["loglik"], abs=1e-4)
    variances = {" + ".join(names): wanted["glmmTMB"]["variances"][names[0]] for names in model["random"]}
    assert fit.variances == pytest.approx(variances, rel=5e-4, abs=1e-9)
    for factors in model["lsmeans"]:
        means, cells = fit.means(*factors, bootstrap=0).table, wanted["emmeans"][":".join(factors)]["proportional"]
        assert means.level.tolist() == [cell["cell"][factors[0]] for cell in cells]
        np.testing.assert_allclose(means.log_odds, [cell["estimate"] for cell in cells], rtol=0, atol=5e-4)
        np.testing.assert_allclose(means.se, [cell["se"] for cell in cells], rtol=5e-3)
