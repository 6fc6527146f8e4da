"""Whether the tail fits agree with libMR and SciPy, on a labelled matrix with its probes in columns.

uv run python -m benchmarks.validation.tail_fits face-C.csv finger-left.csv
"""

import sys
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats

import scorelens

from ..peers.environment import run_python
from ..peers.tails import TAIL, w_scores


def compare(path: str) -> dict[str, object]:
    study = scorelens.load(path, probes="columns")
    tails = np.sort(study.scores[0].values)[:, : -TAIL - 1 : -1]
    libmr, weibull, gev = (scorelens.predict(study, TAIL, name).table for name in ("libmr", "weibull", "gev"))
    fitted = np.flatnonzero(weibull["status"] == "ok")
    theirs = np.array(run_python("libmr_fit.py", TAIL, values=tails[fitted])["w_scores"])
    unsaturated = theirs < 1
    libmr_gaps = np.abs(w_scores(libmr)[fitted] - theirs)[unsaturated]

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
