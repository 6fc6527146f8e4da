import numpy as np
import pandas as pd
import pytest

import scorelens
from scorelens import InputError, Study

SAMPLES = pd.DataFrame(
    {
        "image": ["a1", "a2", "b1", "b2"],
        "subject": ["a", "a", "b", "b"],
        "gender": ["f", None, "m", "m"],
        "face": ["Smile", "Neutral", "Smile", "Smile"],
        "focus": [1.0, 3.0, 5.0, 4.5],
        "date": pd.to_datetime(["2024-01-01", "2024-01-31", "2024-03-01", "2024-02-28"]),
    }
)


def covariates_of(study):
    return scorelens.mated_pairs(study).iloc[:, 6:].astype(object).to_dict("list")


def test_pair_covariates():
    covariates = covariates_of(
        Study.from_matrix([[9, 1], [2, 8]], probe_ids=["a2", "b2"], gallery_ids=["a1", "b1"], covariates=SAMPLES)
    )
    assert {name: values for name, values in covariates.items() if not name.endswith("_date")} == {
        "gender": ["f", "m"],
        "probe_face": ["Neutral", "Smile"],
        "gallery_face": ["Smile", "Smile"],
        "face_pair": ["Smile/Neutral", "Smile/Smile"],
        "same_face": [False, True],
        "probe_focus": [3, 4.5],
        "gallery_focus": [1, 5],
        "focus_diff": [2, 0.5],
        "date_diff": [30, 2],
    }


def test_a_pair_of_a_symmetric_study_has_no_order():
    values = np.kron(np.eye(2), np.ones((2, 2)))
    covariates = covariates_of(
        Study.from_matrix(values, probe_ids=SAMPLES.image, gallery_ids=SAMPLES.image, covariates=SAMPLES)
    )
    assert (covariates["face_pair"], covariates["focus_min"], covariates["focus_max"]) == (
        ["Neutral/Smile", "Smile/Smile"],
        [1, 4.5],
        [3, 5],
    )
    assert not [name for name in covariates if name.startswith(("probe_", "gallery_"))]


def test_table_one(demo):
    table = scorelens.partition_table(demo).table.set_index("algorithm")
    np.testing.assert_allclose(table, [[0.98, 0.80, 0.15], [0.84, 0.48, 0.11], [0.64, 0.24, 0.07]], atol=0.02)
    with pytest.raises(InputError, match="partitions of its own"):
        scorelens.mated_pairs(demo, partition_by="fusion")
