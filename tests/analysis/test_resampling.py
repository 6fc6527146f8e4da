import pytest

import scorelens
from scorelens import InputError


@pytest.mark.parametrize("bootstrap", [0, 20])
def test_a_negative_seed_is_refused(examples, bootstrap):
    study = scorelens.load(examples / "matrix.csv", examples / "samples.csv")
    with pytest.raises(InputError, match="seed must not be negative"):
        scorelens.groups(study, "gender", bootstrap=bootstrap, seed=-1)
