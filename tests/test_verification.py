from fractions import Fraction
from unittest import mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scorelens.analysis.resampling import draw_subjects
from scorelens.analysis.study import scores
from sklearn.metrics import roc_auc_score, roc_curve

import scorelens
from scorelens import InputError, Study


def point(study, fmr):
    return scorelens.verify(study, fmr).table.iloc[0]


def test_ties_at_the_threshold(trials):
    found = point(trials([7.5, 8, 9, 11, 12], [1, 2, 3, 4, 5, 6, 7, 8, 8, 10]), 0.2)
    assert (found.threshold, found.fmr, found.fnmr) == (8, 0.1, 0.4)


def test_a_target_that_the_data_cannot_support(trials):
    result = scorelens.verify(trials([200], range(100)), 0.001)
    assert result.table.false_matches[0] == 0
    assert "too few to support" in result.notes[0]


def test_the_target_has_no_float_error(trials):
    assert point(trials([200], range(100)), 0.29).false_matches == 29


def test_the_ends_of_the_curve(trials):
    assert point(trials([3, 4], [1, 2]), 0.1).eer == 0
    assert point(trials([1, 1], [1, 1]), 0.1).eer == 0.5


def test_a_failed_comparison_is_a_rejection(trials):
    found = point(trials([0.9, 0.8, ""], [0.5, 0.1]), 0.1)
    assert (found.threshold, found.fnmr) == (0.5, 1 / 3)


def test_failures_can_be_dropped_and_are_then_shown(trials):
    study = trials([0.9, 0.8, ""], [0.5, 0.1])
    assert scorelens.verify(study, threshold=0.5).table.fnmr[0] == 1 / 3
    found = scorelens.verify(study, threshold=0.5, failures="drop")
    assert found.table[["false_non_matches", "mated"]].iloc[0].tolist() == [0, 2]
    assert "1 of 3 mated" in found.notes[0]
    assert "failed comparisons alone" in scorelens.verify(study, fnmr=0.1).notes[0]


def test_one_threshold_serves_all_partitions(write):
    lines = [
        f"{group},p{score},g{score},{score}"
        for group, start in (("A", 1), ("B", 11))
        for score in range(start, start + 10)
    ]
    study = scorelens.load(write("\n".join(["partition,probe,gallery,score", "A,m,m,30", "B,m,m,30", *lines])))
    table = scorelens.verify(study, 0.1).table
    assert table.threshold.tolist() == [18] * 3
    assert table.fmr.tolist() == [0.1, 0, 0.2]
    assert scorelens.groups(study, "partition", 0.1).table.fmr.tolist() == [0, 0.2]
    carried = scorelens.verify(study, 0.1, set_on="A", partition="B", bootstrap=20).table
    assert carried[["threshold", "fmr"]].iloc[0].tolist() == [9, 1]


@pytest.mark.parametrize("fmr", [-0.1, 1, 5, float("nan")])
def test_a_target_is_a_fraction(trials, fmr):
    with pytest.raises(InputError, match="fraction"):
        point(trials([3], [1]), fmr)


@given(
    st.integers(0, 10**6),
    st.integers(2, 300),
    st.sampled_from([0, 1, 9]),
    st.sampled_from(["0", "0.001", "0.07", "0.5"]),
    st.sampled_from([np.float32, np.float64]),
)
def test_against_a_sort_and_scikit_learn(seed, size, decimals, fmr, dtype):
    random = np.random.default_rng(seed)
    values = (random.normal(size=(size, size)) + 1.5 * np.eye(size)).round(decimals).astype(dtype)
    found = point(Study.from_matrix(values, distance=False, diagonal="mated"), float(fmr))
    mated, non_mated = values.diagonal(), np.sort(values[~np.eye(size, dtype=bool)])[::-1]
    if found.non_mated < len(non_mated):  # a tiny matrix of zeros and ones can pass for a triangle
        return
    threshold = non_mated[int(Fraction(fmr) * len(non_mated))]
    assert (found.threshold, found.false_matches, found.false_non_matches) == (
        threshold,
        (non_mated > threshold).sum(),
        (mated <= threshold).sum(),
    )
    false_accepts, true_accepts, _ = roc_curve(np.eye(size).ravel(), values.ravel(), drop_intermediate=False)
    assert found.eer == pytest.approx(np.interp(0, false_accepts + true_accepts - 1, false_accepts), abs=1e-12)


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


@given(st.integers(0, 10**6), st.floats(2, 6), st.sampled_from([1, 9]), st.sampled_from([400, 5_000]))
def test_good_matchers_whose_blocks_differ_in_level(seed, gap, decimals, block):
    """Their thresholds lie around the end of the best scores, which spare the second pass."""
    random, is_mated = np.random.default_rng(seed), np.eye(120, dtype=bool)
    values = (random.normal(size=(120, 120)) + gap * is_mated + np.linspace(0, 0.5, 120)[:, None]).round(decimals)
    with mock.patch.object(scores, "BLOCK_CELLS", block):
        found = point(Study.from_matrix(values, range(120), range(120)), 0.013)
    others = np.sort(values[~is_mated])[::-1]
    assert found.threshold == others[int(0.013 * len(others))]
    fpr, tpr, _ = roc_curve(is_mated.ravel(), values.ravel(), drop_intermediate=False)
    assert found.eer == pytest.approx(np.interp(0, fpr + tpr - 1, fpr), abs=1e-12)


@pytest.fixture
def matrix():
    random = np.random.default_rng(1)
    probes, gallery = np.repeat(np.arange(10), 4), np.repeat(np.arange(10), 3)
    return random.normal(size=(40, 30)) + 2 * (probes[:, None] == gallery), probes, gallery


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
            *(found.drop(columns="threshold").select_dtypes("number") for found in (table, tables[0])), rtol=1e-9
        )


def test_the_bootstrap_equals_resamples_written_out(matrix):
    values, probes, gallery = matrix
    rates = []
    for replicate in range(200):
        draws, mated = draw_subjects(10, 3, replicate), probes[:, None] == gallery
        non_mated = np.sort(np.repeat(values[~mated], np.outer(draws[probes], draws[gallery])[~mated]))[::-1]
        rates.append(np.mean(np.repeat(values[mated], draws[probes].repeat(3)) <= non_mated[len(non_mated) // 20]))
    found = scorelens.verify(Study.from_matrix(values, probes, gallery), 0.05, bootstrap=200, seed=3).to_dict()
    assert found["algorithms"][0]["operating_points"][0]["fnmr_interval"] == pytest.approx(
        np.quantile(rates, [0.025, 0.975])
    )


def test_with_no_errors_the_bound_counts_subjects(matrix):
    values, probes, gallery = matrix
    found = scorelens.verify(
        Study.from_matrix(values + 50 * (probes[:, None] == gallery), probes, gallery), 0.05, bootstrap=50
    ).table
    assert (found.fnmr_lower[0], found.fnmr_upper[0]) == pytest.approx(
        (0, 0.3085), abs=1e-4
    )  # Clopper-Pearson, 0 of 10


def test_each_partition_has_its_own_exact_eer(demo):
    together = scorelens.verify(demo, algorithm="Matcher B").table.set_index("partition").eer
    assert [
        scorelens.verify(demo, algorithm="Matcher B", partition=name).table.eer[0] for name in demo.partitions
    ] == together[1:].tolist()
