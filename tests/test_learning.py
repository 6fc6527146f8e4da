"""The learned predictor, and fusion."""

import numpy as np
import pandas as pd
import pytest
from scorelens.analysis.meta.features import features
from scorelens.analysis.meta.learned import cross_validated
from scorelens.analysis.meta.settings import TailSettings
from scorelens.analysis.resampling import subject_folds
from scorelens.analysis.study.sources import Source

import scorelens
from scorelens import InputError, Study

SIZE = 300
IDS = np.array([f"s{number}" for number in range(SIZE)], object)


def matrices(seed=0, lifts=(3.3, 3.0)):
    random = np.random.default_rng(seed)
    return [(random.normal(size=(SIZE, SIZE)) + lift * np.eye(SIZE)).round(1) for lift in lifts]


def study_of(each, probes=IDS, orders=None):
    orders = orders or [np.arange(SIZE)] * len(each)
    sources = [
        Source(name, values[:, order], probes, IDS[order])
        for name, values, order in zip("ABC", each, orders, strict=False)
    ]
    return Study.assemble("test", sources)


def rank_one(study):
    return scorelens.identify(study).table.rank1_correct.tolist()


def test_features_do_not_know_identities_or_the_gallerys_order():
    random = np.random.default_rng(1)
    known, withheld = (
        study_of(matrices()),
        study_of(matrices(), "probe " + IDS, [random.permutation(SIZE) for _ in "AB"]),
    )
    one, other = (features(study, study.scores[0], TailSettings(), ["B"]) for study in (known, withheld))
    assert one.tied.sum() > 0
    pd.testing.assert_frame_equal(one, other, rtol=1e-12)


def test_another_algorithm_helps_and_the_probabilities_are_calibrated():
    study = study_of(matrices())
    helped, alone = (scorelens.meta(study, algorithm="A", alone=flag, bootstrap=100) for flag in (False, True))
    eers = [found.to_dict()["algorithms"][0]["eer"]["learned"] for found in (helped, alone)]
    assert eers[0] < eers[1] / 2
    assert helped.to_dict()["algorithms"][0]["best"] == ["learned"]
    assert len(alone.to_dict()["algorithms"][0]["best"]) > 1
    found = scorelens.reliability(alone)
    assert np.average((found.table.observed - found.table.predicted_rate).abs(), weights=found.table.searches) < 0.05
    assert found.referral.right_rate.iloc[0] == rank_one(study)[0] / SIZE < found.referral.right_rate.iloc[30]


def test_cross_validation_learns_nothing_from_a_subjects_own_probes():
    random = np.random.default_rng(0)
    subjects = np.repeat(np.arange(60), 10)
    correct = (random.random(60) < 0.5)[subjects]
    telltale = pd.get_dummies(subjects, dtype=float).rename(columns=str).assign(top_score=0.0, no_fit=0.0)
    probabilities = cross_validated(telltale, correct, subject_folds(subjects, 0))
    assert probabilities[correct].mean() < probabilities[~correct].mean() + 0.02


def test_a_saved_predictor_works_without_ground_truth(tmp_path, write):
    scorelens.meta(study_of(matrices()), algorithm="A").predictor.save(tmp_path / "predictor.json")
    fresh = matrices(seed=5)
    table = scorelens.predict(study_of(fresh, "probe " + IDS), predictor=tmp_path / "predictor.json").table
    correct = scorelens.meta(study_of(fresh), algorithm="A").predictions.table.correct
    assert (table.predicted_success == correct).mean() > 0.93
    with pytest.raises(InputError, match="also needs the scores of B"):
        scorelens.predict(study_of(fresh[:1]), predictor=tmp_path / "predictor.json")
    with pytest.raises(InputError, match="not a predictor"):
        scorelens.predict(study_of(fresh), predictor=write('{"format": 1}', "other.json"))


def test_equal_z_scores_are_their_mean():
    each = matrices()
    fused = scorelens.fuse(study_of(each, orders=[np.arange(SIZE), np.arange(SIZE)[::-1]]), "z_score", weights="equal")
    wanted = np.mean(
        [(values - values.mean(axis=1, keepdims=True)) / values.std(axis=1, ddof=1, keepdims=True) for values in each],
        axis=0,
    )
    np.testing.assert_allclose(fused.scores[0].values, wanted, atol=1e-12)


def test_summed_hazards_at_a_shared_top_match():
    study = study_of(matrices())
    tops = scorelens.predict(study).table.pivot(index="probe", columns="algorithm").loc[IDS]
    agreed = ((tops.top_match.A == IDS) & (tops.top_match.B == IDS)).to_numpy()
    fused = scorelens.fuse(study, "hazard", weights="equal").scores[0].values.diagonal()
    np.testing.assert_allclose(np.exp(fused[agreed]), np.exp(tops.log_hazard[agreed]).mean(axis=1))


@pytest.mark.parametrize("rule", ["hazard", "w_score", "drop", "z_score"])
def test_fusion_beats_equals_and_ignores_a_useless_matcher_and_units(rule):
    each = matrices(lifts=(3.3, 3.3, 0.2))
    study = study_of(each)
    assert rank_one(scorelens.fuse(study, rule))[0] > max(rank_one(study))
    assert rank_one(scorelens.fuse(study_of([each[0], each[2]]), rule))[0] >= rank_one(study)[0] - 5
    rescaled = study_of([each[0] * 8 + 64, *each[1:]])
    assert rank_one(scorelens.fuse(rescaled, rule, weights="equal")) == rank_one(
        scorelens.fuse(study, rule, weights="equal")
    )


@pytest.mark.parametrize("seed", [0, 1])
def test_the_default_fusion_is_the_better_of_two_rules(seed):
    study = study_of([np.exp(seed * values) + values for values in matrices(seed, lifts=(2.6, 2.4))])
    rivals = [rank_one(scorelens.fuse(study, rule)) for rule in ("hazard", "z_score")]
    assert rivals[0] != rivals[1]
    assert rank_one(scorelens.fuse(study)) == max(rivals)


def test_a_gallery_too_small_for_tail_fits_is_fused_by_default():
    sources = [
        Source(name, values[:4, :4], IDS[:4], IDS[:4])
        for name, values in zip("AB", matrices(lifts=(9, 9)), strict=True)
    ]
    study = Study.assemble("test", sources)
    assert rank_one(scorelens.fuse(study)) == [4]
    with pytest.raises(InputError, match="enough different scores for the hazard rule"):
        scorelens.fuse(study, "hazard")


def test_a_fusion_is_an_algorithm_like_any_other(examples, write, command):
    files = "".join(f"[[scores]]\nfile = '{examples / name}'\n" for name in ("matrix.csv", "pairs.csv"))
    path = write(
        f"{files}[[covariates]]\nfile = '{examples / 'samples.csv'}'\n[[fusions]]\nname = 'Both'\n", "study.toml"
    )
    study = scorelens.load(path)
    assert scorelens.verify(study).table.set_index("algorithm").mated.to_dict() == {
        "matrix": 240,
        "pairs": 240,
        "Both": 240,
    }
    assert "glasses_pair" in scorelens.mated_pairs(study, algorithm="Both")
    found = command("fuse", path, "--json")
    assert [algorithm["name"] for algorithm in found["algorithms"]] == ["Fusion (auto)", "matrix", "pairs"]
    assert sum(found["weights"].values()) == pytest.approx(1)
    assert "at least two" in command("fuse", examples / "matrix.csv", status=2)


def test_fusion_keeps_self_comparisons_and_failures_apart():
    random, subjects = np.random.default_rng(0), np.repeat(np.arange(30), 2).astype(str).astype(object)
    each = [noise + noise.T + 4 * (subjects[:, None] == subjects) for noise in random.normal(size=(2, 60, 60))]
    for values in each:
        values[0, 5] = values[5, 0] = np.nan
    sources = [
        Source(name, values, IDS[:60], IDS[:60], True, None, subjects, subjects)
        for name, values in zip("AB", each, strict=True)
    ]
    cells = scorelens.inspect(scorelens.fuse(Study.assemble("test", sources))).table.iloc[0]
    assert (cells.self_comparisons, cells.mated, cells.failed_non_mated) == (60, 60, 2)
