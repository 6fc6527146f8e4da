import numpy as np
import pytest
from scipy import stats
from scorelens.analysis.meta.settings import TailSettings
from scorelens.analysis.meta.tails import tail_size

import scorelens
from scorelens import InputError, Study


def test_libmrs_hidden_shift():
    def fit(factor, distribution):
        study = Study.from_matrix(factor * np.array([[0.80, 0.62, 0.58, 0.55, 0.53, 0.52, 0.51, 0.50]]), [0], range(8))
        return scorelens.predict(study, 8, distribution).table.iloc[0]

    libmr = fit(1, "libmr")
    assert (round(libmr["shape"], 4), round(libmr.scale, 5), round(np.exp(libmr.log_hazard), 2)) == (
        25.2177,
        1.06449,
        154.49,
    )
    assert round(np.exp(fit(100, "libmr").log_hazard), 3) == 10.151
    assert fit(100, "weibull").log_hazard == pytest.approx(fit(1, "weibull").log_hazard)


def test_the_reversed_weibull_is_scipys(values):
    result = scorelens.predict(Study.from_matrix(values), 20, "reversed_weibull")
    bound = values.max() + 0.1 * (values.max() - np.median(values))
    assert result.to_dict()["settings"]["scores"]["bound"] == pytest.approx(bound)
    for row, log_hazard in zip(np.sort(values)[:10], result.table.log_hazard, strict=False):
        fitted = stats.weibull_max(*stats.weibull_max.fit(row[-20:-1], 10, floc=bound))
        assert log_hazard == pytest.approx(np.log(-np.log(-np.expm1(fitted.logcdf(row[-1])))), abs=1e-4)


def test_tail_sizes():
    assert [tail_size(None, candidates) for candidates in (10, 517, 10_000)] == [5, 78, 200]
    with pytest.raises(InputError, match="at least 3"):
        TailSettings.of(tail=2)
