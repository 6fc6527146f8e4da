import numpy as np
import pandas as pd
from scorelens.analysis.exploration.tabulation import tabulate


def test_cross_tables(study, example_files):
    samples = example_files[1]
    np.testing.assert_array_equal(
        tabulate(study, "glasses", "gender").counts, pd.crosstab(samples.glasses, samples.gender)
    )
    assert (tabulate(study, "gender").unit, tabulate(study, "gender").counts.sum().item()) == ("subject", 40)
    for name, count in tabulate(study, "focus").counts.iloc[:, 0].items():
        assert count == samples.focus.between(*map(float, name.split(" to <")), inclusive="left").sum()
