"""Against values that were computed apart from the product."""

import json

import numpy as np
import pytest

import scorelens

LONDON, VOXCELEB = "london/dlib_resnet_smiling_x_neutral.csv", "voxceleb/resnetse34v2_H-eval_scores.csv.gz"
FACE, FINGER = "bssr1/face-C.csv", "bssr1/finger-left.csv"


@pytest.fixture(scope="module")
def expected(reference):
    return json.loads((reference / "data/expected.json").read_text())


@pytest.mark.parametrize("name", [LONDON, "london/lbp_smiling_x_neutral.csv", FACE, FINGER, VOXCELEB])
def test_thresholds_and_counts(real, expected, name):
    wanted = expected["verify"][name]
    targets = [point["fmr_target"] for point in wanted["operating_points"]]
    (found,) = scorelens.verify(real(name), fmr=targets).to_dict()["algorithms"]
    assert (found["mated"], found["non_mated"]) == (wanted["mated"], wanted["non_mated"])
    for point, wanted_point in zip(found["operating_points"], wanted["operating_points"], strict=True):
        assert {key: point[key] for key in wanted_point} == wanted_point


@pytest.mark.parametrize("index", [0, 1])
def test_models_match_glmmtmb(real, expected, index):
    wanted = expected["models"][index]
    pairs = scorelens.mated_pairs(real(wanted["scores"]), wanted["fmr"])
    fit = scorelens.fit_glmm(wanted["formula"], pairs, wanted["method"])
    close = {"abs": wanted["tolerance"]}
    assert dict(zip(fit.table.term, fit.table.estimate, strict=True)) == pytest.approx(wanted["coefficients"], **close)
    assert fit.variances["subject"] ** 0.5 == pytest.approx(wanted["subject_sd"], **close)
    if "log_likelihood" in wanted:
        assert fit.log_likelihood == pytest.approx(wanted["log_likelihood"], abs=1e-4)
    for factor, rates in wanted["means"].items():
        means = fit.means(factor, bootstrap=0).table
        assert dict(zip(means.level, means.rate, strict=True)) == pytest.approx(rates, **close)


def test_bootstrap_matches_refits_by_glmmtmb(real, expected):
    wanted = expected["models"][2]
    fit = scorelens.fit_glmm(wanted["formula"], scorelens.mated_pairs(real(VOXCELEB), wanted["fmr"]), wanted["method"])
    for row in fit.means("Gender").to_dict()["rows"]:
        interval = wanted["bootstrap_means"]["Gender"][row["level"]]
        assert {key: row[key] for key in interval} == pytest.approx(interval, abs=wanted["tolerance"])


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


@pytest.mark.parametrize(
    ("name", "percent"),
    [
        (FACE, {"top_score": 10.7, "t_norm": 9.3, "gap": 10.0, "weibull": 10.4}),
        (FINGER, {"top_score": 7.9, "t_norm": 5.6, "gap": 4.8, "weibull": 5.4}),
    ],
)
def test_meta_recognition_on_bssr1(real, name, percent):
    found = scorelens.meta(real(name), tail=75).to_dict()["algorithms"][0]["eer"]
    assert {key: round(100 * found[key], 1) for key in percent} == percent


def test_the_flat_bssr1_probe_is_reported(real):
    assert "1 probe with the same score" in scorelens.inspect(real(FACE)).notes[0]


def test_all_against_all(real):
    cells = scorelens.inspect(real("london/dlib_resnet_all_1020x1020.csv.gz")).table.iloc[0]
    assert (cells.mated, cells.non_mated, cells.self_comparisons, cells.mirrors) == (4590, 515100, 1020, 519690)


def test_voxceleb_is_a_trial_list(real):
    assert round(scorelens.verify(real(VOXCELEB)).table.eer[0], 4) == 0.0240
    by_video = scorelens.mated_pairs(real(VOXCELEB)).groupby("same_video").verified.mean()
    assert by_video.round(2).tolist() == [0.81, 0.99]
    for analysis in (scorelens.identify, scorelens.predict, scorelens.meta):
        with pytest.raises(scorelens.InputError, match="list of trials and not a search"):
            analysis(real(VOXCELEB))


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


def test_separated_poses_do_not_distort_other_means(real):
    fit = scorelens.fit_glmm("verified ~ pose_pair + gender + (1|subject)", scorelens.mated_pairs(real(LONDON)))
    assert "pose_pair = front/profile (0 of 204)" in " ".join(fit.notes)
    means = fit.means("gender", bootstrap=0).table
    assert means.rate.tolist() == pytest.approx(means.observed.tolist(), abs=0.02)


@pytest.fixture(scope="module")
def bssr1(reference):
    return scorelens.load([reference / "data" / name for name in (FACE, FINGER)], probes="columns")


def test_the_learned_predictor_halves_libmrs_error(bssr1):
    eers = [algorithm["eer"]["learned"] for algorithm in scorelens.meta(bssr1).to_dict()["algorithms"]]
    assert np.mean(eers) <= (0.119 + 0.070) / 2 / 2


def test_the_default_fusion(bssr1, reference):
    assert scorelens.identify(scorelens.fuse(bssr1)).table.rank1_correct[0] >= 510
    london = reference / "data/london"
    study = scorelens.load(sorted(london.glob("*_probes_x_frontal_gallery.csv")), london / "covariates.csv")
    assert scorelens.identify(scorelens.fuse(study)).table.rank1_correct[0] >= 530 - 5
