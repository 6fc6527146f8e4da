import numpy as np
import pandas as pd
import pytest

import scorelens


def test_universality_needs_evidence(simulated):
    def verdicts(each):
        data = simulated(lambda d: 2 + d.a + 0.8 * d.b * (d.partition == "Bad"), each=each, subject_sd=0.3)
        return (
            scorelens.fit_glmm("verified ~ partition + a + partition*b + (1|subject)", data)
            .universality()
            .table.verdict.tolist()
        )

    assert verdicts(400) == ["universal", "differs"]
    assert verdicts(4)[0] == "undetermined"


@pytest.mark.parametrize(
    ("events", "verdict"), [([500, 500, 500, 500], "universal"), ([500, 500, 485, 515], "differs")]
)
def test_universality_is_judged_by_the_difference_between_partitions(events, verdict):
    data = pd.DataFrame({"partition": list("GGUU"), "c": list("pqpq"), "k": 200 * np.array(events), "n": 200_000})
    row = scorelens.fit_glmm("k/n ~ partition + c", data).universality().table.iloc[0]
    assert (row.verdict, row.move) == (verdict, pytest.approx((events[3] - events[2]) / 1000, abs=1e-4))
