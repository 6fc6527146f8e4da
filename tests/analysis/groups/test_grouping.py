import pandas as pd
import pytest

import scorelens
from scorelens import InputError


def test_groups_of_one_side_and_of_a_number(every_pair, loaded):
    pairs, samples = every_pair()
    study = loaded(samples, (pairs, "matrix"))
    assert (
        scorelens.groups(study, "probe_pose").table.non_mated.tolist()
        == pairs[~pairs.mated].groupby("pose").size().tolist()
    )
    bands = pd.qcut(samples.focus, 4)[samples.index % 4 > 0]
    assert scorelens.groups(study, "probe_focus").table.mated.tolist() == bands.value_counts(sort=False).tolist()
    with pytest.raises(InputError, match="Did you mean 'pose'"):
        scorelens.groups(study, "poes")
