import numpy as np
import pandas as pd
import pytest

import scorelens
from scorelens import InputError


def test_a_symmetric_matrix_without_subjects_is_ambiguous(cell_counts, all_against_all, write):
    path = write(all_against_all.to_csv())
    with pytest.raises(InputError, match="--diagonal"):
        scorelens.load(path)
    assert cell_counts(scorelens.load(path, diagonal="mated")) == [24, 552, 0, 0, 0]


def test_equal_ids_are_mates_unless_they_name_samples(cell_counts, all_against_all, write):
    all_against_all += np.random.default_rng(1).normal(size=(24, 24))
    path = write(all_against_all.to_csv())
    with pytest.raises(InputError, match="nearly symmetric"):
        scorelens.load(path)
    two_sessions = write(
        pd.DataFrame(np.random.default_rng(0).normal(size=(24, 24)) + 9 * np.eye(24))
        .rename(index="s{}".format, columns="s{}".format)
        .to_csv(),
        "two.csv",
    )
    assert cell_counts(scorelens.load(two_sessions)) == [24, 552, 0, 0, 0]
    assert cell_counts(scorelens.load(path, subject_pattern=r"s\d")) == [48, 504, 24, 0, 0]


def test_distances_are_never_silently_read_as_similarities(trials):
    with pytest.raises(InputError, match="--distance"):
        trials([0.1, 0.2], [0.8, 0.9])
    assert scorelens.verify(trials([0.1, 0.2], [0.8, 0.9], distance=False)).table.eer[0] == 1
    point = scorelens.verify(trials([0.1, 0.2], [0.8, 0.9], distance=True)).table.iloc[0]
    assert (point.eer, point.threshold) == (0, 0.8)
