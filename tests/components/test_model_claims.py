"""Each sentence and figure of the covariate model, against its own table."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from scorelens.analysis.glmm.formula import parse
from scorelens.analysis.study.covariates import Band
from scorelens.components.covariates.page.bands import with_band
from scorelens.components.exhibit import exhibits
from scorelens.components.wording import level_name, spoken
from statsmodels.stats.multitest import multipletests

import scorelens
from scorelens import InputError

REAL = ["london/dlib_resnet_smiling_x_neutral.csv", "london/lbp_smiling_x_neutral.csv"]
VOXCELEB = "voxceleb/resnetse34v2_H-eval_scores.csv.gz"
RATE = r"(\d+\.\d%|under 0\.1%|over 99\.9%)"


def random_fit(seed):
    random = np.random.default_rng(seed)
    subjects, each = random.choice([15, 60, 300]), random.choice([4, 30])
    subject = np.repeat(np.arange(subjects), each)
    data = pd.DataFrame(
        {
            "subject": subject,
            "site": np.array(list("ABC"))[subject % 3],
            "light": random.choice(["dim", "bright"], len(subject)),
            "probe_focus": random.normal(size=len(subject)),
            "gallery_focus": random.normal(size=len(subject)),
        }
    )
    site, light, focus, sd = random.choice([0, 0.4, 1.5], 4)
    log_odds = site * (data.site == "B") + light * (data.light == "dim") + focus * data.probe_focus
    data["verified"] = random.random(len(data)) < expit(1 + log_odds + random.normal(0, sd, subjects)[subject])
    return scorelens.fit_glmm("verified ~ site + light + poly(probe_focus, gallery_focus, 2) + (1|subject)", data)


@pytest.fixture(scope="module", params=["demo", *REAL, pytest.param(VOXCELEB, marks=pytest.mark.slow), *range(12)])
def model(request):
    if isinstance(request.param, int):
        return random_fit(request.param)
    study = (
        request.getfixturevalue("demo") if request.param == "demo" else request.getfixturevalue("real")(request.param)
    )
    return scorelens.model(study, bootstrap=0).fit


def named(finding, start):
    """The names in the sentence that starts so."""
    sentence = re.search(f"{start} (.*?)\\.( |$)", finding)
    return set(re.split(", | and with | and | or ", sentence[1])) if sentence else set()


def is_rounded(text, rate):
    if text[0] in "uo":
        return rate < 0.001 if text[0] == "u" else rate > 0.999
    return abs(float(text[:-1]) / 100 - rate) <= 0.0005001


def test_the_opening_finding_says_of_each_factor_what_its_test_does(model):
    strata = model.strata(bootstrap=0)
    (finding,), tests = strata.findings, model.verdicts.set_index("term")
    differs, unknown = (
        named(finding, "held equal, verification differs by"),
        named(finding, "whether verification differs by"),
    )
    small = named(finding, "under 2 points with")
    for means in strata.means:
        name, test = spoken(means.factor), tests.loc[means.factor]
        interactions = tests.p[[term for term in tests.index if means.factor in term.split(":") and ":" in term]]
        is_idle = test.p >= 0.05 and not (interactions < 0.05).any()
        assert (name in differs) == (test.p < 0.05)
        assert (name in small) == (is_idle and test.move_at_most < 0.02)
        assert (name in unknown) == (is_idle and test.move_at_most >= 0.02)
        assert not (is_idle and (means.table.exceeds.map(bool).any() or means.differences.significant.any()))
    assert tests.p_holm.tolist() == pytest.approx(multipletests(tests.p, method="holm")[1].tolist())


def test_the_largest_difference_is_the_largest_that_is_marked(model):
    strata = model.strata(bootstrap=0)
    (finding,), table = (
        strata.findings,
        pd.concat([means.differences.assign(factor=means.factor) for means in strata.means]),
    )
    marked = table[table.significant].reset_index(drop=True)
    assert ("largest clear difference" in finding) == (len(marked) > 0)
    if len(marked):
        widest = marked.loc[marked.difference.abs().idxmax()]
        assert f"is in {spoken(widest.factor)}" in finding
        assert "the rate of a typical subject is" in finding
        rows = next(means.table for means in strata.means if means.factor == widest.factor)
        rows = rows[rows.level.isin([widest.level, widest.versus]) & (rows.by.isna() | (rows.by == widest.by))]
        for row in rows.itertuples():
            level = re.escape(level_name(widest.factor, row.level))
            said = re.search(rf"{RATE} \({RATE} to {RATE}\) for {level}[ .]", finding).groups()
            assert all(map(is_rounded, said, (row.rate, row.lower, row.upper)))


def test_the_strata_plot_draws_the_tables_rates_and_intervals(model):
    strata = model.strata(bootstrap=0)
    table, traces = strata.table.dropna(subset="rate"), strata.figure().data
    points = [y for trace in traces if trace.mode == "markers" for y in trace.y if y is not None]
    ends = np.concatenate([np.reshape(trace.y, (-1, 3))[:, :2] for trace in traces if trace.mode == "lines"])
    assert sorted(points) == pytest.approx(sorted(table.rate))
    assert np.sort(ends, axis=0) == pytest.approx(np.sort(table[["lower", "upper"]], axis=0))


def test_the_count_of_significant_terms_and_the_hardest_subjects(model):
    assert f"at 5%: {(model.tests.p < 0.05).sum()} of {len(model.tests)} term" in model.findings[0]
    effects = model.random_effects()
    subjects = effects.levels[effects.levels.grouping == "subject"]
    (finding,), clear = effects.findings, subjects[subjects.effect_upper < 0]
    assert ("estimated as zero" in finding) == (model.variances["subject"] == 0)
    assert ("The lowest estimate" in finding) == (len(clear) > 0)
    if len(clear):
        assert f"{len(clear)} of {len(subjects):,}. The lowest estimate is that of {clear.level.iloc[0]}," in finding
        assert min(effects.figure().data[0].y) == subjects.effect.min()


@pytest.mark.parametrize("seed", range(12))
def test_a_map_and_a_curve_name_only_what_their_intervals_show(seed):
    fit = random_fit(seed)
    drawn, curve = fit.contour("focus"), fit.curve("probe_focus")
    points, (surface, veil, _) = drawn.table, drawn.figure().data
    assert ("higher around" in drawn.findings[0]) == (points.lower > 1).any()
    assert ("lower around" in drawn.findings[0]) == (points.upper < 1).any()
    shown = ~np.isnan(surface.z)
    assert 2 ** surface.z[shown] == pytest.approx(points.odds_ratio.to_numpy(), rel=1e-5)
    assert (veil.z[shown] == 1).tolist() == ((points.lower <= 1) & (points.upper >= 1)).tolist()

    said = re.findall(RATE, curve.findings[0])
    assert bool(said) == (fit.tests.p.iloc[-1] < 0.05)
    assert all(map(is_rounded, said, curve.table[["rate", "lower", "upper"]].iloc[[0, -1]].to_numpy().ravel()))
    assert curve.figure().data[1].y == pytest.approx(curve.table.rate.to_numpy())


def test_an_effect_is_called_small_only_with_enough_data():
    def finding(trials):
        cells = pd.DataFrame({"light": ["dim", "bright"], "k": 0.9 * trials, "n": trials})
        return scorelens.fit_glmm("k/n ~ light", cells).means("light", bootstrap=0).findings[0]

    assert finding(100) == "The data cannot tell whether verification differs by light."
    assert finding(100_000) == "Verification moves by under 2 points with light."


def test_tables_and_sentences_give_the_wider_interval(fit):
    means = fit.means("glasses_pair", bootstrap=60)
    shown = {column.header: column.cells for column in exhibits(means)[0].tables[0].readable()}
    assert shown["95% interval"] == [
        f"{row.wide_lower:.1%} to {row.wide_upper:.1%}" for row in means.table.itertuples()
    ]
    assert f"({shown['95% interval'][means.table.rate.argmin()]})" in means.findings[0]


def test_a_fit_that_did_not_converge_gives_no_p_value():
    fit = random_fit(1)
    assert fit.tests.p.min() < 0.05
    stuck = replace(fit, estimate=replace(fit.estimate, converged=False))
    strata = stuck.strata(bootstrap=0)
    assert pd.concat([stuck.tests.p, stuck.table.p, strata.means[0].differences.p]).isna().all()
    assert not strata.table.exceeds.map(bool).any()
    assert not stuck.contour("focus").is_clear.any()
    assert (
        strata.findings
        == stuck.findings
        == ["The model gives no test, so nothing can be concluded from it: see its notes."]
    )


def test_a_confidence_level_reaches_every_interval_and_label():
    summary = scorelens.model(scorelens.load_example(), fmr=0.01, bootstrap=0, confidence="80%")
    fit = summary.fit
    results = [summary, fit, summary.means["gender"], fit.curve("probe_focus"), fit.what_if({}), fit.random_effects()]
    for result in results:
        captions = " ".join(exhibit.caption + exhibit.method for exhibit in exhibits(result))
        labels = re.findall(r"(\d+)% interval", result._repr_html_() + captions + result.figure().to_json())
        assert set(labels) == {"80"}
    odds = summary.means["gender"].differences.iloc[0]
    assert np.log(odds.odds_ratio_upper / odds.odds_ratio) == pytest.approx(1.2815516 * odds.se)


def test_the_methods_count_the_pairs_that_were_modelled(real):
    summary = scorelens.model(real(REAL[0]), bootstrap=0)
    assert "each of 2,500 pairs of 100 subjects" in exhibits(summary)[-1].method


def test_bands_say_where_they_are_cut_and_keep_interactions(demo):
    note = "The bands of age: Younger is up to 23, Typical is over 23 to 29, Older is over 29."
    assert note in scorelens.model(demo, "verified ~ age_band", bootstrap=0).notes
    banded = with_band(parse("verified ~ gender*age + poly(age, 2) + (1|subject)"), demo, "age")
    assert str(banded) == "verified ~ gender + age_band + gender:age_band + (1|subject)"
    with pytest.raises(InputError, match="a different one for each band"):
        Band.typed("age", "23, 29", "a, b, c, a")


def test_a_study_without_covariates_has_no_model_in_its_report(examples):
    study = scorelens.load(examples / "matrix.csv", subject_pattern="(S..)_")
    report = scorelens.report(study, sections=["data", "covariates"])
    assert "no covariates yet" in report.left_out["Conditions that matter"]
