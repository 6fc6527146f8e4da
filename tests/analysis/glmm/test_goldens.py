"""Against R, SAS and a dense reference, at the tolerances that docs/validation.md states."""

import json
from itertools import product
from pathlib import Path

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
SAS = [f"losthills_{name}" for name in ("10yr", 2006, 2008, 2012, 2015)]


@pytest.fixture
def folder(request, name):
    """Where the model's data and goldens are. Only the synthetic ones are distributed."""
    if name.startswith("gbu_like"):
        return Path(__file__).parent / "synthetic"
    return request.getfixturevalue("reference") / "reference/glmm"


@pytest.fixture
def fit_golden(folder):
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
def golden(folder):
    return lambda path: json.loads((folder / path).read_text())


def test_no_laplace_golden_is_left_out(reference):
    assert sorted(path.name.split(".")[0] for path in reference.glob("reference/glmm/golden/*.laplace.json")) == LAPLACE


@pytest.mark.parametrize("name", LAPLACE)
def test_laplace(fit_golden, golden, name):
    (fit, model), wanted = fit_golden(name, "laplace"), golden(f"golden/{name}.laplace.json")
    assert fit.converged
    assert fit.table.term.tolist() == wanted["coef_names"]
    np.testing.assert_allclose(fit.table.estimate, wanted["glmmTMB"]["beta"], rtol=0, atol=3e-6)
    np.testing.assert_allclose(fit.table.se, wanted["glmmTMB"]["se"], rtol=4e-6)
    assert fit.log_likelihood == pytest.approx(wanted["glmmTMB"]["loglik"], abs=2e-8)
    variances = {" + ".join(names): wanted["glmmTMB"]["variances"][names[0]] for names in model["random"]}
    assert fit.variances == pytest.approx(variances, rel=3e-5, abs=1e-9)
    for factors in model["lsmeans"]:
        means, cells = fit.means(*factors, bootstrap=0).table, wanted["emmeans"][":".join(factors)]["proportional"]
        assert means.level.tolist() == [cell["cell"][factors[0]] for cell in cells]
        np.testing.assert_allclose(means.log_odds, [cell["estimate"] for cell in cells], rtol=0, atol=1e-5)
        np.testing.assert_allclose(means.se, [cell["se"] for cell in cells], rtol=2e-4)


@pytest.mark.parametrize("name", ["toenail", "cbpp"])
def test_quadrature(fit_golden, golden, name):
    fit, wanted = fit_golden(name, "quadrature")[0], golden("golden/quadrature.json")[name]
    assert dict(zip(fit.table.term, fit.table.estimate, strict=True)) == pytest.approx(wanted["beta"], abs=2e-6)
    assert dict(zip(fit.table.term, fit.table.se, strict=True)) == pytest.approx(wanted["se"], rel=7e-6)
    assert list(fit.variances.values()) == pytest.approx([wanted["variance"]], rel=2e-6)
    assert fit_golden(name, "auto")[0].method == {"toenail": "quadrature", "cbpp": "laplace"}[name]


@pytest.mark.parametrize(("name", "method"), [*product(LAPLACE, ["rspl", "rmpl"]), *product(SAS[1:], ["rspl"])])
def test_pseudo_likelihood(fit_golden, golden, name, method):
    (fit, model), wanted = fit_golden(name, method), golden(f"golden/{name}.pl.json")[method.upper()]
    assert fit.converged
    np.testing.assert_allclose(fit.table.estimate, wanted["beta"], rtol=0, atol=1e-9)
    np.testing.assert_allclose(list(fit.variances.values()), list(wanted["variances"].values()), rtol=0, atol=1e-8)
    np.testing.assert_allclose(fit.table.se, wanted["kr"]["se"], rtol=1e-6)
    np.testing.assert_allclose(fit.table.df, wanted["kr"]["df"], rtol=1e-6)
    assert -2 * fit.log_likelihood == pytest.approx(wanted["minus2_log_pl"], abs=1e-6)
    assert fit.to_dict()["chi_square_per_df"] == pytest.approx(wanted["gen_chisq_per_df"], abs=1e-8)
    for test in fit.to_dict()["tests"]:
        type3 = wanted["kr"]["type3"][test["term"]]
        assert (test["num_df"], test["f"]) == (type3["num_df"], pytest.approx(type3["F"], rel=1e-6))
        assert (test["den_df"], test["p"]) == pytest.approx((type3["den_df"], type3["p"]), rel=1e-6)
    for factors, weights in product(model["lsmeans"], ["proportional", "equal"]):
        means, cells = (
            fit.means(*factors[::-1], bootstrap=0, weights=weights).table,
            wanted["lsmeans"][":".join(factors)][weights],
        )
        cells.sort(key=lambda cell: model["factors"][factors[0]].index(cell["cell"][factors[0]]))
        np.testing.assert_allclose(means.log_odds, [cell["estimate"] for cell in cells], rtol=0, atol=1e-9)
        np.testing.assert_allclose(means.se, [cell["se"] for cell in cells], rtol=1e-6)


def sas_figures(fit, model):
    """Our figures under the keys of the listings."""
    per_df = fit.to_dict()["chi_square_per_df"]
    figures = {
        "minus2_log_pl": -2 * fit.log_likelihood,
        "gen_chisq": per_df * (model["n_rows"] - len(fit.table)),
        "gen_chisq_per_df": per_df,
    }
    for row in fit.random_table.itertuples():
        figures |= {
            f"variances/{row.random_effect}": row.variance,
            f"variances_se/{row.random_effect}": row.variance_se,
        }
    for test in fit.to_dict()["tests"]:
        figures |= {f"kr/type3/{test['term']}/{key}": test[key.lower()] for key in ("num_df", "den_df", "F", "p")}
    for factor in model["factors"]:
        means = fit.means(factor, bootstrap=0, weights="equal")
        for index, row in enumerate(means.table.itertuples()):
            figures |= {
                f"lsmeans/{factor}/equal/{index}/{key}": value
                for key, value in {"estimate": row.log_odds, "se": row.se, "df": row.df}.items()
            }
        for row in means.differences.itertuples():
            difference = {"estimate": np.log(row.odds_ratio), "se": row.se, "den_df": row.df, "p": row.p}
            figures |= {
                f"lsmean_differences/{row.level} - {row.versus}/{key}": value for key, value in difference.items()
            }
    return figures


@pytest.mark.parametrize("name", SAS)
def test_sas_listings_to_their_printed_digits(fit_golden, golden, name):
    ours = sas_figures(*fit_golden(name, "rspl"))
    for key, printed in golden(f"published/{name}.json")["figures"]["RSPL"].items():
        if printed.startswith("<"):
            assert ours[key] < float(printed[1:]), key
        else:
            # The objective is printed to more digits than SAS converges to.
            half_unit = 0.5 * 10.0 ** -len(printed.partition(".")[2])
            assert ours[key] == pytest.approx(float(printed), abs=1e-6 if key == "minus2_log_pl" else half_unit), key
