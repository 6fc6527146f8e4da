"""Tail fits, beside loops over libMR and SciPy."""

import time
import warnings
from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import stats

import scorelens

from ..support.timing import Row, seconds
from .environment import run_python

TAIL = 75
GEV_PROBES = 1_000


def rows() -> Iterator[Row]:
    values = np.random.default_rng(0).standard_normal((20_000, 1_000), np.float32)

    def predictions(distribution: str, probes: int = len(values)) -> pd.DataFrame:
        study = scorelens.Study.from_matrix(values[:probes], [row % 1_000 for row in range(probes)], range(1_000))
        return scorelens.predict(study, TAIL, distribution).table

    peer = run_python("libmr_fit.py", TAIL, values=values)
    np.testing.assert_allclose(w_scores(predictions("libmr")), peer["w_scores"], atol=1e-5)
    ours = seconds(lambda: predictions("weibull"))
    yield Row("Weibull predictions, 20,000 × 1,000", "np.partition and libMR", ours, peer["seconds"], 5)

    tails, started = np.sort(values[:GEV_PROBES])[:, -TAIL:-1].astype(float), time.perf_counter()
    with warnings.catch_warnings(action="ignore"):
        fitted = np.array([stats.genextreme.fit(tail) for tail in tails])
    theirs = time.perf_counter() - started
    parameters = predictions("gev", GEV_PROBES)[["shape", "location", "scale"]].to_numpy() * [-1, 1, 1]
    our_fit, their_fit = (stats.genextreme.logpdf(tails.T, *each.T).sum(axis=0) for each in (parameters, fitted))
    assert (our_fit > their_fit - 1e-6)[np.abs(fitted[:, 0]) < 1].all(), "SciPy found a better GEV"
    yield Row(f"{GEV_PROBES:,} GEV fits", "SciPy", seconds(lambda: predictions("gev", GEV_PROBES)), theirs, 200)


def w_scores(predictions: pd.DataFrame) -> np.ndarray:
    return np.asarray(-np.expm1(-np.exp(predictions["log_hazard"].to_numpy().clip(max=50))))
