import numpy as np
import pytest

import scorelens


def test_shares_of_variation_are_the_planted_ones(simulated):
    data = simulated(lambda d: 2 * (d.partition == "Bad") + d.a + 1.5 * d.x)
    table = scorelens.fit_glmm("verified ~ partition + a + x + (1|subject)", data).variation().table
    wanted = {
        "partition": 1,
        "setting covariates": 0.25,
        "image covariates": 2.25,
        "subject": 1,
        "unexplained": np.pi**2 / 3,
    }
    assert dict(zip(table.source, table.variance, strict=True)) == pytest.approx(wanted, rel=0.15)
    assert table.share.sum() == pytest.approx(1)
