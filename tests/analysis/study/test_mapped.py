"""Mapped files, whose faults would end the process and not raise."""

import tempfile

import numpy as np
import pytest
from scorelens.analysis.study import mapped
from scorelens.analysis.study.mapped import MappedFile, owner_of, scratch_array

import scorelens
from scorelens import InputError

SCORES = np.random.default_rng(0).normal(size=(1_100, 1_100)) + 4 * np.eye(1_100)


@pytest.mark.parametrize("order", "CF")
def test_a_large_file_is_mapped_and_a_small_one_is_not(tmp_path, order):
    for side, kind in ((1_100, MappedFile), (100, np.ndarray)):
        np.save(tmp_path / f"{side}.npy", np.asarray(SCORES[:side, :side], order=order))
        values = scorelens.load(tmp_path / f"{side}.npy").scores[0].values
        np.testing.assert_array_equal(values, SCORES[:side, :side])
        assert type(owner_of(values)) is kind


@pytest.mark.parametrize("side", [10, 1_100])
def test_a_file_that_is_rewritten_under_a_study_gives_a_message(tmp_path, side):
    np.save(tmp_path / "s.npy", SCORES)
    study = scorelens.load(tmp_path / "s.npy")
    np.save(tmp_path / "s.npy", -SCORES[:side, :side])
    with pytest.raises(InputError, match=r"s\.npy has changed since it was read"):
        scorelens.verify(study)


def test_a_file_that_is_replaced_or_deleted_lives_on_in_its_study(tmp_path):
    np.save(tmp_path / "s.npy", SCORES)
    study, first = scorelens.load(tmp_path / "s.npy"), (SCORES.argmax(axis=1) == np.arange(1_100)).mean()
    (tmp_path / "s.npy").unlink()
    assert scorelens.identify(study).rank1 == first
    np.save(tmp_path / "s.npy", np.eye(3))
    assert scorelens.identify(study).rank1 == first


def test_without_a_temporary_folder_memory_takes_a_moderate_matrix_and_a_large_one_is_refused(tmp_path, monkeypatch):
    def stored():
        return scratch_array("The scores", SCORES.shape, float, np.array_split(SCORES, 7))

    in_file = stored()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "gone"))
    for values, kind in ((in_file, MappedFile), (stored(), np.ndarray)):
        np.testing.assert_array_equal(values, SCORES)
        assert type(owner_of(values)) is kind
    monkeypatch.setattr(mapped, "MOST_IN_MEMORY", 10**6)
    with pytest.raises(InputError, match="The scores cannot be stored: the temporary folder is full"):
        stored()
