import numpy as np
import pytest

import scorelens
from scorelens import InputError


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ("gendre=x", "Did you mean 'gender'"),
        ("gender=x", "Choose from"),
        ("gender>f", "no order"),
        ("focus>high", "a number"),
        ("focus", "no condition"),
    ],
)
def test_bad_conditions(study, where, message):
    with pytest.raises(InputError, match=message):
        scorelens.subset(study, where)


def test_a_level_in_its_own_spelling_comes_before_one_in_another_case():
    study = scorelens.Study.from_matrix(np.eye(3).repeat(2, axis=0), np.repeat(["L5", "l5", "x"], 2), ["L5", "l5", "x"])
    kept = [scorelens.subset(study, f"subject={name}").subjects.tolist() for name in ("L5", "l5", "X")]
    assert kept == [["L5"], ["l5"], ["x"]]
