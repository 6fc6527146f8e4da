"""What is made of a fit: differences, curves, random effects, selection, checks and comparisons."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from scorelens.analysis.covariates.blocks import over_subjects

import scorelens
from benchmarks.validation import interval_coverage
from scorelens import InputError, Study


def simulated(log_odds, subjects=400, each=30, subject_sd=1.0):
    """`log_odds` is a function of the table."""
    random, rows = np.random.default_rng(0), subjects * each
    data = pd.DataFrame(
        {
            "subject": np.repeat(np.arange(subjects), each),
            "partition": random.choice(["Bad", "Ugly"], rows),
            **{name: random.random(rows) < 0.5 for name in "abc"},
            "x": random.normal(size=rows),
            "luck": np.repeat(random.normal(0, subject_sd, subjects), each),
        }
    )
    return data.assign(verified=random.random(rows) < expit(log_odds(data) + data.luck))


def test_two_meanings_of_a_rate():
    assert (round(expit(2), 3), round(over_subjects(np.array([2.0]), 2.0)[0], 3)) == (0.881, 0.775)
    data = simulated(lambda d: 2 - d.luck.mean(), subject_sd=2)
    typical, marginal = (
        scorelens.fit_glmm("verified ~ a + (1|subject)", data, method).means("a", bootstrap=0)
        for method in ("auto", "rmpl")
    )
    assert typical.table.rate.tolist() == pytest.approx([0.881] * 2, abs=0.025)
    assert typical.table.average_rate.tolist() == pytest.approx(typical.table.observed.tolist(), abs=0.01)
    assert marginal.table.rate.tolist() == pytest.approx(marginal.table.average_rate.tolist())
    assert marginal.table.rate.tolist() == pytest.approx(marginal.table.observed.tolist(), abs=0.01)
    assert [means.figure().layout.yaxis.title.text for means in (typical, marginal)] == [
        "Verification rate of a typical subject",
        "Verification rate averaged over subjects",
    ]


def test_an_odds_ratio_is_that_of_the_two_by_two_table():
    data = pd.DataFrame({"g": ["a", "b"], "k": [30, 10], "n": [50, 40]})
    found = scorelens.fit_glmm("k/n ~ g", data).means("g", bootstrap=0).differences.iloc[0]
    margin = np.exp(1.959964 * np.sqrt(1 / 30 + 1 / 20 + 1 / 10 + 1 / 30))  # Woolf's
    assert [found.difference, found.odds_ratio, found.odds_ratio_lower, found.odds_ratio_upper] == pytest.approx(
        [0.35, 4.5, 4.5 / margin, 4.5 * margin], rel=1e-5
    )
    assert found.significant


def test_what_if_and_curves_are_the_models_own_predictions():
    data = simulated(lambda d: d.a + 0.5 * d.x, subjects=60)
    fit = scorelens.fit_glmm("verified ~ a*x + b + (1|subject)", data)
    intercept, a, x, b, a_x = fit.table.estimate
    assert fit.what_if({"a": True, "x": 2, "b": False}).table.rate[0] == pytest.approx(
        expit(intercept + a + 2 * (x + a_x))
    )
    curve = fit.curve("x", bootstrap=50).table
    np.testing.assert_allclose(
        logit(curve.rate), intercept + b * data.b.mean() + a * data.a.mean() + (x + a_x * data.a.mean()) * curve.value
    )
    assert ((curve.lower < curve.rate) & (curve.rate < curve.upper)).all()
    assert "extrapolation" in fit.what_if({"x": 9}).notes[0]
    for values, message in (
        ({"a": "maybe"}, "no level of a"),
        ({"x": "high"}, "takes a number"),
        ({"c": True}, "no covariate"),
    ):
        with pytest.raises(InputError, match=message):
            fit.what_if(values)


def test_random_effects_find_the_hard_subjects():
    data = simulated(lambda d: d.a + d.luck * (d.partition == "Ugly"), each=60)
    found = scorelens.fit_glmm("verified ~ partition + a + (1|subject)", data).random_effects()
    within = found.by_partition
    assert ((within.sd_lower < [1, 2]) & (within.sd_upper > [1, 2])).all()
    assert (within.ratio * within.mean_log_odds.abs()).tolist() == pytest.approx([found.table.sd[0]] * 2)
    truth = 1.5 * data.groupby("subject").luck.first()[found.levels.level.astype(int)].to_numpy()
    assert found.levels.effect.is_monotonic_increasing
    assert np.corrcoef(truth, found.levels.effect)[0, 1] > 0.95


def test_intervals_of_subjects_effects_cover_them():
    data = simulated(lambda d: 0.5 * d.a)
    levels = scorelens.fit_glmm("verified ~ a + (1|subject)", data).random_effects().levels
    truth = data.groupby("subject").luck.first()[levels.level.astype(int)].to_numpy()
    assert ((levels.effect_lower < truth) & (truth < levels.effect_upper)).mean() == pytest.approx(0.95, abs=0.03)


def test_shares_of_variation_are_the_planted_ones():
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


def test_a_significant_term_that_moves_no_rate_is_left_out():
    data = simulated(lambda d: 3.5 + 0.35 * d.a + 2.5 * d.b, each=300, subject_sd=0.3)[
        ["verified", "subject", "a", "b", "c"]
    ]
    log = scorelens.select_model(data).table.set_index("term")
    assert log.decision.to_dict() == {"a": "too small", "b": "kept", "c": "not significant"}
    assert log.move["b"] == pytest.approx(expit(6.175) - expit(3.675), abs=0.003)


def test_universality_needs_evidence():
    def verdicts(each):
        data = simulated(lambda d: 2 + d.a + 0.8 * d.b * (d.partition == "Bad"), each=each, subject_sd=0.3)
        return (
            scorelens.fit_glmm("verified ~ partition + a + partition*b + (1|subject)", data)
            .universality()
            .table.verdict.tolist()
        )

    assert verdicts(400) == ["universal", "differs"]
    assert verdicts(4)[0] == "undetermined"


def test_checks_pass_for_the_true_model_and_catch_a_wrong_one(fit):
    assert set(fit.diagnostics().table.verdict) == {"fine"}
    data = simulated(lambda d: d.x + 0.7 * d.x**2 - 1).assign(
        twin=lambda d: d.a ^ (d.index % 20 == 0), rare=lambda d: d.subject < 3
    )
    found = scorelens.fit_glmm("verified ~ x + a + twin + rare + (1|subject)", data).diagnostics()
    assert found.table.verdict.tolist() == ["fine", "look", "look", "look", "look"]
    assert found.thin_cells.cell.tolist() == ["rare = True"]
    assert found.confounded.iloc[0].tolist() == ["a", "twin", pytest.approx(data.a.corr(data.twin))]


def test_made_partitions_rank_each_subjects_pairs():
    values = np.zeros((10, 2))
    values[:7, 0], values[7:, 1] = [5, 1, 7, 3, 2, 6, 4], [20, 30, 10]
    study = Study.from_matrix(-values, [0] * 7 + [1] * 3, [0, 1], distance=True)
    pairs = scorelens.mated_pairs(study, partition_by="scores")
    found = pairs.groupby("partition").score.apply(lambda scores: sorted(-scores)).to_dict()
    assert found == {"Good": [6, 7, 30], "Bad": [4, 5, 20], "Ugly": [1, 2, 10]}
    assert "interpret only their interactions" in " ".join(pairs.attrs["notes"])


def test_table_one(demo):
    table = scorelens.partition_table(demo).table.set_index("algorithm")
    np.testing.assert_allclose(table, [[0.98, 0.80, 0.15], [0.84, 0.48, 0.11], [0.64, 0.24, 0.07]], atol=0.02)
    with pytest.raises(InputError, match="partitions of its own"):
        scorelens.mated_pairs(demo, partition_by="fusion")


def test_side_by_side():
    tables = {"one": simulated(lambda d: 1.0 * d.a + d.b + d.x), "other": simulated(lambda d: 1.0 * d.a - d.b)}
    found = scorelens.side_by_side(
        {name: scorelens.fit_glmm("verified ~ a + b + x + (1|subject)", data) for name, data in tables.items()}
    )
    assert found.table.verdict.tolist() == ["carries over", "acts differently", "shown in some"]
    assert {"one", "other"} <= {trace.name for trace in found.figure().data}


def test_every_result_has_a_figure_and_plain_data(fit):
    for result in (
        fit.curve("probe_focus"),
        fit.what_if({}),
        fit.random_effects(),
        fit.variation(),
        fit.diagnostics(),
        fit.universality(),
    ):
        assert "synthetic" in result.figure().layout.title.text
        assert json.dumps(result.to_dict(), allow_nan=False)


def test_a_small_coverage_study():
    """benchmarks/validation/interval_coverage.py has the full one.

    With 40 studies, these bounds are three standard errors from 95% and 5%.
    """
    shares = interval_coverage.simulate(studies=20, replicates=60).groupby(["factor", "partition"]).mean()
    assert shares[["bars cover", "whiskers cover"]].min(axis=None) >= 0.85
    assert shares["marked"].max() <= 0.15


def test_selection_tries_rare_flags_elapsed_time_and_finer_factors():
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


@pytest.mark.parametrize(
    ("events", "verdict"), [([500, 500, 500, 500], "universal"), ([500, 500, 485, 515], "differs")]
)
def test_universality_is_judged_by_the_difference_between_partitions(events, verdict):
    data = pd.DataFrame({"partition": list("GGUU"), "c": list("pqpq"), "k": 200 * np.array(events), "n": 200_000})
    found = scorelens.fit_glmm("k/n ~ partition + c", data).universality().table.iloc[0]
    assert (found.verdict, found.move) == (verdict, pytest.approx((events[3] - events[2]) / 1000, abs=1e-4))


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


def test_a_covariate_can_be_confounded_with_several_together():
    noise = np.random.default_rng(1).normal(size=(3, 12_000))
    data = simulated(lambda d: d.x).assign(y=noise[0], z=noise[1], total=lambda d: d.x + d.y + d.z + 0.03 * noise[2])
    assert "total" in scorelens.fit_glmm("verified ~ x + y + z + total", data).diagnostics().confounded.term.tolist()


def test_the_lower_value_of_a_pair_never_passes_the_higher():
    data = simulated(lambda d: d.x).assign(f_min=lambda d: d.x, f_max=lambda d: d.x + d.a)
    fit = scorelens.fit_glmm("verified ~ f_min + f_max", data)
    assert fit.what_if({"f_min": 9}).table.rate[0] == pytest.approx(fit.what_if({"f_min": 9, "f_max": 9}).table.rate[0])
    with pytest.raises(InputError, match="cannot be above"):
        fit.what_if({"f_min": 1, "f_max": 0})
