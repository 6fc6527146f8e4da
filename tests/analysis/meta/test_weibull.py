import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize
from scorelens.analysis.meta.weibull import fit_weibull


@given(st.integers(0, 10**6), st.integers(2, 200), st.sampled_from([0, 1, 9]))
def test_weibull_fits_solve_the_likelihood_equation(seed, size, decimals):
    x = np.append(1 + (np.random.default_rng(seed).random(size - 2) ** (seed % 40 + 0.2)).round(decimals), [1, 2])
    padded = np.log(np.append(x, [1, 1]))[None]
    (shape,), (scale,) = fit_weibull(padded, np.arange(size + 2)[None] < size)
    wanted = optimize.brentq(lambda k: 1 / k + np.log(x).mean() - np.average(np.log(x), weights=(x / 2) ** k), 0.1, 1e4)
    assert (shape, scale) == pytest.approx((wanted, 2 * np.mean((x / 2) ** wanted) ** (1 / wanted)), rel=1e-10)
