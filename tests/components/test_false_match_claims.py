"""Each sentence and figure of the model of false matches, against its own table."""

import re

import numpy as np
import pytest
from scorelens.analysis.glmm.formula import parse
from scorelens.components.covariates.page.bands import with_band
from scorelens.components.wording import level_name, spoken

import scorelens
from tests.components.test_model_claims import named
from tests.support.false_match_simulation import DOUBLINGS, SHARES, simulated

PERCENT = r"([\d.]+)%"


@pytest.fixture(scope="module", params=range(4))
def summary(request):
    seed = request.param
    study = simulated(seed, list(SHARES)[seed % 3], DOUBLINGS["among women"], subjects=(40, 200)[seed % 2])
    formula = "matched ~ gender_pair + same_site + which_site_both_have + age_mean + age_diff"
    return scorelens.model(study, formula, fmr=0.01, errors="false_matches")


def test_the_opening_finding_says_of_each_factor_what_its_test_does(summary):
    finding, tests = summary.findings[0], summary.fit.verdicts.set_index("term")
    differs, unknown = named(finding, "held equal, the FMR differs by"), named(finding, "whether the FMR differs by")
    for factor, means in summary.means.items():
        test = tests.loc[factor]
        assert (spoken(factor) in differs) == (test.p < 0.05)
        assert (spoken(factor) in unknown) == (test.p >= 0.05 and test.move_at_most >= 1.25)
        assert test.p < 0.05 or not means.table.exceeds.map(bool).any()
        for row in means.table.itertuples():
            level = re.escape(level_name(factor, row.level))
            if said := re.search(rf"{PERCENT} \({PERCENT} to {PERCENT}\) for {level}[ .]", finding):
                assert np.array(said.groups(), float) / 100 == pytest.approx([row.rate, row.lower, row.upper], rel=5e-3)
    assert ("largest clear difference" in finding) == summary.table.exceeds.map(bool).any()


def test_the_figures_draw_the_tables_on_a_logarithmic_axis(summary):
    figure = summary.figure()
    points = [y for trace in figure.data if trace.mode == "markers" for y in trace.y if y is not None]
    assert sorted(points) == pytest.approx(sorted(summary.table.rate))
    low, high = 10 ** np.array(figure.layout.yaxis.range)
    assert (figure.layout.yaxis.type, low < min(points), high > summary.table.upper.max()) == ("log", True, True)

    cells, drawn = summary.group_map.table.query("false_matches > 0"), summary.group_map.figure()
    names = list(drawn.layout.xaxis.ticktext)
    shown = [
        drawn.data[1].z[names.index(row.probe_group)][names.index(row.gallery_group)] for row in cells.itertuples()
    ]
    assert 10 ** np.array(shown) == pytest.approx(cells.rate.to_numpy())
    lie_apart = summary.group_map.table.lower.max() > summary.group_map.table.upper.min()
    assert summary.group_map.findings[0].startswith("By ") == lie_apart


def test_an_effect_is_called_small_only_with_enough_data():
    def finding(subjects):
        study = simulated(0, "none", np.full(3, 0.01), subjects)
        return scorelens.false_match_model(study, "matched ~ same_site", fmr=0.01).means("same_site").findings[0]

    assert finding(60) == "The data cannot tell whether the FMR differs by same site."
    assert finding(500) == "The FMR moves by less than a factor of 1.25 with same site."


def test_a_report_can_have_both_kinds_of_error_each_with_its_own_formula():
    formulas = {"formula": "verified ~ gender + (1|subject)", "false_match_formula": "matched ~ same_gender"}
    both = ["false_non_matches", "false_matches"]
    study, settings = scorelens.load_example(), {"sections": "covariates", "fmr": 0.01, "bootstrap": 0}
    report = scorelens.report(study, errors=both, **settings, **formulas)
    assert [each.code for each in report.chapters[0].exhibits if each.code] == list(formulas.values())
    alone = scorelens.report(study, errors="false_matches", formula="matched ~ same_glasses", **settings)
    assert [each.code for each in alone.chapters[0].exhibits if each.code] == ["matched ~ same_glasses"]
    with pytest.raises(scorelens.InputError, match="two values of 'gender'"):
        scorelens.report(study, errors=both, false_match_formula="matched ~ gender", **settings)


def test_bands_take_the_place_of_a_numbers_mean(demo):
    assert str(with_band(parse("matched ~ age_mean + age_diff"), demo, "age")) == "matched ~ age_band_pair + age_diff"
