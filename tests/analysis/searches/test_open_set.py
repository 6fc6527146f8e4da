import numpy as np
import pandas as pd
import pytest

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


def test_a_groups_rates_are_those_of_its_probes_at_the_shared_threshold(values):
    ids = [f"s{number}" for number in range(60)]
    sites = pd.DataFrame({"subject": ids, "site": [None, *np.resize(["x", "y", "y"], 59)]})
    study = scorelens.Study.from_matrix(values, ids, ids, covariates=sites)
    ranks = scorelens.identify(study, fpir=0.2, without_mates=True, by="site", bootstrap=20)
    (threshold,), rivals = ranks.open_set["threshold"], np.where(np.eye(60), -np.inf, values).max(axis=1)
    is_found = values.diagonal() > np.maximum(rivals, threshold)
    assert ranks.groups["group"].tolist() == ["x", "y"]
    for row in ranks.groups.itertuples():
        own = (sites["site"] == row.group).to_numpy()
        assert (row.fpir, row.fnir) == pytest.approx((np.mean(rivals[own] > threshold), 1 - is_found[own].mean()))
        assert row.fnir_lower < row.fnir < row.fnir_upper
    assert "No group has 1 probe, for which site is missing." in ranks.notes
