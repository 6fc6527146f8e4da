import numpy as np
import pandas as pd
from scorelens.analysis.meta.features import features
from scorelens.analysis.meta.settings import TailSettings


def test_features_do_not_know_identities_or_the_gallerys_order(ids, matrices, study_of):
    random = np.random.default_rng(1)
    known, withheld = (
        study_of(matrices()),
        study_of(matrices(), "probe " + ids, [random.permutation(len(ids)) for _ in "AB"]),
    )
    one, other = (features(study, study.scores[0], TailSettings(), ["B"]) for study in (known, withheld))
    assert one.tied.sum() > 0
    pd.testing.assert_frame_equal(one, other, rtol=1e-12)
