import numpy as np

import scorelens
from scorelens import Study


def test_the_open_set_denominator_is_searches():
    values = np.array([[0.9, 0.1, 0.1], [0.2, 0.1, 0.1], [0.1, 0.8, 0.1], [0.7, 0.1, 0.6], [0.4, 0.1, 0.1]])
    for sign in (1, -1):
        study = Study.from_matrix(sign * values, list("xybca"), list("abc"), distance=sign < 0)
        assert scorelens.identify(study, threshold=sign * 0.5).open_set[["fpir", "fnir"]].iloc[0].tolist() == [
            1 / 2,
            2 / 3,
        ]
        assert scorelens.identify(study, threshold=sign * 0.5, rank=2).open_set.fnir[0] == 1 / 3
        assert scorelens.identify(study, fpir=0.5).open_set[["threshold", "fnir"]].iloc[0].tolist() == [
            sign * 0.2,
            1 / 3,
        ]
        assert scorelens.identify(study, threshold=sign * 0.5, without_mates=True).open_set.fpir[0] == 2 / 5
