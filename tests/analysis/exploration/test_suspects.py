import numpy as np

import scorelens


def test_suspects_are_the_extreme_pairs(study, example_files):
    pairs = example_files[0].stack()
    is_mated = np.array([probe[:3] == gallery[:3] for probe, gallery in pairs.index])
    worst = scorelens.suspects(study)
    assert worst.non_mated.score.tolist() == pairs[~is_mated].nlargest(10).tolist()
    assert worst.mated.score.tolist() == pairs[is_mated].nsmallest(10).tolist()
    assert all(pairs[row.probe, row.gallery] == row.score for row in worst.table.itertuples())
    assert worst.mated.share[0] == (pairs[~is_mated] > pairs[is_mated].min()).mean()
    assert worst.non_mated.share[0] == (pairs[is_mated] < pairs[~is_mated].max()).mean()
