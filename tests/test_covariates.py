from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import expit, logit
from scorelens.analysis.covariates.intervals import Evidence
from scorelens.analysis.demo.definition import Definition

import scorelens
from scorelens import InputError, Study

SAMPLES = pd.DataFrame(
    {
        "image": ["a1", "a2", "b1", "b2"],
        "subject": ["a", "a", "b", "b"],
        "gender": ["f", None, "m", "m"],
        "face": ["Smile", "Neutral", "Smile", "Smile"],
        "focus": [1.0, 3.0, 5.0, 4.5],
        "date": pd.to_datetime(["2024-01-01", "2024-01-31", "2024-03-01", "2024-02-28"]),
    }
)


def covariates_of(study):
    return scorelens.mated_pairs(study).iloc[:, 6:].astype(object).to_dict("list")


def test_pair_covariates():
    found = covariates_of(
        Study.from_matrix([[9, 1], [2, 8]], probe_ids=["a2", "b2"], gallery_ids=["a1", "b1"], covariates=SAMPLES)
    )
    assert {name: values for name, values in found.items() if not name.endswith("_date")} == {
        "gender": ["f", "m"],
        "probe_face": ["Neutral", "Smile"],
        "gallery_face": ["Smile", "Smile"],
        "face_pair": ["Smile/Neutral", "Smile/Smile"],
        "same_face": [False, True],
        "probe_focus": [3, 4.5],
        "gallery_focus": [1, 5],
        "focus_diff": [2, 0.5],
        "date_diff": [30, 2],
    }


def test_a_pair_of_a_symmetric_study_has_no_order():
    values = np.kron(np.eye(2), np.ones((2, 2)))
    found = covariates_of(
        Study.from_matrix(values, probe_ids=SAMPLES.image, gallery_ids=SAMPLES.image, covariates=SAMPLES)
    )
    assert (found["face_pair"], found["focus_min"], found["focus_max"]) == (
        ["Neutral/Smile", "Smile/Smile"],
        [1, 4.5],
        [3, 5],
    )
    assert not [name for name in found if name.startswith(("probe_", "gallery_"))]


def test_the_demo_has_the_design_of_gbu(demo, pairs):
    cells = scorelens.inspect(demo).table
    assert (len(demo.subjects), len(cells), demo.partitions) == (437, 9, ["Good", "Bad", "Ugly"])
    assert cells[["probes", "gallery", "mated"]].drop_duplicates().to_numpy().tolist() == [[1085, 1085, 3297]]
    assert pairs.groupby("partition").verified.mean().tolist() == pytest.approx([0.98, 0.80, 0.15], abs=0.015)
    assert pairs.groupby("probe_setting").probe_location.nunique().to_dict() == {"Indoor": 7, "Outdoor": 3}


def test_the_demo_is_called_synthetic_everywhere(demo, fit):
    analyses = (scorelens.inspect, scorelens.verify, scorelens.identify, scorelens.predict, scorelens.meta)
    for result in (
        *(analysis(demo) for analysis in analyses),
        fit,
        fit.strata(0),
        fit.means("race", bootstrap=0),
        fit.contour("focus"),
    ):
        assert "These data are synthetic." in result.notes
        assert "synthetic" in result.figure().layout.title.text


def test_the_fit_recovers_the_planted_effects(fit, pairs):
    definition, x = Definition.read(), fit.x
    planted = definition.planted_log_odds(pairs)
    truth = np.linalg.lstsq(x, planted)[0]
    np.testing.assert_allclose(x @ truth, planted, atol=1e-8)  # the model can express them
    errors = (fit.estimates - truth)[3:]  # past the partitions' intercepts
    covariance = fit.covariance[3:, 3:]
    assert stats.chi2.sf(errors @ np.linalg.solve(covariance, errors), len(errors)) > 0.01
    assert np.abs(errors / np.sqrt(covariance.diagonal())).max() < 3.5
    assert fit.sds[0] == pytest.approx(definition.random_sd["subject"], abs=0.15)
    assert fit.sds[1] == pytest.approx(definition.random_sd["location"], abs=0.3)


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


def test_the_contour_map_follows_the_planted_surface(fit):
    found = fit.contour("focus", "Ugly")
    table, (mean, sd) = found.table, Definition.read().measurements["focus"]
    p, g = (table.probe_focus - mean) / sd, (table.gallery_focus - mean) / sd
    planted = 0.36 * (p + g) - 0.02 * (p**3 + g**3) - 0.12 * (p - g) ** 2
    assert np.abs(np.log(table.odds_ratio) - planted).mean() < 0.15
    assert np.hypot(p, g).max() < 3.5
    assert np.isnan(found.odds_ratios[0, -1])


def test_a_map_moves_the_difference_and_averages_an_interaction(pairs):
    fit = scorelens.fit_glmm("verified ~ gender*probe_focus + focus_diff + (1|subject)", pairs)
    found, beta = fit.contour("focus"), fit.table.set_index("term").estimate
    slope = beta["probe_focus"] + beta["genderMale:probe_focus"] * (pairs.gender == "Male").mean()
    table = found.table
    wanted = (
        slope * (table.probe_focus - found.median)
        + beta["focus_diff"] * (table.probe_focus - table.gallery_focus).abs()
    )
    np.testing.assert_allclose(np.log(table.odds_ratio), wanted, atol=1e-9)


def test_derived_covariates_move_with_their_parents(pairs):
    """Three ways to write one model give one set of means."""

    def rates(terms, factor):
        return (
            scorelens.fit_glmm(f"verified ~ {terms} + (1|subject)", pairs)
            .means(factor, bootstrap=0)
            .table.rate.tolist()
        )

    crossed = rates("probe_expression*gallery_expression", "probe_expression")
    assert rates("probe_expression + gallery_expression + same_expression", "probe_expression") == pytest.approx(
        crossed, abs=1e-6
    )
    assert rates("probe_expression + expression_pair", "probe_expression") == pytest.approx(crossed, abs=1e-6)
    assert rates("expression_pair + same_expression", "expression_pair") == pytest.approx(
        rates("expression_pair", "expression_pair"), abs=1e-6
    )


def test_an_empty_cell_is_not_estimable(pairs):
    rows = pairs[(pairs.gender == "Male") | (pairs.probe_glasses == "No")]
    fit = scorelens.fit_glmm("verified ~ gender*probe_glasses + (1|subject)", rows)
    found = fit.means("probe_glasses", by="gender", bootstrap=20)
    assert [row["rate"] is None for row in found.to_dict()["rows"]] == [False, True, False, False]
    assert [row["rate"] is None for row in found.to_dict()["marginal"]] == [False, True]
    assert "Not estimable for probe_glasses: Yes in Female" in " ".join(found.notes)


def test_model_based_intervals_are_joint(pairs):
    table = scorelens.fit_glmm("verified ~ race", pairs).means("race", bootstrap=0).table
    error = (table.pairs * table.observed * (1 - table.observed)) ** -0.5
    np.testing.assert_allclose(table.upper, expit(logit(table.observed) + stats.norm.isf(0.025 / 4) * error), atol=1e-6)


def test_rules_for_intervals(fit):
    values, draws = np.array([0.0, 1.0]), np.random.default_rng(0).normal([0, 1], 0.01, (2000, 2))
    many = Evidence(fit, values, np.eye(len(fit.estimates))[:2], draws, None)
    np.testing.assert_allclose(many.bounds(), np.quantile(draws, [0.0125, 0.9875], axis=0))
    few_replicates = replace(many, replicates=draws[:400])
    np.testing.assert_allclose(
        few_replicates.bounds()[1], values + 2.241403 * draws[:400].std(axis=0, ddof=1), atol=1e-6
    )
    assert many.bounds(np.array([True, False]))[1] == pytest.approx(
        [2.241403 * fit.covariance[0, 0] ** 0.5, many.bounds()[1, 1]]
    )


@pytest.mark.parametrize(
    ("factor", "by", "message"),
    [("date_diff", None, "is a number"), ("rase", None, "Did you mean 'race'"), ("race", "race", "itself")],
)
def test_bad_means(fit, factor, by, message):
    with pytest.raises(InputError, match=message):
        fit.means(factor, by)


def test_the_proposal_says_what_it_skips(pairs):
    extra = {"site": "x", "sex": pairs.gender, "name": pairs.subject, "height": pairs.age.mask(pairs.index % 10 == 0)}
    proposal = scorelens.propose_model(pairs.assign(**extra))
    assert proposal.skipped == {
        "age": "already cut into bands",
        "site": "constant",
        "name": "like an id",
        "height": "10% missing",
        "sex": "aliased with other columns",
    }
    formula = str(proposal.formula)
    assert formula.startswith("verified ~ partition + ")
    assert formula.endswith(" + (1|subject) + (1|gallery_location + probe_location)")
    assert formula.count("poly(") == 2
    assert "poly(probe_focus, gallery_focus, 2)" in formula
    assert "score" not in formula


def test_a_level_without_failures_is_not_certain():
    subject = np.repeat(np.arange(200), 6)
    data = pd.DataFrame(
        {"subject": subject, "small": subject < 22, "verified": (np.arange(1200) % 100 != 99) | (subject < 22)}
    )
    level = scorelens.fit_glmm("verified ~ small", data).means("small", bootstrap=100).table.iloc[1]
    assert (level.observed, level.exceeds) == (1, [])
    assert level.lower < 0.99


def test_the_proposal_simplifies_a_surface_that_the_data_cannot_carry(pairs):
    ages = pairs[["verified", "subject"]].assign(
        gallery_age=pairs.age, probe_age=pairs.age + pairs.index % 2, raw_score=pairs.score
    )
    proposal = scorelens.propose_model(ages)
    assert str(proposal.formula) == "verified ~ probe_age + gallery_age + (1|subject)"
    assert proposal.skipped == {"raw_score": "another score"}
