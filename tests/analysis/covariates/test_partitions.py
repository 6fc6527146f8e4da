import numpy as np
import pandas as pd
import pytest

import scorelens
from scorelens import Study


def test_made_partitions_rank_each_subjects_pairs():
    values = np.zeros((10, 2))
    values[:7, 0], values[7:, 1] = [5, 1, 7, 3, 2, 6, 4], [20, 30, 10]
    study = Study.from_matrix(-values, [0] * 7 + [1] * 3, [0, 1], distance=True)
    pairs = scorelens.mated_pairs(study, partition_by="scores")
    distances = pairs.groupby("partition").score.apply(lambda scores: sorted(-scores)).to_dict()
    assert distances == {"Good": [6, 7, 30], "Bad": [4, 5, 20], "Ugly": [1, 2, 10]}
    assert "interpret only their interactions" in " ".join(pairs.attrs["notes"])


@pytest.mark.parametrize("reference", ["B", "fusion"])
def test_the_order_of_an_all_against_all_matrix_changes_no_partition(write, reference):
    random, subjects = np.random.default_rng(0), np.arange(24) // 4
    ids = [f"s{subject}_{index}" for index, subject in enumerate(subjects)]
    first, second = (
        pd.DataFrame(noise + noise.T + 5 * (subjects[:, None] == subjects), ids, ids)
        for noise in random.normal(size=(2, 24, 24))
    )

    def partitions(algorithm, order):
        paths = [write(first.to_csv(), "A.csv"), write(second.iloc[order, order].to_csv(), "B.csv")]
        study = scorelens.load(paths, subject_pattern=r"s\d")
        pairs = scorelens.mated_pairs(study, algorithm=algorithm, partition_by=reference)
        return {frozenset((pair.probe, pair.gallery)): pair.partition for pair in pairs.itertuples()}

    wanted, shuffled = partitions("A", np.arange(24)), random.permutation(24)
    assert len(wanted) == 36
    assert partitions("A", shuffled) == partitions("B", shuffled) == wanted
