from fractions import Fraction
from unittest import mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scorelens.analysis.study import scores
from sklearn.metrics import roc_curve

from scorelens import Study


def test_the_ends_of_the_curve(point, trials):
    assert point(trials([3, 4], [1, 2]), 0.1).eer == 0
    assert point(trials([1, 1], [1, 1]), 0.1).eer == 0.5


@given(
    st.integers(0, 10**6),
    st.integers(2, 300),
    st.sampled_from([0, 1, 9]),
    st.sampled_from(["0", "0.001", "0.07", "0.5"]),
    st.sampled_from([np.float32, np.float64]),
)
def test_against_a_sort_and_scikit_learn(point, seed, size, decimals, fmr, dtype):
    random = np.random.default_rng(seed)
    values = (random.normal(size=(size, size)) + 1.5 * np.eye(size)).round(decimals).astype(dtype)
    row = point(Study.from_matrix(values, distance=False, diagonal="mated"), float(fmr))
    mated, non_mated = values.diagonal(), np.sort(values[~np.eye(size, dtype=bool)])[::-1]
    if row.non_mated < len(non_mated):  # a tiny matrix of zeros and ones can pass for a triangle
        return
    threshold = non_mated[int(Fraction(fmr) * len(non_mated))]
    assert (row.threshold, row.false_matches, row.false_non_matches) == (
        threshold,
        (non_mated > threshold).sum(),
        (mated <= threshold).sum(),
    )
    false_accepts, true_accepts, _ = roc_curve(np.eye(size).ravel(), values.ravel(), drop_intermediate=False)
    assert row.eer == pytest.approx(np.interp(0, false_accepts + true_accepts - 1, false_accepts), abs=1e-12)


@given(st.integers(0, 10**6), st.floats(2, 6), st.sampled_from([1, 9]), st.sampled_from([400, 5_000]))
def test_good_matchers_whose_blocks_differ_in_level(point, seed, gap, decimals, block):
    """Their thresholds lie around the end of the best scores, which spare the second pass."""
    random, is_mated = np.random.default_rng(seed), np.eye(120, dtype=bool)
    values = (random.normal(size=(120, 120)) + gap * is_mated + np.linspace(0, 0.5, 120)[:, None]).round(decimals)
    with mock.patch.object(scores, "BLOCK_CELLS", block):
        row = point(Study.from_matrix(values, range(120), range(120)), 0.013)
    others = np.sort(values[~is_mated])[::-1]
    assert row.threshold == others[int(0.013 * len(others))]
    fpr, tpr, _ = roc_curve(is_mated.ravel(), values.ravel(), drop_intermediate=False)
    assert row.eer == pytest.approx(np.interp(0, fpr + tpr - 1, fpr), abs=1e-12)
