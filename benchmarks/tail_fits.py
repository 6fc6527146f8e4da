"""Whether the tail fits agree with libMR and SciPy, on a labelled matrix with its probes in columns.

uv run python -m benchmarks.tail_fits face-C.csv finger-left.csv
"""

import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats

import scorelens

TAIL = 75


def libmr_scores(tails: np.ndarray) -> np.ndarray:
    """libMR is built from source, and does not declare what that needs."""
    with tempfile.TemporaryDirectory() as folder:
        python, given, found = (f"{folder}/{name}" for name in ("peer/bin/python", "tails.npy", "found.npy"))
        install = ["uv", "pip", "install", "--quiet", "--python", python]
        np.save(given, tails)
        for command in (
            ["uv", "venv", "--quiet", "--python", sys.executable, f"{folder}/peer"],
            [*install, "numpy", "cython", "setuptools<80"],
            [*install, "--no-build-isolation", "libmr"],
            [python, str(Path(__file__).with_name("libmr_fit.py")), given, found],
        ):
            subprocess.run(command, check=True)
        return np.asarray(np.load(found))


def compare(path: str) -> dict[str, object]:
    study = scorelens.load(path, probes="columns")
    tails = np.sort(study.scores[0].values)[:, : -TAIL - 1 : -1]
    libmr, weibull, gev = (scorelens.predict(study, TAIL, name).table for name in ("libmr", "weibull", "gev"))
    fitted = np.flatnonzero(weibull["status"] == "ok")
    theirs = libmr_scores(tails[fitted])
    unsaturated = theirs < 1
    libmr_gaps = np.abs(-np.expm1(-np.exp(libmr["log_hazard"].to_numpy()[fitted].clip(max=50))) - theirs)[unsaturated]

    shape_gaps, gev_leads = [], []
    for row in fitted:
        tail, ours = tails[row, 1:], gev.iloc[row]
        shape = stats.weibull_min.fit(1 + (tail - tail.min()) / np.ptp(tail), floc=0)[0]
        shape_gaps.append(abs(weibull["shape"].iloc[row] / shape - 1))
        z = (tail - tail.mean()) / tail.std()
        with warnings.catch_warnings(action="ignore"):
            started = stats.genextreme.fit(z, -0.1, loc=-0.45, scale=0.78)
        if abs(started[0]) < 1:
            likelihood = stats.genextreme.logpdf(tail, -ours["shape"], ours["location"], ours["scale"]).sum()
            gev_leads.append(likelihood + len(z) * np.log(tail.std()) - stats.genextreme.logpdf(z, *started).sum())
    return {
        "scores": Path(path).name,
        "unsaturated in libMR": int(unsaturated.sum()),
        "largest w-score gap": libmr_gaps.max(),
        "largest relative Weibull shape gap": max(shape_gaps),
        "SciPy GEV shapes in (-1, 1)": len(gev_leads),
        "GEV no worse": np.mean(np.array(gev_leads) > -1e-6),
    }


if __name__ == "__main__":
    print(pd.DataFrame(map(compare, sys.argv[1:])).to_string(index=False))
