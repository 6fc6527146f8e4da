import numpy as np
import pytest
from sklearn.metrics import roc_curve

import scorelens


@pytest.mark.parametrize("form", ["matrix", "list"])
@pytest.mark.parametrize("symmetric", [False, True])
@pytest.mark.parametrize("by", ["sex", "pose"])
def test_each_groups_eer_and_threshold_are_those_of_its_written_out_pairs(every_pair, loaded, form, symmetric, by):
    pairs, samples = every_pair(symmetric=symmetric)
    rates = scorelens.groups(loaded(samples, (pairs, form)), by, fmr=0.05, bootstrap=0)
    assert len(rates.curves.table) == 2
    for row, curve, shared in zip(
        rates.curves.table.itertuples(), rates.curves.groups, rates.table.itertuples(), strict=True
    ):
        own = pairs[(pairs[by] == row.group) & (pairs[f"{by}_g"] == row.group)]
        others = np.sort(own["score"][~own["mated"]])[::-1]
        assert row.threshold == pytest.approx(others[int(0.05 * len(others))])
        fmr, verified, _ = roc_curve(own["mated"], own["score"], drop_intermediate=False)
        assert row.eer == pytest.approx(np.interp(0, fmr + verified - 1, fmr))
        assert (curve.operating_points[-1].fmr, curve.operating_points[-1].fnmr) == (shared.fmr, shared.fnmr)


def test_at_a_fixed_threshold_the_target_is_the_overall_fmr():
    rates = scorelens.groups(scorelens.load_example(), "gender", threshold=38, bootstrap=50)
    rows = rates.curves.table
    assert rates.curves.target == ("fmr", rates.overall["fmr"])
    assert (rows["fmr"] <= rates.overall["fmr"]).all()
    assert rows["eer"].between(rows["eer_lower"], rows["eer_upper"]).all()


def test_a_threshold_that_accepts_everything_still_gives_curves():
    assert len(scorelens.groups(scorelens.load_example(), "gender", threshold=-99, bootstrap=5).curves.table) == 2
