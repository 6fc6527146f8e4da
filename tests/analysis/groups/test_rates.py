import numpy as np
import pandas as pd
import pytest
from scipy.stats import fisher_exact, norm

import scorelens
from scorelens import Study


def fmr_interval(pairs, threshold):
    """The variance of the methods page, written out."""
    pairs = pairs[~pairs.mated]
    rate = (pairs.score > threshold).mean()
    residuals = (pairs.score > threshold) - rate
    by_subject = residuals.groupby(pairs.subject).sum().add(residuals.groupby(pairs.subject_g).sum(), fill_value=0)
    by_pair = residuals.groupby(
        [np.minimum(pairs.subject, pairs.subject_g), np.maximum(pairs.subject, pairs.subject_g)]
    ).sum()
    error = np.sqrt(max((by_subject**2).sum() - (by_pair**2).sum(), (by_pair**2).sum())) / len(pairs)
    return rate * np.exp(norm.isf(0.025) * error / rate * np.array([-1, 1]))


@pytest.mark.parametrize("form", ["list", "matrix"])
@pytest.mark.parametrize("symmetric", [False, True])
def test_groups_equal_a_table_of_all_pairs(every_pair, loaded, form, symmetric):
    pairs, samples = every_pair(symmetric=symmetric)
    study = loaded(samples, (pairs, form))
    overall = scorelens.verify(study, 0.1, bootstrap=20).table.iloc[0]
    assert [overall.fmr_lower, overall.fmr_upper] == pytest.approx(fmr_interval(pairs, overall.threshold), rel=1e-11)
    rates = scorelens.groups(study, ["sex", "pose"], 0.1, bootstrap=20)
    pairs = pairs.assign(
        probe=pairs.sex + ", " + pairs.pose,
        gallery=pairs.sex_g + ", " + pairs.pose_g,
        accepted=pairs.score > overall.threshold,
    )
    assert len(rates.table) == 4
    for row in rates.table.itertuples():
        own = pairs[(pairs.probe == row.group) & (pairs.gallery == row.group)]
        assert (row.mated, row.false_non_matches) == (own.mated.sum(), (own.mated & ~own.accepted).sum())
        assert [row.fmr_lower, row.fmr_upper] == pytest.approx(fmr_interval(own, overall.threshold), rel=1e-11)
    for row in rates.between.cells.itertuples():
        chosen = (pairs.probe == row.probe_group) & (pairs.gallery == row.gallery_group)
        chosen |= symmetric & (pairs.gallery == row.probe_group) & (pairs.probe == row.gallery_group)
        assert (row.non_mated, row.false_matches) == (
            (chosen & ~pairs.mated).sum(),
            (chosen & ~pairs.mated & pairs.accepted).sum(),
        )


@pytest.mark.parametrize(
    ("errors", "sizes", "is_clear"),
    [((1, 1), (20, 400), False), ((0, 30), (100, 100), True), ((1, 30), (100, 100), True)],
)
def test_groups_with_few_errors_agree_with_fishers_test(errors, sizes, is_clear):
    missed = np.concatenate([np.arange(size) < count for count, size in zip(errors, sizes, strict=True)])
    table = pd.DataFrame({"subject": range(len(missed)), "group": np.repeat(["a", "b"], sizes)})
    values = np.random.default_rng(0).random((len(missed),) * 2) + np.diag(np.where(missed, -1, 2))
    inequity = scorelens.groups(
        Study.from_matrix(values, table.subject, table.subject, covariates=table), "group"
    ).inequity
    assert (
        (inequity.value_lower[0] > 1) == is_clear == (fisher_exact([errors, np.subtract(sizes, errors)]).pvalue < 0.05)
    )
    assert inequity.value_lower[2] <= inequity.value[2] <= inequity.value_upper[2]
