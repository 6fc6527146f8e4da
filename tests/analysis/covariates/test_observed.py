import numpy as np
import pytest
from scorelens.analysis.resampling import draw_subjects

import scorelens
from scorelens import InputError


@pytest.fixture
def study(examples):
    return scorelens.load([examples / "matrix.csv", examples / "pairs.csv"], examples / "samples.csv")


def test_rates_and_intervals_equal_resamples_written_out(study):
    found = scorelens.conditions(study, "gender", 0.01, bootstrap=200).table
    for row in found.itertuples():
        pairs = scorelens.mated_pairs(study, 0.01, row.algorithm)
        own = pairs[pairs.gender == row.level]
        assert (row.rate, row.pairs, row.subjects) == (own.verified.mean(), len(own), own.subject.nunique())
        draws = (draw_subjects(40, 0, number)[own.subject.cat.codes] for number in range(200))
        ends = np.quantile([np.average(own.verified, weights=weights) for weights in draws], [0.025, 0.975])
        assert [row.lower, row.upper] == pytest.approx(ends)
    assert len(found) == 4


def test_the_planted_condition_is_offered_first(study, command, examples):
    assert "glasses" in scorelens.conditions(study, bootstrap=0).by
    files = (examples / "matrix.csv", examples / "pairs.csv", "--covariates", examples / "samples.csv")
    assert command("compare", *files, "--by", "gender", "--json") == scorelens.conditions(study, "gender").to_dict()
    with pytest.raises(InputError, match="Did you mean 'gender'"):
        scorelens.conditions(study, "gendre")
