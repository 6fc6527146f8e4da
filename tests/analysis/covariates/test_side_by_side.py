import pandas as pd

import scorelens


def test_side_by_side(simulated):
    tables = {"one": simulated(lambda d: 1.0 * d.a + d.b + d.x), "other": simulated(lambda d: 1.0 * d.a - d.b)}
    comparison = scorelens.side_by_side(
        {name: scorelens.fit_glmm("verified ~ a + b + x + (1|subject)", data) for name, data in tables.items()}
    )
    assert comparison.table.verdict.tolist() == ["carries over", "acts differently", "shown in some"]
    assert {"one", "other"} <= {trace.name for trace in comparison.figure().data}


def test_a_reversal_is_seen_whatever_the_levels_are_called():
    def fit(levels, events):
        return scorelens.fit_glmm(
            "k/n ~ g", pd.DataFrame({"g": pd.Categorical(levels, levels), "k": events, "n": 1000})
        )

    def verdict(*others):
        return scorelens.side_by_side(
            {"one": fit(["p", "q", "r"], [120, 500, 710]), "other": fit(*others)}
        ).table.verdict[0]

    assert verdict(["R", "Q", "P"], [700, 480, 100]) == "carries over"
    assert verdict(["p", "q", "r"], [110, 710, 470]) == "acts differently"
    assert verdict(["x", "y", "z"], [120, 500, 710]) == "no levels in common"
