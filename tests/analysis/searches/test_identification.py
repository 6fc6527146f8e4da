import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import top_k_accuracy_score

import scorelens
from scorelens import Study

FACE = "bssr1/face-C.csv"
FINGER = "bssr1/finger-left.csv"


def ranking(study, ties="against"):
    return scorelens.identify(study, ties).to_dict()["algorithms"][0]


def test_cmc_matches_scikit_learn(values):
    cmc = ranking(Study.from_matrix(values))["cmc"]
    assert cmc[:10] == pytest.approx([top_k_accuracy_score(range(60), values, k=k) for k in range(1, 11)], rel=1e-11)


def test_a_subject_is_one_candidate_with_its_best_score():
    summary = ranking(Study.from_matrix([[9, 8, 1, 7], [1, 2, 3, 2]], ["b", "x"], ["a", "a", "b", "b"], distance=False))
    assert (summary["probes"], summary["without_mate"], summary["cmc"]) == (1, 1, [0, 1])


def test_ties_and_failures():
    study = Study.from_matrix([[5, 5, 1], [1, 5, 2], [np.nan] * 3], distance=False)
    assert [ranking(study, ties)["rank1_correct"] for ties in ("against", "for")] == [1, 2]
    assert (ranking(study)["tied"], ranking(study)["cmc"][-1]) == (1, 2 / 3)


@pytest.mark.parametrize(
    ("name", "ties", "correct"),
    [
        (FACE, "for", 462),
        (FINGER, "for", 448),
        (FACE, "against", 461),
        (FINGER, "against", 446),
        ("london/dlib_resnet_probes_x_frontal_gallery.csv", "against", 530),
        ("london/lbp_probes_x_frontal_gallery.csv", "against", 123),
    ],
)
def test_rank_one(real, name, ties, correct):
    assert scorelens.identify(real(name), ties).to_dict()["algorithms"][0]["rank1_correct"] == correct


@pytest.mark.parametrize("has_ranks", [True, False])
def test_ranks_end_where_a_list_of_best_candidates_does(values, has_ranks):
    best = np.argsort(-values)[:, :12]
    table = pd.DataFrame(
        {
            "probe": np.repeat([f"s{number}" for number in range(60)], 12),
            "gallery": [f"s{number}" for number in best.ravel()],
            "score": np.take_along_axis(values, best, 1).ravel(),
        }
    )
    study = scorelens.load(table.assign(rank=np.tile(np.arange(12) + 1, 60)) if has_ranks else table)
    ranks = scorelens.identify(study)
    assert ranks.curves.rate.tolist() == ranking(Study.from_matrix(values))["cmc"][:12]
    assert np.isnan(ranks.table.rank20_rate[0])
    assert max(ranks.figure().data[0].x) == 12
    with pytest.raises(scorelens.InputError, match="end at rank 12"):
        scorelens.identify(study, rank=13, without_mates=True)
