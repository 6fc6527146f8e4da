import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scorelens.analysis.study import scores as scores_module

import scorelens
from scorelens import InputError, Study

KINDS = ["mated", "non_mated", "self_comparisons", "mirrors", "not_compared"]


def cells(study):
    return scorelens.inspect(study).table.iloc[0][KINDS].tolist()


def results(study):
    found = [scorelens.verify(study, [0.05, 0.2], bootstrap=20), scorelens.identify(study), scorelens.meta(study)]
    return [{**result.to_dict()["algorithms"][0], "name": ""} for result in found]


@pytest.fixture
def all_against_all():
    random = np.random.default_rng(0)
    subjects = np.repeat(np.arange(8), 3)
    noise = random.normal(size=(24, 24))
    values = (noise + noise.T + 2 * (subjects[:, None] == subjects)).round(2)
    np.fill_diagonal(values, 99)
    ids = [f"s{subject}_{index}" for index, subject in enumerate(subjects)]
    return pd.DataFrame(values, pd.Index(ids, name="probe"), pd.Index(ids, name="gallery"))


def as_list(frame):
    return frame.stack().dropna().rename("score").to_csv()


def upper(frame, start):
    return np.triu(np.ones(frame.shape, bool), start)


FORMS = {
    "upper triangle": lambda frame: frame.where(upper(frame, 0)).to_csv(),
    "lower triangle without diagonal": lambda frame: frame.where(upper(frame, 1).T).to_csv(),
    "triangle of zeros": lambda frame: frame.where(upper(frame, 1), 0).to_csv(),
    "columns in another order": lambda frame: frame.iloc[:, ::-1].to_csv(),
    "every pair listed twice": as_list,
    "every pair listed once": lambda frame: as_list(frame.where(upper(frame, 1))),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("block", [50, 2**18])
def test_every_form_of_all_against_all_gives_one_answer(all_against_all, write, monkeypatch, form, block):
    full = scorelens.load(write(all_against_all.to_csv(), "full.csv"), subject_pattern=r"s\d")
    assert cells(full) == [24, 252, 24, 276, 0]
    wanted = results(full)
    monkeypatch.setattr(scores_module, "BLOCK_CELLS", block)
    other = scorelens.load(write(FORMS[form](all_against_all)), subject_pattern=r"s\d")
    assert sum(cells(other)) == 24 * 24
    assert results(other) == wanted


def test_a_symmetric_matrix_without_subjects_is_ambiguous(all_against_all, write):
    path = write(all_against_all.to_csv())
    with pytest.raises(InputError, match="--diagonal"):
        scorelens.load(path)
    assert cells(scorelens.load(path, diagonal="mated")) == [24, 552, 0, 0, 0]


def test_equal_ids_are_mates_unless_they_name_samples(all_against_all, write):
    all_against_all += np.random.default_rng(1).normal(size=(24, 24))
    path = write(all_against_all.to_csv())
    assert cells(scorelens.load(path)) == [24, 552, 0, 0, 0]
    assert cells(scorelens.load(path, subject_pattern=r"s\d")) == [48, 504, 24, 0, 0]


def test_an_array_is_symmetric_by_its_subjects(all_against_all):
    subjects = np.repeat(np.arange(8), 3)
    assert cells(Study.from_matrix(all_against_all.to_numpy(), subjects, subjects)) == [24, 252, 24, 276, 0]


@given(st.integers(0, 10**6), st.floats(0.3, 1))
def test_cells_of_a_list_add_up(tmp_path_factory, seed, share):
    random = np.random.default_rng(seed)
    lines = [
        (f"s{i % 3}_{i}", f"s{j % 3}_{j}", random.normal())
        for i in range(6)
        for j in range(4, 11)
        if random.random() < share or i == j - 4
    ]
    path = tmp_path_factory.mktemp("list") / "scores.csv"
    pd.DataFrame(lines, columns=["probe", "gallery", "score"]).to_csv(path, index=False)
    study = scorelens.load(path, subject_pattern=r"s\d", distance=False)
    same, itself = sum(p[:2] == g[:2] for p, g, _ in lines), sum(p == g for p, g, _ in lines)
    total = len({line[0] for line in lines}) * len({line[1] for line in lines})
    assert cells(study) == [same - itself, len(lines) - same, itself, 0, total - len(lines)]


def test_a_memory_map_is_neither_copied_nor_changed(tmp_path):
    values = np.lib.format.open_memmap(tmp_path / "scores.npy", "w+", np.float32, (4000, 4000))
    values[:] = np.random.default_rng(0).standard_normal(values.shape, np.float32)
    values[np.diag_indices(4000)] -= 4
    values = np.load(tmp_path / "scores.npy", mmap_mode="r")
    analyses = (scorelens.verify, scorelens.identify, scorelens.meta, scorelens.mated_pairs)
    for analysis in analyses:  # so that imports are not counted
        analysis(Study.from_matrix(values[:500, :500], distance=True))
    tracemalloc.start()
    study = Study.from_matrix(values, distance=True)
    for analysis in analyses:
        analysis(study)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert np.shares_memory(study.scores[0].values, values)
    assert peak < values.nbytes / 4


def test_distances_are_never_silently_read_as_similarities(trials):
    with pytest.raises(InputError, match="--distance"):
        trials([0.1, 0.2], [0.8, 0.9])
    assert scorelens.verify(trials([0.1, 0.2], [0.8, 0.9], distance=False)).table.eer[0] == 1
    point = scorelens.verify(trials([0.1, 0.2], [0.8, 0.9], distance=True)).table.iloc[0]
    assert (point.eer, point.threshold) == (0, 0.8)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((np.zeros(3),), "must be a matrix"),
        ((np.zeros((2, 3)),), "mated pairs are unknown"),
        ((np.zeros((2, 3)), [1, 2], [1, 2]), "gallery_subjects has 2 entries"),
        ((np.zeros((2, 2)), [1, None], [1, 2]), "no value at position 1"),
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


@pytest.mark.parametrize("flaw", ["rounding", "failed probe"])
def test_a_nearly_symmetric_matrix_is_all_against_all(all_against_all, flaw):
    values, subjects = all_against_all.to_numpy(copy=True), np.repeat(np.arange(8), 3)
    if flaw == "rounding":
        values[[1, 5, 9], [7, 2, 20]] += 0.01
    else:
        values[7] = np.nan
    assert cells(Study.from_matrix(values, subjects, subjects)) == [24, 252, 24, 276, 0]


def test_a_matrix_of_mostly_zeros_is_not_symmetric_for_that():
    values = (np.random.default_rng(0).random((50, 50)) < 0.01) + 9 * np.eye(50)
    assert cells(Study.from_matrix(values)) == [50, 2450, 0, 0, 0]


def test_an_all_against_all_list_may_lack_a_pair(all_against_all, write):
    lines = FORMS["every pair listed once"](all_against_all).splitlines()
    study = scorelens.load(write("\n".join(lines[:10] + lines[11:])), subject_pattern=r"s\d")
    assert cells(study) == [24, 251, 0, 275, 26]
    assert study.scores[0].candidates_per_probe == 8


def test_a_masked_cell_is_a_failure():
    study = Study.from_matrix(np.ma.masked_equal([[9, 1], [2, 7]], 7))
    assert scorelens.inspect(study).table.failed_mated[0] == 1
