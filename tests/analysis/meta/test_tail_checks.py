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


def test_a_flat_sweep_names_no_best_size():
    # The top score is as likely the mate's as not, whatever it is, so every size is a guess.
    scores = np.random.default_rng(0).normal(size=(400, 100))
    subjects = np.where(np.arange(400) % 2, scores.argmax(axis=1), scores.argmin(axis=1))
    sweep = scorelens.tail_sweep(Study.from_matrix(scores, subjects, range(100), distance=False))
    assert sweep.table.eer.nunique() > 1
    assert sweep.best_tail is None
    assert "cannot tell which is best" in sweep.findings[0]


def test_a_sweep_whose_sizes_differ_names_the_lowest_unless_it_has_no_resamples():
    study = Study.from_matrix(np.random.default_rng(0).normal(size=(1000, 1000)) + 3.3 * np.eye(1000))
    sweep = scorelens.tail_sweep(study)
    assert sweep.best_tail == sweep.table.set_index("tail").eer.idxmin()
    assert sweep.table.outcome[0] == "lower"
    assert scorelens.tail_sweep(study, bootstrap=0).best_tail is None


def test_the_command_says_which_options_a_sweep_does_not_use(command, examples):
    notes = command(
        "meta", examples / "matrix.csv", "--covariates", examples / "samples.csv", "--sweep", "--decision=1", "--json"
    )["notes"]
    assert notes[-1] == "--decision plays no part in a sweep."
