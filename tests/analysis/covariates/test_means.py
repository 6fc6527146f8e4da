import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from scorelens.analysis.covariates.reference_grid import over_subjects

import scorelens
from scorelens import InputError

VOXCELEB = "voxceleb/resnetse34v2_H-eval_scores.csv.gz"
LONDON = "london/dlib_resnet_smiling_x_neutral.csv"


def test_the_strata_mark_the_planted_effects_and_not_the_nulls(fit):
    table = fit.strata(bootstrap=200).table
    marked = table[table.exceeds.map(bool) & (table.by == "Bad")].groupby("factor")["level"].agg(set).to_dict()
    assert marked == {
        "expression_pair": {"Neutral/Neutral", "Smile/Smile"},
        "glasses_pair": {"No/No", "Yes/Yes"},
        "race": {"Asian"},
        "age_band": {"Typical", "Older"},
        "same_location": {"True"},
    }
    assert ((table.wide_lower <= table.lower) & (table.lower < table.rate) & (table.upper <= table.wide_upper)).all()


def test_an_empty_cell_is_not_estimable(pairs):
    rows = pairs[(pairs.gender == "Male") | (pairs.probe_glasses == "No")]
    fit = scorelens.fit_glmm("verified ~ gender*probe_glasses + (1|subject)", rows)
    means = fit.means("probe_glasses", by="gender", bootstrap=20)
    assert [row["rate"] is None for row in means.to_dict()["rows"]] == [False, True, False, False]
    assert [row["rate"] is None for row in means.to_dict()["marginal"]] == [False, True]
    assert "Not estimable for probe_glasses: Yes in Female" in " ".join(means.notes)


@pytest.mark.parametrize(
    ("factor", "by", "message"),
    [("date_diff", None, "is a number"), ("rase", None, "Did you mean 'race'"), ("race", "race", "itself")],
)
def test_bad_means(fit, factor, by, message):
    with pytest.raises(InputError, match=message):
        fit.means(factor, by)


def test_a_level_without_failures_is_not_certain():
    subject = np.repeat(np.arange(200), 6)
    data = pd.DataFrame(
        {"subject": subject, "small": subject < 22, "verified": (np.arange(1200) % 100 != 99) | (subject < 22)}
    )
    level = scorelens.fit_glmm("verified ~ small", data).means("small", bootstrap=100).table.iloc[1]
    assert (level.observed, level.exceeds) == (1, [])
    assert level.lower < 0.99


def test_two_meanings_of_a_rate(simulated):
    assert (round(expit(2), 3), round(over_subjects(np.array([2.0]), 2.0)[0], 3)) == (0.881, 0.775)
    data = simulated(lambda d: 2 - d.luck.mean(), subject_sd=2)
    typical, marginal = (
        scorelens.fit_glmm("verified ~ a + (1|subject)", data, method).means("a", bootstrap=0)
        for method in ("auto", "rmpl")
    )
    assert typical.table.rate.tolist() == pytest.approx([0.881] * 2, abs=0.025)
    assert typical.table.average_rate.tolist() == pytest.approx(typical.table.observed.tolist(), abs=0.01)
    assert marginal.table.rate.tolist() == pytest.approx(marginal.table.average_rate.tolist())
    assert marginal.table.rate.tolist() == pytest.approx(marginal.table.observed.tolist(), abs=0.01)
    assert [means.figure().layout.yaxis.title.text for means in (typical, marginal)] == [
        "Verification rate of a typical subject",
        "Verification rate averaged over subjects",
    ]


def test_an_odds_ratio_is_that_of_the_two_by_two_table():
    data = pd.DataFrame({"g": ["a", "b"], "k": [30, 10], "n": [50, 40]})
    contrast = scorelens.fit_glmm("k/n ~ g", data).means("g", bootstrap=0).differences.iloc[0]
    margin = np.exp(1.959964 * np.sqrt(1 / 30 + 1 / 20 + 1 / 10 + 1 / 30))  # Woolf's
    assert [
        contrast.difference,
        contrast.odds_ratio,
        contrast.odds_ratio_lower,
        contrast.odds_ratio_upper,
    ] == pytest.approx([0.35, 4.5, 4.5 / margin, 4.5 * margin], rel=1e-5)
    assert contrast.significant


@pytest.mark.slow
def test_bootstrap_matches_refits_by_glmmtmb(real, expected):
    wanted = expected["models"][2]
    fit = scorelens.fit_glmm(wanted["formula"], scorelens.mated_pairs(real(VOXCELEB), wanted["fmr"]), wanted["method"])
    for row in fit.means("Gender").to_dict()["rows"]:
        interval = wanted["bootstrap_means"]["Gender"][row["level"]]
        assert {key: row[key] for key in interval} == pytest.approx(interval, abs=0.002)


def test_separated_poses_do_not_distort_other_means(real):
    fit = scorelens.fit_glmm("verified ~ pose_pair + gender + (1|subject)", scorelens.mated_pairs(real(LONDON)))
    assert "pose_pair = front/profile (0 of 204)" in " ".join(fit.notes)
    means = fit.means("gender", bootstrap=0).table
    assert means.rate.tolist() == pytest.approx(means.observed.tolist(), abs=0.02)
