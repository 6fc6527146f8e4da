import numpy as np

import scorelens
from scorelens import Study


def test_made_partitions_rank_each_subjects_pairs():
    values = np.zeros((10, 2))
    values[:7, 0], values[7:, 1] = [5, 1, 7, 3, 2, 6, 4], [20, 30, 10]
    study = Study.from_matrix(-values, [0] * 7 + [1] * 3, [0, 1], distance=True)
    pairs = scorelens.mated_pairs(study, partition_by="scores")
    found = pairs.groupby("partition").score.apply(lambda scores: sorted(-scores)).to_dict()
    assert found == {"Good": [6, 7, 30], "Bad": [4, 5, 20], "Ugly": [1, 2, 10]}
    assert "interpret only their interactions" in " ".join(pairs.attrs["notes"])
