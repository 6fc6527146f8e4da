import numpy as np
import pytest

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
        "sex": "aliased with other columns",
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
