import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from scorelens.analysis.covariates.selection import Selection
from scorelens.analysis.glmm.formula import parse

import scorelens


def test_selection_finds_the_demos_planted_effects_and_no_null(pairs):
    selection = scorelens.select_model(pairs)
    assert set(map(str, selection.formula.terms)) == {
        *(
            "partition",
            "race",
            "age_band",
            "expression_pair",
            "glasses_pair",
            "lighting_pair",
            "same_location",
            "date_diff",
        ),
        *("poly(probe_focus, gallery_focus, 2)", "poly(probe_edge_density, gallery_edge_density, 2)"),
        *("partition:expression_pair", "partition:lighting_pair"),
    }
    assert "optimistic" in " ".join(selection.notes)
    assert str(selection.with_terms(["partition:gender"])).startswith(
        "verified ~ partition + gender + partition:gender + (1|"
    )


def test_a_significant_term_that_moves_no_rate_is_left_out(simulated):
    data = simulated(lambda d: 3.5 + 0.35 * d.a + 2.5 * d.b, each=300, subject_sd=0.3)[
        ["verified", "subject", "a", "b", "c"]
    ]
    log = scorelens.select_model(data).table.set_index("term")
    assert log.decision.to_dict() == {"a": "too small", "b": "kept", "c": "not significant"}
    assert log.move["b"] == pytest.approx(expit(6.175) - expit(3.675), abs=0.003)


def test_selection_tries_rare_flags_elapsed_time_and_finer_factors(simulated):
    random = np.random.default_rng(1)
    probe, gallery = random.integers(2000, 2008, (2, 12_000))
    extra = {"flag": 1.0 * (random.random(12_000) < 0.03), "camera": random.integers(3, size=12_000)}
    data = simulated(
        lambda d: 1 - 3 * extra["flag"] - 0.4 * abs(probe - gallery) + np.array([0, 1.5, -1.5])[extra["camera"]]
    )
    data = data[["verified", "subject"]].assign(
        flag=extra["flag"],
        camera=extra["camera"].astype(str),
        dark=extra["camera"] == 0,
        probe_year=probe,
        gallery_year=gallery,
        year_diff=abs(probe - gallery),
    )
    assert set(map(str, scorelens.select_model(data).formula.terms)) == {"flag", "camera", "year_diff"}
    assert "year_diff" in str(scorelens.propose_model(data).formula)


def test_ticks_keep_an_interaction_with_its_main_effects():
    log = pd.DataFrame({"term": ["a", "b", "c", "a:b", "partition:c"]})
    selection = Selection(parse("verified ~ partition + (1|subject)"), log)
    assert selection.ticked(["b", "a:b", "c"], unticked=["a"]) == ["b", "c"]
    assert selection.ticked(["a", "b"], unticked=["a:b"]) == ["a", "b"]
    assert selection.ticked(["partition:c"]) == ["c", "partition:c"]
