import numpy as np
import pytest
from scipy import stats

import scorelens
from scorelens import InputError, Study


def test_predictions_follow_algorithm_one_with_scipy(values):
    table = scorelens.predict(Study.from_matrix(values), tail=20).table
    for row, prediction in zip(values[:15], table.itertuples(), strict=False):
        top, *tail = np.sort(row)[::-1][:20]
        x = 1 + (np.array([top, *tail]) - tail[-1]) / (tail[0] - tail[-1])
        fitted = stats.weibull_min(*stats.weibull_min.fit(x[1:], floc=0))
        assert prediction.log_hazard == pytest.approx(np.log(-fitted.logsf(x[0])), abs=1e-4)
        assert prediction.predicted_success == (fitted.cdf(x[0]) > 1 - 1e-8)
        assert prediction.top_match == str(row.argmax())


@pytest.mark.parametrize("distribution", ["weibull", "reversed_weibull", "gev"])
def test_units_and_direction_change_no_prediction(values, distribution):
    studies = Study.from_matrix(values), Study.from_matrix(1e4 - 100 * values, distance=True)
    one, other = (scorelens.predict(study, 20, distribution).table for study in studies)
    np.testing.assert_allclose(one.log_hazard, other.log_hazard, atol=1e-4)
    assert one.predicted_success.equals(other.predicted_success)


def test_a_probe_without_a_fit_predicts_failure_and_harms_no_other(values):
    before = scorelens.predict(Study.from_matrix(values.copy())).table
    values[0, 1:], values[1, 3:], values[2] = 0.5, np.nan, np.nan
    study = Study.from_matrix(values)
    result = scorelens.predict(study)
    assert result.table.status[:3].tolist() == ["no spread", "too few scores", "too few scores"]
    assert not result.table.predicted_success[:3].any()
    assert result.to_dict()["rows"][2]["top_match"] is result.to_dict()["rows"][2]["log_hazard"] is None
    assert result.table.log_hazard[3:].tolist() == pytest.approx(before.log_hazard[3:].tolist())
    assert 0 < scorelens.meta(study).table.eer[0] < 0.5


def test_prediction_needs_no_truth(values):
    study = Study.from_matrix(values, range(100, 160), range(60))
    assert scorelens.predict(study).table.log_hazard.equals(
        scorelens.predict(Study.from_matrix(values)).table.log_hazard
    )
    with pytest.raises(InputError, match="no mated pairs"):
        scorelens.meta(study)
