from unittest import mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scorelens.analysis.study import scores
from sklearn.metrics import roc_auc_score, roc_curve

import scorelens
from scorelens import Study


def test_a_failed_comparison_is_a_rejection(point, trials):
    row = point(trials([0.9, 0.8, ""], [0.5, 0.1]), 0.1)
    assert (row.threshold, row.fnmr) == (0.5, 1 / 3)


def test_failures_can_be_dropped_and_are_then_shown(trials):
    study = trials([0.9, 0.8, ""], [0.5, 0.1])
    assert scorelens.verify(study, threshold=0.5).table.fnmr[0] == 1 / 3
    result = scorelens.verify(study, threshold=0.5, failures="drop")
    assert result.table[["false_non_matches", "mated"]].iloc[0].tolist() == [0, 2]
    assert "1 of 3 mated" in result.notes[0]
    assert "failed comparisons alone" in scorelens.verify(study, fnmr=0.1).notes[0]


@given(st.integers(0, 10**6), st.integers(4, 90), st.sampled_from([1, 9]), st.sampled_from([30, 2**18]), st.booleans())
def test_every_measure_against_its_definition(seed, size, decimals, block, distance):
    random = np.random.default_rng(seed)
    subjects = random.permutation(size) // 3
    mated = subjects[:, None] == subjects[: size - 1]
    values, sign = (random.normal(size=mated.shape) + 1.5 * mated).round(decimals), -1 if distance else 1
    with mock.patch.object(scores, "BLOCK_CELLS", block):
        study = Study.from_matrix(sign * values, subjects, subjects[: size - 1], distance=distance)
        result = scorelens.verify(study, fnmr=0.2, threshold=sign * 0.5, prior=0.1, costs=(5, 1))
    (_, by_fnmr), (_, fixed) = result.table.iterrows()
    genuine, others = np.sort(values[mated]), values[~mated]
    assert (fixed.fmr, fixed.fnmr) == ((others > 0.5).mean(), (genuine <= 0.5).mean())
    highest = values[values < genuine[len(genuine) // 5]].max(initial=-np.inf)
    assert (by_fnmr.fmr, by_fnmr.fnmr) == ((others > highest).mean(), (genuine <= highest).mean())
    fpr, tpr, _ = roc_curve(mated.ravel(), values.ravel())
    d_prime = (genuine.mean() - others.mean()) / np.sqrt((genuine.var() + others.var()) / 2)
    wanted = roc_auc_score(mated.ravel(), values.ravel()), d_prime, (0.5 * (1 - tpr) + 0.9 * fpr).min() / 0.5
    assert (fixed.auc, fixed.d_prime, fixed.min_dcf) == pytest.approx(wanted, rel=1e-11)
    for trace in result.figure().data:
        for threshold, _, false_matches, _, misses in trace.customdata[~np.isnan(trace.customdata[:, 0])]:
            assert (false_matches, misses) == ((others > sign * threshold).sum(), (genuine <= sign * threshold).sum())


def test_units_direction_order_and_transposition_change_nothing(matrix):
    values, probes, gallery = matrix
    order = np.random.default_rng(0).permutation(40)
    studies = [
        Study.from_matrix(values, probes, gallery),
        Study.from_matrix(100 - 7 * values, probes, gallery, distance=True),
        Study.from_matrix(values[order], probes[order], gallery),
        Study.from_matrix(values.T, gallery, probes),
    ]
    tables = [scorelens.verify(study, 0.01, bootstrap=50).table for study in studies]
    assert tables[1].threshold[0] == 100 - 7 * tables[0].threshold[0]
    for table in tables:
        np.testing.assert_allclose(
            *(frame.drop(columns="threshold").select_dtypes("number") for frame in (table, tables[0])), rtol=1e-9
        )


def test_each_partition_has_its_own_exact_eer(demo):
    together = scorelens.verify(demo, algorithm="Matcher B").table.set_index("partition").eer
    assert [
        scorelens.verify(demo, algorithm="Matcher B", partition=name).table.eer[0] for name in demo.partitions
    ] == together[1:].tolist()
