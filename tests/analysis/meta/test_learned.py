from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scorelens.analysis.meta.learned import cross_validated
from scorelens.analysis.resampling import subject_folds

import scorelens
from scorelens import InputError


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


def test_cross_validation_learns_nothing_from_a_subjects_own_probes():
    random = np.random.default_rng(0)
    subjects = np.repeat(np.arange(60), 10)
    correct = (random.random(60) < 0.5)[subjects]
    telltale = pd.get_dummies(subjects, dtype=float).rename(columns=str).assign(top_score=0.0, no_fit=0.0)
    probabilities = cross_validated(telltale, correct, subject_folds(subjects, 0))
    assert probabilities[correct].mean() < probabilities[~correct].mean() + 0.02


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


def test_the_readmes_figures_are_like_against_like(bssr1):
    evaluated = scorelens.meta(bssr1, tail=75, bootstrap=500)
    for summary in evaluated.to_dict()["algorithms"]:
        assert {"learned_alone", "libmr", "reversed_weibull", "gap"} <= set(summary["best"])
    eers = evaluated.table.pivot(index="predictor", columns="algorithm", values="eer")
    readme = (Path(__file__).parents[3] / "README.md").read_text("utf-8")
    for predictor in ("learned_alone", "libmr", "learned"):
        assert "{:.1%} and {:.1%}".format(*eers.loc[predictor]) in " ".join(readme.split())
    assert (eers.loc["learned"] < eers.loc["learned_alone"]).all()
    assert (eers.loc["learned_alone"] < eers.loc["libmr"]).all()
