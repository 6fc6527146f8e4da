import numpy as np
import pandas as pd
import pytest

import scorelens
from scorelens import InputError, Study
from tests.support.simulated_matchers import Gallery, searches


def test_another_algorithm_helps_and_the_probabilities_are_calibrated(ids, matrices, study_of, rank_one):
    study = study_of(matrices())
    helped, alone = (scorelens.meta(study, algorithm="A", alone=flag, bootstrap=100) for flag in (False, True))
    eers = [evaluation.to_dict()["algorithms"][0]["eer"]["learned"] for evaluation in (helped, alone)]
    assert eers[0] < eers[1] / 2
    summary = helped.to_dict()["algorithms"][0]
    assert summary["eer"]["learned_alone"] == eers[1]
    assert [name.removesuffix("_alone") for name in summary["best"]] == alone.to_dict()["algorithms"][0]["best"]
    (helping,) = (row for row in summary["differences"] if "learned" in (row["predictor"], row["rival"]))
    assert (helping["rival"], helping["outcome"]) == ("learned_alone", "lower")
    assert len(alone.to_dict()["algorithms"][0]["best"]) > 1
    reliability = scorelens.reliability(alone)
    assert (
        np.average(
            (reliability.table.observed - reliability.table.predicted_rate).abs(), weights=reliability.table.searches
        )
        < 0.05
    )
    assert (
        reliability.referral.right_rate.iloc[0]
        == rank_one(study)[0] / len(ids)
        < reliability.referral.right_rate.iloc[30]
    )


def test_a_searchs_probability_owes_nothing_to_the_other_searches_of_its_fold():
    random, whose = np.random.default_rng(0), np.arange(60).repeat(5)
    scores = searches("zoo", Gallery.of(60, random), whose, random)
    first = scorelens.meta(Study.from_matrix(scores, whose, range(60), distance=False), non_mated_share=0.2)
    folds = first.algorithms[0].deployment.learned.examples.folds[: len(whose)]
    is_changed = (folds == folds[0]) & (np.arange(len(whose)) > 0)
    changed = np.where(is_changed[:, None], random.permuted(scores, axis=1), scores)
    second = scorelens.meta(Study.from_matrix(changed, whose, range(60), distance=False), non_mated_share=0.2)
    before, after = (each.predictions.table.learned for each in (first, second))
    assert is_changed[1:5].all()
    assert before[0] == pytest.approx(after[0], abs=1e-12)
    assert (before != after)[folds != folds[0]].all()


def test_the_gallerys_side_carries_the_prediction_where_its_subjects_differ():
    random, whose = np.random.default_rng(0), np.arange(300).repeat(4)
    study = Study.from_matrix(searches("zoo", Gallery.of(300, random), whose, random), whose, range(300))
    evaluated = scorelens.meta(study, bootstrap=100)
    first, eers = evaluated.features.iloc[0], evaluated.table.set_index("predictor").eer
    assert (first.feature, first.rise_lower > 0) == ("The gallery's side", True)
    assert eers["learned"] < 0.75 * eers.drop("learned").min()
    assert "shown to do worse without the gallery's side." in evaluated.findings[-1]


def test_the_probes_own_covariates_are_learned_from_and_then_needed():
    random, names = np.random.default_rng(0), [f"s{number}" for number in range(100)]
    whose, is_profile = np.arange(100).repeat(6), random.random(600) < 0.4
    # Against a profile a stranger often scores as a mate does, which the scores themselves cannot show.
    favoured = np.where(is_profile & (random.random(600) < 0.8), (whose + random.integers(1, 100, 600)) % 100, whose)
    frame = pd.DataFrame(
        random.normal(size=(600, 100)) + 5 * np.eye(100)[favoured], map("p{}".format, range(600)), names
    )
    samples = pd.DataFrame({"id": [*frame.index, *names], "subject": [*np.take(names, whose), *names]})
    samples["pose"] = [*np.where(is_profile, "profile", "frontal"), *["frontal"] * 100]
    samples["focus"] = np.where(random.random(700) < 0.1, np.nan, random.random(700))
    study = scorelens.load(frame, samples, probes="rows")
    evaluated = scorelens.meta(study, probe_covariates=["pose", "focus"])
    assert evaluated.features.feature[0] == "The probe's pose"
    assert evaluated.features.eer_without[0] > 0.4 > 0.15 > evaluated.table.set_index("predictor").eer["learned"]

    predictor, wanted = evaluated.predictor, scorelens.predict(study, predictor=evaluated.predictor).table.probability
    np.testing.assert_allclose(predictor.decide(frame, names, covariates=samples[:600]).probability, wanted)
    assert predictor.decide(frame.iloc[3], names, covariates=samples.iloc[3]).probability == pytest.approx(wanted[3])
    for covariates, message in (
        (None, "also learned from pose"),
        ({"pose": "upside down", "focus": 1}, "has not met 'upside down'"),
        ({"pose": "frontal", "focus": "sharp"}, "as a number"),
        ({"pose": ["frontal"] * 2, "focus": 1}, "one value for each search"),
    ):
        with pytest.raises(InputError, match=message):
            predictor.decide(frame.iloc[3], names, covariates=covariates)
    with pytest.raises(InputError, match="needs each probe's pose"):
        scorelens.predict(scorelens.load(frame, probes="rows"), predictor=predictor)
    with pytest.raises(InputError, match="Did you mean 'pose'"):
        scorelens.meta(study, probe_covariates="poses")


@pytest.mark.parametrize(
    ("names", "most"),
    [
        (("bssr1/face-C.csv", "bssr1/finger-left.csv"), 0.06),
        (("london/dlib_resnet_probes_x_frontal_gallery.csv",), 0.056),
        (("london/lbp_probes_x_frontal_gallery.csv",), 0.111),
    ],
)
@pytest.mark.slow
def test_the_eer_from_one_real_matcher_alone(real, names, most):
    tables = [scorelens.meta(real(name), seed=seed).table for name in names for seed in range(10)]
    assert pd.concat(tables).query("predictor == 'learned'").eer.mean() <= most


def test_a_saved_predictor_works_without_ground_truth(ids, matrices, study_of, tmp_path, write):
    scorelens.meta(study_of(matrices()), algorithm="A").predictor.save(tmp_path / "predictor.json")
    fresh = matrices(seed=5)
    table = scorelens.predict(study_of(fresh, "probe " + ids), predictor=tmp_path / "predictor.json").table
    correct = scorelens.meta(study_of(fresh), algorithm="A").predictions.table.correct
    assert (table.predicted_success == correct).mean() > 0.93
    with pytest.raises(InputError, match="also needs the scores of B"):
        scorelens.predict(study_of(fresh[:1]), predictor=tmp_path / "predictor.json")
    with pytest.raises(InputError, match="not a predictor"):
        scorelens.predict(study_of(fresh), predictor=write('{"format": 1}', "other.json"))


def test_on_bssr1_the_other_biometric_is_shown_to_help_and_is_no_rival_of_the_rest(bssr1):
    evaluated = scorelens.meta(bssr1, tail=75, bootstrap=500)
    face, finger = evaluated.to_dict()["algorithms"]
    assert all("learned" not in summary["best"] and "learned_alone" in summary["best"] for summary in (face, finger))
    assert [row["outcome"] for row in face["differences"] if row["predictor"] == "learned"] == ["lower"]
    eers = evaluated.table.pivot(index="predictor", columns="algorithm", values="eer")
    assert (eers.loc["learned"] < eers.loc["learned_alone"]).all()
    assert (eers.loc["learned_alone"] < eers.loc["libmr"]).all()
