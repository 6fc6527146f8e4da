import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from scipy.stats import chi2

import scorelens
from scorelens import InputError

CELLS = pd.DataFrame(
    {
        "site": ["A", "A", "B", "B", "B"],
        "cam": ["a1", "a2", "b1", "b2", "b3"],
        "k": [80, 180, 30, 50, 120],
        "n": [100, 300, 100, 100, 200],
    }
)


def written_out(cells):
    pairs = cells.loc[cells.index.repeat(cells.n)]
    return pairs.assign(y=pairs.groupby(level=0).cumcount() < pairs.k)


@pytest.mark.parametrize(
    ("formula", "cameras"),
    [
        ("y ~ site + site:cam", CELLS.cam),
        ("y ~ site + cam", CELLS.cam),
        ("y ~ site/cam", ["c1", "c2", "c1", "c2", "c3"]),
    ],
)
def test_cameras_are_averaged_within_their_site(formula, cameras):
    fit = scorelens.fit_glmm(formula, written_out(CELLS.assign(cam=cameras)))
    cells = CELLS.assign(log_odds=logit(CELLS.k / CELLS.n), variance=1 / CELLS.k + 1 / (CELLS.n - CELLS.k))
    sites = cells.groupby("site")
    weighted = [np.average(site.log_odds, weights=site.n) for _, site in sites]
    assert fit.means("site", bootstrap=0).table.rate.tolist() == pytest.approx(expit(weighted), abs=1e-6)
    equal = sites.log_odds.mean()
    assert fit.means("site", bootstrap=0, weights="equal").table.log_odds.tolist() == pytest.approx(
        equal.tolist(), abs=1e-6
    )
    wald = (equal["A"] - equal["B"]) ** 2 / (sites.variance.sum() / sites.size() ** 2).sum()
    assert fit.tests.p[0] == pytest.approx(chi2.sf(wald, 1), rel=1e-4)


def test_a_camera_brings_its_site_along_and_cannot_stand_at_another():
    fit = scorelens.fit_glmm("y ~ site + cam", written_out(CELLS))
    assert fit.means("cam", bootstrap=0).table.rate.tolist() == pytest.approx((CELLS.k / CELLS.n).tolist(), abs=1e-6)
    with pytest.raises(InputError, match="No pair can have site = A: the other choices make it B"):
        fit.what_if({"site": "A", "cam": "b1"})
