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
