import numpy as np
import pytest
from scorelens.analysis.study import scores as scores_module

import scorelens
from scorelens import Study


def results(study):
    results = [scorelens.verify(study, [0.05, 0.2], bootstrap=20), scorelens.identify(study), scorelens.meta(study)]
    return [{**result.to_dict()["algorithms"][0], "name": ""} for result in results]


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
def test_every_form_of_all_against_all_gives_one_answer(cell_counts, all_against_all, write, monkeypatch, form, block):
    full = scorelens.load(write(all_against_all.to_csv(), "full.csv"), subject_pattern=r"s\d")
    assert cell_counts(full) == [24, 252, 24, 276, 0]
    wanted = results(full)
    monkeypatch.setattr(scores_module, "BLOCK_CELLS", block)
    other = scorelens.load(write(FORMS[form](all_against_all)), subject_pattern=r"s\d")
    assert sum(cell_counts(other)) == 24 * 24
    assert results(other) == wanted


def test_an_array_is_symmetric_by_its_subjects(cell_counts, all_against_all):
    subjects = np.repeat(np.arange(8), 3)
    assert cell_counts(Study.from_matrix(all_against_all.to_numpy(), subjects, subjects)) == [24, 252, 24, 276, 0]


@pytest.mark.parametrize("flaw", ["rounding", "failed probe"])
def test_a_nearly_symmetric_matrix_is_all_against_all(cell_counts, all_against_all, flaw):
    values, subjects = all_against_all.to_numpy(copy=True), np.repeat(np.arange(8), 3)
    if flaw == "rounding":
        values[[1, 5, 9], [7, 2, 20]] += 0.01
    else:
        values[7] = np.nan
    assert cell_counts(Study.from_matrix(values, subjects, subjects)) == [24, 252, 24, 276, 0]


def test_a_matrix_of_mostly_zeros_is_not_symmetric_for_that(cell_counts):
    values = (np.random.default_rng(0).random((50, 50)) < 0.01) + 9 * np.eye(50)
    assert cell_counts(Study.from_matrix(values)) == [50, 2450, 0, 0, 0]


def test_an_all_against_all_list_may_lack_a_pair(cell_counts, all_against_all, write):
    lines = FORMS["every pair listed once"](all_against_all).splitlines()
    study = scorelens.load(write("\n".join(lines[:10] + lines[11:])), subject_pattern=r"s\d")
    assert cell_counts(study) == [24, 251, 0, 275, 26]
    assert study.scores[0].candidates_per_probe == 8
