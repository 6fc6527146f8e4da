import inspect

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from scorelens.analysis.reading.detect.options import FILE_KEYS
from scorelens.analysis.reading.spec import Options
from scorelens.components.pages.files.forms import FIELDS

import scorelens
from scorelens import InputError, Study
from scorelens.commands.options import Common


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((np.zeros(3),), "must be a matrix"),
        ((np.zeros((2, 3)),), "mated pairs are unknown"),
        ((np.zeros((2, 3)), [1, 2], [1, 2]), "gallery_subjects has 2 entries"),
        ((np.zeros((2, 2)), [1, None], [1, 2]), "probe sample 2 has nothing in probe_subjects"),
        ((np.zeros((2, 2)), [1, 2]), "both"),
    ],
)
def test_bad_arrays(arguments, message):
    with pytest.raises(InputError, match=message):
        Study.from_matrix(*arguments)


def test_an_array_takes_covariates_of_its_subjects():
    table = pd.DataFrame({"subject": [2, 0, 1], "gender": ["m", "f", "f"]})
    study = Study.from_matrix([[9, 1, 2], [0, 1, 9], [3, 9, 2]], [2, 1, 0], [2.0, 0.0, 1.0], covariates=table)
    pairs = scorelens.mated_pairs(study)
    assert dict(zip(pairs.subject, pairs.gender, strict=True)) == {"2": "m", "1": "f", "0": "f"}


def test_a_masked_cell_is_a_failure():
    study = Study.from_matrix(np.ma.masked_equal([[9, 1], [2, 7]], 7))
    assert scorelens.inspect(study).table.failed_mated[0] == 1


@pytest.fixture
def frames(examples):
    return pd.read_csv(examples / "matrix.csv", index_col=0), *(
        pd.read_csv(examples / name) for name in ("pairs.csv", "samples.csv")
    )


def test_frames_give_what_their_files_give(examples, frames):
    matrix, pairs, samples = frames
    of_files = scorelens.load([examples / "matrix.csv", examples / "pairs.csv"], examples / "samples.csv")
    apart = {"matrix": scorelens.load(matrix, samples.set_index("image_id")), "pairs": scorelens.load(pairs, samples)}
    for study in (
        scorelens.load({"matrix": matrix, "pairs": examples / "pairs.csv"}, samples),
        scorelens.combine(apart),
    ):
        assert isinstance(study, Study)
        assert scorelens.compare(study, 0.01, 50).to_dict() == scorelens.compare(of_files, 0.01, 50).to_dict()
        pd.testing.assert_frame_equal(*(scorelens.mated_pairs(each, 0.01, "pairs") for each in (study, of_files)))
    assert scorelens.report(study, sections=["data"]).spec is None


def test_studies_that_disagree_on_a_subject_are_not_combined(frames):
    matrix, _, samples = frames
    other = scorelens.load(matrix, samples.assign(subject_id="x" + samples.subject_id))
    with pytest.raises(InputError, match="has different subjects"):
        scorelens.combine({"A": scorelens.load(matrix, samples), "B": other})


def test_mated_and_non_mated_arrays():
    found = scorelens.verify(
        Study.from_scores([7.5, 8, 9, 11, 12], pd.Series([1, 2, 3, 4, 5, 6, 7, 8, 8, 10])), 0.2
    ).table
    assert found[["threshold", "fmr", "fnmr"]].iloc[0].tolist() == [8, 0.1, 0.4]
    assert scorelens.verify(Study.from_scores([1, 0, np.nan], [0, 0, 0]), threshold=0.5).table.false_non_matches[0] == 2
    with pytest.raises(InputError, match="distance="):
        Study.from_scores([0.1, 0.2], [0.8, 0.9])


@pytest.mark.parametrize("metric", ["cosine", "euclidean"])
def test_embeddings_with_covariates_in_their_order_or_by_subject(metric):
    random, subjects = np.random.default_rng(0), np.repeat([3, 1, 2], 2)
    vectors = random.normal(size=(4, 6))[subjects] + random.normal(size=(6, 6)) / 9
    tables = [pd.DataFrame({"focus": [1.5, 2, 3, 5, 8, 13]}), pd.DataFrame({"subject": [1, 2, 3], "sex": list("fmx")})]
    pairs = scorelens.mated_pairs(Study.from_embeddings(vectors, subjects, tables, metric))
    distances = np.diag(cdist(vectors[::2], vectors[1::2], metric))
    np.testing.assert_allclose(pairs.score, 1 - distances if metric == "cosine" else distances)
    assert (pairs.focus_diff.tolist(), "".join(pairs.sex)) == ([0.5, 2, 5], "xfm")


def test_every_option_is_a_keyword_and_an_option_of_the_commands():
    for function in (scorelens.load, Common):
        assert Options.model_fields.keys() <= inspect.signature(function).parameters.keys()
    assert {FILE_KEYS.get(key, key) for key in Options.model_fields} <= FIELDS.keys()
