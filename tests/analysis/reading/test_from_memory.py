import numpy as np
import pandas as pd
import pytest

import scorelens
from scorelens import InputError, Study


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((np.zeros(3),), "must be a matrix"),
        ((np.zeros((2, 3)),), "mated pairs are unknown"),
        ((np.zeros((2, 3)), [1, 2], [1, 2]), "gallery_subjects has 2 entries"),
        ((np.zeros((2, 2)), [1, None], [1, 2]), "probe sample 2 has no probe_subjects"),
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
