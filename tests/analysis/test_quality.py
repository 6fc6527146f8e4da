from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

import scorelens
from tests.support.rate_simulation import Design


def test_error_against_discard(every_pair, loaded):
    pairs, samples = every_pair(symmetric=True)
    study = loaded(samples.assign(noise=np.random.default_rng(5).random(96), blur=-samples.focus), (pairs, "matrix"))
    quality = scorelens.quality(study, fmr=0.05)
    assert quality.table.set_index("covariate").predicts_failure.to_dict()["focus"] == "yes"
    assert quality.table.set_index("covariate").predicts_failure["noise"] == "not shown"
    mated = pairs[pairs.mated]
    for point in quality.curves.query("covariate == 'focus'").itertuples():
        kept = mated[np.minimum(mated.focus, mated.focus_g) >= point.kept_from - 1e-15]
        assert (point.mated, point.fnmr) == (len(kept), (kept.score <= quality.threshold).mean())
    assert scorelens.quality(study, "blur", 0.05, lower_is_better=True).table.gain[0] == quality.table.gain[0]


def test_a_perfect_measure_gains_all(write):
    lines = [f"m{pair},m{pair},{pair},{pair}" for pair in range(100)]
    study = scorelens.load(write("\n".join(["probe,gallery,score,q", "m1,m2,0,1", *lines])))
    assert scorelens.quality(study, threshold=9.5).table[["fnmr", "fnmr_after", "gain"]].iloc[
        0
    ].tolist() == pytest.approx([0.1, 0, 1])
    verdicts = [scorelens.quality(study, threshold=cut).table.predicts_failure[0] for cut in (9.5, 0.5, -1)]
    assert verdicts == ["yes", "not shown", "too few to tell"]


def test_missing_values_keep_a_curve_between_the_same_guides(write):
    """The measure is useless, and is missing where most errors are."""
    lines = [
        f"m{pair},m{pair},{-1 if pair % 10 == 0 or pair >= 300 else 1},{pair // 10 if pair < 300 else ''}"
        for pair in range(400)
    ]
    discards = scorelens.quality(
        scorelens.load(write("\n".join(["probe,gallery,score,q", "m1,m2,0,1", *lines]))), threshold=0
    )
    assert discards.curves.fnmr.tolist() == pytest.approx([130 / 400] * 30)
    assert discards.table[["without_value", "fnmr_after", "gain"]].iloc[0].tolist() == pytest.approx(
        [100, 130 / 400, 0]
    )


@pytest.mark.slow
@pytest.mark.parametrize("rate", [0.01, 0.1])
def test_useless_measures_are_seldom_said_to_predict_failure(rate):
    said = []
    for seed in range(60):
        random, study = np.random.default_rng(seed), Design(60, "strong", (5, 1)).study(seed)
        measures = pd.DataFrame(random.random((60, 4)), study.covariates.per_subject.index, list("wxyz"))
        study = replace(study, covariates=replace(study.covariates, per_subject=measures))
        table = scorelens.quality(study, threshold=3.5 + norm.ppf(rate), bootstrap=100).table
        said.append(table.predicts_failure.isin(["yes", "the other way"]).any())
    assert np.mean(said) <= 0.05
