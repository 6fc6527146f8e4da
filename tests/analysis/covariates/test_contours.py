import numpy as np
import pandas as pd
from scorelens.analysis.demo.definition import Definition

import scorelens


def test_the_contour_map_follows_the_planted_surface(fit):
    contour = fit.contour("focus", "Ugly")
    table, (mean, sd) = contour.table, Definition.read().measurements["focus"]
    p, g = (table.probe_focus - mean) / sd, (table.gallery_focus - mean) / sd
    planted = 0.36 * (p + g) - 0.02 * (p**3 + g**3) - 0.12 * (p - g) ** 2
    assert np.abs(np.log(table.odds_ratio) - planted).mean() < 0.15
    assert np.hypot(p, g).max() < 3.5
    assert np.isnan(contour.odds_ratios[0, -1])


def test_a_map_moves_the_difference_and_averages_an_interaction(pairs):
    fit = scorelens.fit_glmm("verified ~ gender*probe_focus + focus_diff + (1|subject)", pairs)
    contour, beta = fit.contour("focus"), fit.table.set_index("term").estimate
    slope = beta["probe_focus"] + beta["genderMale:probe_focus"] * (pairs.gender == "Male").mean()
    table = contour.table
    wanted = (
        slope * (table.probe_focus - contour.median)
        + beta["focus_diff"] * (table.probe_focus - table.gallery_focus).abs()
    )
    np.testing.assert_allclose(np.log(table.odds_ratio), wanted, atol=1e-9)


def test_a_map_of_nothing_is_clear_somewhere_about_as_rarely_as_its_level_says():
    clear = []
    for seed in range(60):
        random = np.random.default_rng(seed)
        columns = {
            "y": random.random(400) < 0.7,
            "probe_f": random.normal(size=400),
            "gallery_f": random.normal(size=400),
        }
        fit = scorelens.fit_glmm("y ~ poly(probe_f, gallery_f, 2)", pd.DataFrame(columns), confidence=0.8)
        clear.append(fit.contour("f").is_clear.any())
        assert not clear[-1] or fit.tests.p[0] < 0.2
    assert 1 <= sum(clear) <= 16
