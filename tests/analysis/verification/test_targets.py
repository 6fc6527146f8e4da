import pytest

from scorelens import InputError


@pytest.mark.parametrize("fmr", [-0.1, 1, 5, float("nan")])
def test_a_target_is_a_fraction(point, trials, fmr):
    with pytest.raises(InputError, match="fraction"):
        point(trials([3], [1]), fmr)
