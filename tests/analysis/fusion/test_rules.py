import numpy as np
import pytest

import scorelens


def test_equal_z_scores_are_their_mean(ids, matrices, study_of):
    each = matrices()
    fused = scorelens.fuse(
        study_of(each, orders=[np.arange(len(ids)), np.arange(len(ids))[::-1]]), "z_score", weights="equal"
    )
    wanted = np.mean(
        [(values - values.mean(axis=1, keepdims=True)) / values.std(axis=1, ddof=1, keepdims=True) for values in each],
        axis=0,
    )
    np.testing.assert_allclose(fused.scores[0].values, wanted, atol=1e-12)


def test_summed_hazards_at_a_shared_top_match(ids, matrices, study_of):
    study = study_of(matrices())
    tops = scorelens.predict(study).table.pivot(index="probe", columns="algorithm").loc[ids]
    agreed = (tops.top_match.A.eq(ids) & tops.top_match.B.eq(ids)).to_numpy()
    fused = scorelens.fuse(study, "hazard", weights="equal").scores[0].values.diagonal()
    np.testing.assert_allclose(np.exp(fused[agreed]), np.exp(tops.log_hazard[agreed]).mean(axis=1))


@pytest.mark.parametrize("rule", ["hazard", "w_score", "drop", "z_score"])
def test_fusion_beats_equals_and_ignores_a_useless_matcher_and_units(matrices, study_of, rank_one, rule):
    each = matrices(lifts=(3.3, 3.3, 0.2))
    study = study_of(each)
    assert rank_one(scorelens.fuse(study, rule))[0] > max(rank_one(study))
    assert rank_one(scorelens.fuse(study_of([each[0], each[2]]), rule))[0] >= rank_one(study)[0] - 5
    rescaled = study_of([each[0] * 8 + 64, *each[1:]])
    assert rank_one(scorelens.fuse(rescaled, rule, weights="equal")) == rank_one(
        scorelens.fuse(study, rule, weights="equal")
    )
