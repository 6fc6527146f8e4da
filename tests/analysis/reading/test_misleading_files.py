"""Files whose plainest reading is wrong. Each gives the clean file's result, or a message that names the cause."""

import unicodedata
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import scorelens
from scorelens import InputError, Study

RANDOM = np.random.default_rng(4)
SUBJECTS = np.arange(24) // 3
IDS = [f"s{subject}_{number}" for number, subject in enumerate(SUBJECTS)]
VECTORS = RANDOM.normal(size=(8, 16))[SUBJECTS] + RANDOM.normal(size=(24, 16))
TABLE = pd.DataFrame({"image": IDS, "subject": [f"s{subject}" for subject in SUBJECTS]})
MATRIX = pd.DataFrame(
    (RANDOM.random((16, 8)) + 0.4 * (np.arange(16)[:, None] // 2 == np.arange(8))).round(5),
    [name for at, name in enumerate(IDS) if at % 3],
    IDS[::3],
)
PAIRS = MATRIX.stack().rename_axis(["probe", "gallery"]).reset_index(name="score")
PAIRS["label"] = (PAIRS.probe.str[:2] == PAIRS.gallery.str[:2]).astype(int)
TRIALS = PAIRS.assign(trial=[f"T_{number}" for number in PAIRS.index])


def outcome(study):
    return [(row.mated, row.non_mated, pytest.approx(row.auc)) for row in scorelens.verify(study).table.itertuples()]


CLEAN = [(16, 112, roc_auc_score(PAIRS.label, PAIRS.score))]
UNITS = VECTORS / np.linalg.norm(VECTORS, axis=1, keepdims=True)
UPPER = np.triu_indices(24, 1)
CLEAN_VECTORS = [(24, 252, roc_auc_score(np.equal.outer(SUBJECTS, SUBJECTS)[UPPER], (UNITS @ UNITS.T)[UPPER]))]


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    TABLE.to_csv("t.csv", index=False)


def saved(frame, name="s.csv", **options):
    frame.to_csv(name, **{"index": False, **options})
    return name


def test_a_corner_that_says_nan():
    saved(MATRIX.rename_axis("NaN"), index=True)
    assert outcome(scorelens.load("s.csv", "t.csv")) == CLEAN


def test_ids_that_are_the_row_numbers_in_another_order():
    square, order = pd.DataFrame(RANDOM.random((8, 8)) + np.eye(8)), RANDOM.permutation(8)
    saved(square.loc[order], index=True)
    assert outcome(scorelens.load("s.csv", diagonal="mated")) == [(8, 56, 1)]


def test_accents_that_were_typed_in_two_ways():
    saved(MATRIX.rename(index=lambda name: unicodedata.normalize("NFD", f"é{name}")).add_prefix("é"), index=True)
    assert outcome(scorelens.load("s.csv", TABLE.assign(image="é" + TABLE.image))) == CLEAN


@pytest.mark.parametrize("options", [{}, {"probe_column": "(none)"}])
def test_scores_and_labels_with_one_id_for_each_trial(options):
    saved(TRIALS[["trial", "score"]].sample(frac=1, random_state=0))
    assert outcome(scorelens.load("s.csv", labels=saved(TRIALS[["trial", "label"]], "key.csv"), **options)) == CLEAN


def test_a_word_that_marks_failures():
    saved(PAIRS.astype({"score": object}).assign(score=lambda pairs: pairs.score.mask(pairs.index == 5, "FTE")))
    with pytest.raises(InputError, match=r"'FTE' under 'score'.*--missing"):
        scorelens.load("s.csv")
    assert scorelens.load("s.csv", missing="FTE").scores[0].cells.non_mated == 112


@pytest.mark.parametrize("columns", [["system", "score", "label"], ["system", *PAIRS]])
def test_two_systems_in_one_long_list(columns):
    saved(pd.concat([PAIRS.assign(system="A"), PAIRS.assign(system="B", score=PAIRS.score + 5)])[columns])
    with pytest.raises(InputError, match="'system' may name the algorithm"):
        scorelens.load("s.csv")
    assert outcome(scorelens.load("s.csv", file_options={"s.csv": {"algorithm_column": "system"}})) == CLEAN * 2


def test_one_of_several_score_columns_is_a_distance():
    saved(PAIRS.rename(columns={"score": "a_score"}).assign(b_score=-PAIRS.score))
    with pytest.raises(InputError, match="distance_columns=b_score"):
        scorelens.load("s.csv")
    assert outcome(scorelens.load("s.csv", file_options={"s.csv": {"distance_columns": "b_score"}})) == CLEAN * 2


def test_a_score_of_something_else_is_not_taken_in_silence():
    saved(PAIRS.rename(columns={"score": "arcface"}).assign(liveness_score=RANDOM.random(128)))
    assert "'liveness_score' was taken as the score" in " ".join(scorelens.load("s.csv").assumptions)


@pytest.mark.parametrize(
    ("scores", "table", "message"),
    [
        (PAIRS.drop(columns="label").assign(predicted_label=(PAIRS.score > 0.7) * 1), None, "predicted_label"),
        (pd.concat([MATRIX, MATRIX.mean().to_frame("Mean").T]).reset_index(names="probe"), TABLE, "sums up the others"),
        (MATRIX.reset_index(names="probe"), TABLE.replace({"s1": "NA", "s2": "NA"}), "'NA' under 'subject'"),
    ],
)
def test_what_has_two_readings_is_asked(scores, table, message):
    with pytest.raises(InputError, match=message):
        scorelens.load(saved(scores), None if table is None else saved(table, "t.csv"))


def test_labels_for_one_axis_never_lead_to_the_diagonal():
    np.savez("m.npz", S=np.eye(3)[[1, 2, 0]], probe_labels=[1, 2, 0])
    with pytest.raises(InputError, match="only one of its axes"):
        scorelens.load("m.npz")


def test_a_box_beside_the_vectors_is_not_compared():
    box = pd.DataFrame(RANDOM.random((24, 4)) * 100).add_prefix("bbox_")
    saved(pd.concat([TABLE, box, pd.DataFrame(VECTORS).add_prefix("emb_")], axis=1))
    assert outcome(scorelens.load("s.csv")) == CLEAN_VECTORS


def test_vectors_with_their_file_names_join_by_those():
    np.savez("e.npz", embeddings=VECTORS, fnames=IDS)
    assert outcome(scorelens.load("e.npz", TABLE.sample(frac=1, random_state=0))) == CLEAN_VECTORS


def test_numbered_vectors_with_their_subjects_last():
    saved(pd.DataFrame(VECTORS).join(pd.Series(SUBJECTS, name=16)), "embeddings.csv")
    assert outcome(scorelens.load("embeddings.csv")) == CLEAN_VECTORS


def test_the_numbers_of_a_keys_columns_are_not_those_of_the_vectors():
    saved(pd.DataFrame(VECTORS, IDS), index=True)
    key = saved(PAIRS[["label", "gallery", "probe"]], "key.txt", header=False)
    study = scorelens.load("s.csv", labels=key, metric="cosine", probe_column=3, gallery_column=2)
    assert "embeddings of 16 numbers" in " ".join(study.notes)


def test_subjects_in_a_series_go_by_their_index():
    subjects = TABLE.set_index("image").subject.sample(frac=1, random_state=0)
    assert outcome(Study.from_embeddings(pd.DataFrame(VECTORS, IDS), subjects)) == CLEAN_VECTORS
    assert outcome(Study.from_matrix(MATRIX, subjects, subjects)) == CLEAN


def test_vectors_in_a_series():
    assert outcome(Study.from_embeddings(pd.Series(list(VECTORS)), SUBJECTS)) == CLEAN_VECTORS


def test_masked_scores_are_no_pairs():
    mated, non_mated = (np.ma.masked_array(PAIRS.score, PAIRS.label != label) for label in (1, 0))
    assert outcome(Study.from_scores(mated, non_mated)) == CLEAN


def test_labels_go_to_the_algorithm_of_their_name():
    lists = {"lab/a": PAIRS, "b": PAIRS[::-1].reset_index(drop=True)}
    scores, labels = ({name: pairs[[column]] for name, pairs in lists.items()} for column in ("score", "label"))
    study = scorelens.load(scores, labels=labels)
    assert (study.algorithms, outcome(study)) == (["lab/a", "b"], CLEAN * 2)


@pytest.mark.parametrize(
    ("file", "keys", "message"),
    [
        ("s.csv", {"layout": "candidates", "probe_column": "probe"}, "for each rank"),
        ("s.csv", {"layout": "two_columns"}, "two score columns"),
        ("s.csv", {"layout": "lfw"}, "cannot be 'lfw'"),
        ("s.csv", {"feature_columns": "(none)"}, "no column of numbers"),
        ("t.csv", {"id": "(none)"}, "does not join"),
    ],
)
def test_a_choice_that_does_not_fit_the_file(file, keys, message):
    with pytest.raises(InputError, match=message):
        scorelens.load(Path(saved(PAIRS)), "t.csv", file_options={file: keys})
