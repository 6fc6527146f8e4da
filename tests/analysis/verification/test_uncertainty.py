import numpy as np
import pandas as pd
import pytest
from scorelens.analysis.resampling import draw_subjects
from sklearn.metrics import roc_curve

import scorelens
from scorelens import Study
from tests.support.rate_simulation import coverage


def test_the_eers_interval_equals_resamples_written_out(every_pair, loaded):
    pairs, samples = every_pair()
    study, rates = loaded(samples, (pairs, "matrix")), []
    one, other = (pd.Index(study.subjects).get_indexer(side.astype(str)) for side in (pairs.subject, pairs.subject_g))
    for replicate in range(100):
        draws = draw_subjects(24, 0, replicate)
        fpr, tpr, _ = roc_curve(
            pairs.mated, pairs.score, sample_weight=draws[one] * np.where(pairs.mated, 1, draws[other])
        )
        rates.append(np.interp(0, fpr + tpr - 1, fpr))
    row = scorelens.verify(study, bootstrap=100).table.iloc[0]
    # Resampled curves have a rung at each 0.4% of the non-mated scores.
    assert [row.eer_lower, row.eer_upper] == pytest.approx(np.quantile(rates, [0.025, 0.975]), abs=0.002)


@pytest.mark.slow
def test_intervals_hold_the_truth_where_those_of_pairs_do_not():
    """A quick look. The figures in the docs come from 1,000 studies."""
    percent = coverage(50, "strong").unstack()
    assert (percent.subjects >= 86).all()
    assert (percent.pairs.dropna() < 75).all()


def test_the_bootstrap_equals_resamples_written_out(matrix):
    values, probes, gallery = matrix
    rates = []
    for replicate in range(200):
        draws, mated = draw_subjects(10, 3, replicate), probes[:, None] == gallery
        non_mated = np.sort(np.repeat(values[~mated], np.outer(draws[probes], draws[gallery])[~mated]))[::-1]
        rates.append(np.mean(np.repeat(values[mated], draws[probes].repeat(3)) <= non_mated[len(non_mated) // 20]))
    result = scorelens.verify(Study.from_matrix(values, probes, gallery), 0.05, bootstrap=200, seed=3).to_dict()
    assert result["algorithms"][0]["operating_points"][0]["fnmr_interval"] == pytest.approx(
        np.quantile(rates, [0.025, 0.975])
    )


def test_with_no_errors_the_bound_counts_subjects(matrix):
    values, probes, gallery = matrix
    table = scorelens.verify(
        Study.from_matrix(values + 50 * (probes[:, None] == gallery), probes, gallery), 0.05, bootstrap=50
    ).table
    assert (table.fnmr_lower[0], table.fnmr_upper[0]) == pytest.approx(
        (0, 0.3085), abs=1e-4
    )  # Clopper-Pearson, 0 of 10
