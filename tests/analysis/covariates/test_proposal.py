import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import scorelens

LONDON = "london/dlib_resnet_smiling_x_neutral.csv"
VOXCELEB = "voxceleb/resnetse34v2_H-eval_scores.csv.gz"


def test_the_proposal_says_what_it_skips(pairs):
    extra = {"site": "x", "sex": pairs.gender, "name": pairs.subject, "height": pairs.age.mask(pairs.index % 10 == 0)}
    proposal = scorelens.propose_model(pairs.assign(**extra))
    assert proposal.skipped == {
        "age": "already cut into bands",
        "site": "constant",
        "name": "like an id",
        "height": "10% missing",
        "sex": "goes with gender",
    }
    formula = str(proposal.formula)
    assert formula.startswith("verified ~ partition + ")
    assert formula.endswith(" + (1|subject) + (1|gallery_location + probe_location)")
    assert formula.count("poly(") == 2
    assert "poly(probe_focus, gallery_focus, 2)" in formula
    assert "score" not in formula


def test_the_proposal_simplifies_a_surface_that_the_data_cannot_carry(pairs):
    ages = pairs[["verified", "subject"]].assign(
        gallery_age=pairs.age, probe_age=pairs.age + pairs.index % 2, raw_score=pairs.score
    )
    proposal = scorelens.propose_model(ages)
    assert str(proposal.formula) == "verified ~ probe_age + gallery_age + (1|subject)"
    assert proposal.skipped == {"raw_score": "another score"}


@pytest.mark.parametrize(
    "name", [LONDON, "london/lbp_smiling_x_neutral.csv", "london/dlib_resnet_all_1020x1020.csv.gz", VOXCELEB]
)
def test_the_proposed_model_fits(real, name):
    pairs = scorelens.mated_pairs(real(name))
    fit = scorelens.fit_glmm(scorelens.propose_model(pairs).formula, pairs)
    assert fit.converged
    assert fit.covariance.diagonal().max() < 10**2
    means = fit.strata(bootstrap=0).table
    assert np.isfinite(means[["rate", "lower", "upper"]]).all(axis=None)


@pytest.mark.parametrize("fmr", [0.001, 0.01])
@pytest.mark.parametrize("name", [LONDON, "london/lbp_smiling_x_neutral.csv"])
def test_on_london_the_proposal_finds_pose_and_gives_its_observed_rates(real, name, fmr):
    summary = scorelens.model(real(name), fmr=fmr, bootstrap=0)
    assert summary.findings[0].startswith("With the other conditions held equal, verification differs by pose")
    assert "leaves out what goes closely with it: view, detector" in " ".join(summary.notes)
    means = summary.means["pose_pair"].table.set_index("level").rate
    for (gallery, probe), rate in summary.pairs.table.groupby(["gallery_pose", "probe_pose"]).verified.mean().items():
        chosen = summary.fit.what_if({"probe_pose": probe, "gallery_pose": gallery}).table.rate[0]
        assert abs(chosen - rate) < (0.1 if rate else 0.03)
        assert chosen == pytest.approx(means[f"{gallery}/{probe}"], rel=1e-9)


def test_the_demos_proposal_finds_the_planted_effects_and_no_null(pairs):
    tests = scorelens.fit_glmm(scorelens.propose_model(pairs).formula, pairs).tests
    assert set(tests.term[tests.p < 0.05]) == {
        *("partition", "race", "age_band", "expression_pair", "glasses_pair", "lighting_pair", "same_location"),
        *("date_diff", "poly(probe_focus, gallery_focus, 2)", "poly(probe_edge_density, gallery_edge_density, 2)"),
    }


@pytest.mark.parametrize("order", [1, -1])
def test_of_covariates_that_go_together_the_cause_enters(simulated, order):
    random = np.random.default_rng(3)
    data = simulated(lambda d: 1.5 * d.a + d.x)
    stand_ins = {
        "like_a": data.a ^ (random.random(len(data)) < 0.08),
        "like_x": data.x + random.normal(0, 0.6, len(data)),
    }
    pairs = data.assign(**stand_ins)[["verified", "subject", *["a", "x", "b", *stand_ins][::order]]]
    proposal = scorelens.propose_model(pairs)
    assert set(proposal.formula.fixed_columns) == {"a", "b", "x"}
    assert proposal.skipped == {"like_a": "goes with a", "like_x": "goes with x"}


@pytest.mark.parametrize(("planted", "wanted"), [(0, "probe_cam + gallery_cam + same_cam"), (2, "cam_pair")])
def test_many_pairs_of_levels_get_their_own_rates_only_where_the_sides_do_not_fit(planted, wanted):
    random = np.random.default_rng(0)
    probe, gallery = (pd.Series(random.choice(list("abcd"), 4000)) for _ in range(2))
    cells = {
        "probe_cam": probe,
        "gallery_cam": gallery,
        "cam_pair": gallery + "/" + probe,
        "same_cam": probe == gallery,
    }
    log_odds = cells["same_cam"] - planted * (cells["cam_pair"] == "a/b")
    pairs = pd.DataFrame({"subject": np.arange(4000) // 10, "verified": random.random(4000) < expit(log_odds), **cells})
    assert str(scorelens.propose_model(pairs).formula) == f"verified ~ {wanted} + (1|subject)"


@pytest.mark.parametrize("seed", range(3))
def test_of_300_columns_it_takes_what_the_data_support_and_keeps_the_one_that_matters(seed):
    random, subject = np.random.default_rng(seed), np.arange(1500) // 10
    columns = {f"s{number}": random.normal(size=150)[subject] for number in range(150)}
    columns |= {f"p{number}": random.normal(size=1500) for number in range(150)}
    luck = random.normal(size=150)[subject]
    pairs = pd.DataFrame({"subject": subject, "verified": random.random(1500) < expit(2 + luck), **columns})
    idle = scorelens.propose_model(pairs).formula
    assert idle.fixed_columns == [f"s{number}" for number in range(20)]
    assert not idle.is_selected
    formula = scorelens.propose_model(pairs.assign(p149=pairs.p149 + pairs.verified)).formula
    assert (len(formula.terms), "p149" in formula.fixed_columns, formula.is_selected) == (20, True, True)
