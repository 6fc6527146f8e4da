import numpy as np
import pandas as pd
import pytest
from scipy.stats import fisher_exact
from scorelens.analysis.intervals import RateEstimate

import scorelens
from scorelens import Study

VOXCELEB = "voxceleb/resnetse34v2_H-eval_scores.csv.gz"


def fmr_interval(pairs, threshold):
    """The rule of the methods page, written out on a table of all pairs."""
    pairs = pairs[~pairs.mated]
    subjects = [np.minimum(pairs.subject, pairs.subject_g), np.maximum(pairs.subject, pairs.subject_g)]

    def counted(cut):
        errors = pairs.score > cut
        residuals = errors - errors.mean()
        by_subject = residuals.groupby(pairs.subject).sum().add(residuals.groupby(pairs.subject_g).sum(), fill_value=0)
        by_pair = (residuals.groupby(subjects).sum() ** 2).sum()
        return errors.sum(), max((by_subject**2).sum() - by_pair, by_pair, errors.sum() * (1 - errors.mean()))

    errors, variance = counted(threshold)
    shown, shown_variance = counted(min(threshold, pairs.score.nlargest(min(300, len(pairs) // 10) + 1).min()))
    sizes = pd.concat([pairs.subject, pairs.subject_g]).value_counts()
    half = sizes.sum() ** 2 / (sizes**2).sum() / 2
    factor = half / max(half - 3, 0.25)
    cluster = max(min((pairs.groupby(subjects).size() ** 2).sum() / len(pairs), 20), shown_variance / shown)
    unit = min(max(cluster * factor, 0.6 * max(variance * factor - errors, 0) ** 0.5), len(pairs))
    return RateEstimate(errors, len(pairs), variance * factor, unit).interval()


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
    for row, chosen in zip(
        rates.between.pooled.itertuples(), (pairs.probe == pairs.gallery, pairs.probe != pairs.gallery), strict=True
    ):
        assert [row.fmr_lower, row.fmr_upper] == pytest.approx(fmr_interval(pairs[chosen], overall.threshold), rel=1e-9)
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


def test_a_group_without_false_matches_has_a_bound_near_those_with_a_few(real):
    rows = scorelens.groups(real(VOXCELEB), "Nationality", 0.0001, bootstrap=2).table.set_index("group")
    assert rows.loc["Canada", ["false_matches", "non_mated"]].tolist() == [0, 10_867]
    assert 3 / 10_867 < rows.at["Canada", "fmr_upper"] < 0.01
