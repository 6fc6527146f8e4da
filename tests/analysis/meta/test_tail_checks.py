import numpy as np
from scipy import stats

import scorelens
from scorelens import Study


def test_the_sweep_and_its_cross_validation():
    study = Study.from_matrix(np.random.default_rng(0).normal(size=(400, 400)) + 3.5 * np.eye(400))
    sweep = scorelens.tail_sweep(study)
    assert sweep.table.set_index("tail").eer[20] == scorelens.meta(study, 20).table.eer[0]
    assert sweep.table.eer.min() - 0.01 < sweep.cross_validated_error < sweep.table.eer.min() + 0.06


def test_a_tail_that_is_a_gev_is_fitted_by_it():
    scores = stats.genextreme(-0.3).rvs((200, 200), random_state=0)
    table = scorelens.goodness_of_fit(Study.from_matrix(scores, range(200, 400), range(200)), 200).table
    gaps = (table.fitted_rate - table.observed).abs().groupby(table.predictor).max()
    assert gaps["gev"] < 0.015 < 0.05 < gaps["weibull"]
