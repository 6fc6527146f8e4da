"""What was assumed or lost in reading reaches every result."""

import copy
import pickle

import numpy as np
import pandas as pd
import pytest

import scorelens


@pytest.fixture(scope="module")
def study(examples):
    """Its list has 400 pairs twice, its matrix does not name its axes, and one subject is mistyped."""
    matrix, samples = pd.read_csv(examples / "matrix.csv", index_col=0), pd.read_csv(examples / "samples.csv")
    matrix += np.random.default_rng(0).normal(0, 8, matrix.shape)
    pairs = matrix.rename_axis(index="probe", columns="gallery").stack().rename("score").reset_index()
    samples.loc[4, "subject_id"] = "s01"
    return scorelens.load(
        {"A": pd.concat([pairs, pairs[:400]]), "B": matrix.rename_axis(None)[::-1] + np.arange(80) % 3}, samples
    )


def fit_of(study):
    return scorelens.fit_glmm(
        "verified ~ glasses_pair + poly(probe_focus, gallery_focus, 2) + (1|subject)",
        scorelens.mated_pairs(study, 0.01),
    )


RESULTS = {
    "inspect": scorelens.inspect,
    "verify": scorelens.verify,
    "identify": scorelens.identify,
    "compare": lambda study: scorelens.compare(study, 0.01, 0),
    "conditions": lambda study: scorelens.conditions(study, "gender", 0.01, 0),
    "groups": lambda study: scorelens.groups(study, "gender", 0.01, 0),
    "quality": lambda study: scorelens.quality(study, "focus", 0.01, 0),
    "predict": scorelens.predict,
    "meta": scorelens.meta,
    "reliability": lambda study: scorelens.reliability(scorelens.meta(study, algorithm="A")),
    "tail_sweep": scorelens.tail_sweep,
    "goodness_of_fit": scorelens.goodness_of_fit,
    "fused": lambda study: scorelens.verify(scorelens.fuse(study)),
    "subset": lambda study: scorelens.verify(scorelens.subset(study, "gender=female")),
    "combined": lambda study: scorelens.verify(scorelens.combine({"X": study})),
    "partition_table": lambda study: scorelens.partition_table(study, 0.01),
    "propose_model": lambda study: scorelens.propose_model(scorelens.mated_pairs(study, 0.01)),
    "fit": fit_of,
    "means": lambda study: fit_of(study).means("glasses_pair", bootstrap=0),
    "strata": lambda study: fit_of(study).strata(bootstrap=0),
    "contour": lambda study: fit_of(study).contour("focus"),
    "what_if": lambda study: fit_of(study).what_if({"probe_focus": 0.4}),
    "diagnostics": lambda study: fit_of(study).diagnostics(),
}


@pytest.mark.parametrize("name", RESULTS)
def test_every_result_has_them(study, name):
    notes = " ".join(RESULTS[name](study).to_dict()["notes"])
    assert "scores lists 400 pairs again" in notes
    assert "the probes were taken to be the rows. Overrule with --probes columns" in notes


def test_the_report_has_them_without_the_ids(study):
    html = scorelens.report(study, sections=["accuracy"], resamples=0).to_html()
    assert "'S01' and 's01'" in " ".join(study.notes)
    assert (html.count("scores lists 400 pairs again"), html.count("Probable slips"), html.count("s01&")) == (1, 1, 0)


def test_a_key_that_leaves_out_scores(examples):
    matrix = pd.read_csv(examples / "matrix.csv", index_col=0)
    pairs = matrix.rename_axis(index="probe", columns="gallery").stack().rename("score").reset_index()
    key = pairs[::2].assign(label=lambda rows: rows.probe.str[:3] == rows.gallery.str[:3]).drop(columns="score")
    for scores in (matrix, pairs):
        assert "has 4,800 scores that labels does not list" in " ".join(
            scorelens.verify(scorelens.load(scores, labels=key)).notes
        )


def test_they_survive_a_copy(study):
    for copied in (copy.deepcopy(study.notes), pickle.loads(pickle.dumps(study.notes))):
        assert [(type(note), note) for note in copied] == [(type(note), note) for note in study.notes]


@pytest.mark.parametrize("accept_equal", [False, True])
@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("sign", [1, -1])
def test_a_threshold_given_back_gives_the_same_counts(sign, dtype, accept_equal):
    values = (sign * (np.random.default_rng(0).normal(size=(60, 60)) + 3 * np.eye(60)).round(1)).astype(dtype)
    study, keys = (
        scorelens.load(values, distance=sign < 0, accept_equal=accept_equal),
        ["false_matches", "false_non_matches"],
    )
    first = scorelens.verify(study, [0.3, 0.01], fnmr=0.1).table
    again = scorelens.verify(study, threshold=first.threshold).table
    pd.testing.assert_frame_equal(first[keys], again[keys])
    is_accepted = (np.greater_equal if accept_equal else np.greater)(sign * values, np.array(1.1, dtype))
    assert scorelens.verify(study, threshold=sign * 1.1).table.false_matches[0] == is_accepted.sum() - np.trace(
        is_accepted
    )


@pytest.mark.parametrize("unit", [1, -1, 0.01])
def test_where_equal_scores_are_accepted_a_threshold_is_the_worst_score_that_passes(unit):
    values = np.array([[90, 62, 10, 20], [64, 80, 30, 40], [50, 55, 63, 15], [25, 35, 45, 70]]) * unit
    study = scorelens.load(values, distance=unit < 0, accept_equal=True)
    table = scorelens.verify(study, 0.1, fnmr=0.25).table
    assert (table.threshold.tolist(), table.false_matches.tolist()) == ([63 * unit, 70 * unit], [1, 0])
    points = scorelens.identify(study, fpir=0.25, without_mates=True).to_dict()["algorithms"][0]["open_set"]
    assert [point["threshold"] for point in points] == [63 * unit]
