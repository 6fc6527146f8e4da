"""The Laplace fit and its bootstrap beside GPBoost, on one thread each: uv run python -m benchmarks.solver"""

import json
import os
import subprocess
import tempfile
import timeit
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scorelens.analysis.demo.writing import write_demo_study
from scorelens.analysis.glmm.bootstrap import bootstrap
from scorelens.analysis.parallel import ONE_THREAD, Runner

import scorelens

from . import paper_size

GROUPS = ("subject", "gallery_location", "probe_location")
REPLICATES = 500
# GPBoost stops a little short of the optimum.
AGREEMENT = 0.1


def run_gpboost(arrays: Path, mode: str) -> Any:
    """uv installs the peer apart from the product."""
    script = Path(__file__).with_name("gpboost_fit.py")
    command = [
        "uv",
        "run",
        "--quiet",
        "--isolated",
        "--no-project",
        "--with",
        "gpboost",
        "python",
        str(script),
        str(arrays),
        mode,
    ]
    return json.loads(
        subprocess.run(command, env=os.environ | ONE_THREAD, stdout=subprocess.PIPE, check=True).stdout.splitlines()[-1]
    )


def compare(name: str, formula: str, table: pd.DataFrame, scratch: Path) -> dict[str, Any]:
    fit = scorelens.fit_glmm(formula, table, "laplace")

    def seconds(method: str, tests: bool = False) -> float:
        def run() -> object:
            found = scorelens.fit_glmm(formula, table, method)
            return found.table, found.tests if tests else None

        return float(np.median(timeit.repeat(run, number=1, repeat=15)))

    ours = seconds("laplace")
    replicate = timeit.timeit(lambda: bootstrap(fit.result, REPLICATES, 0, Runner(1)), number=1) / REPLICATES

    groups = np.column_stack([pd.factorize(table[column])[0] for column in GROUPS])
    np.savez(scratch / "arrays.npz", x=fit.x, y=table["verified"].to_numpy(float), groups=groups)
    peers = {mode: run_gpboost(scratch / "arrays.npz", mode) for mode in ("cholesky", "iterative")}
    # GPBoost cannot share a variance, so agreement is checked on the model that it fits.
    apart = scorelens.fit_glmm(
        formula.replace("(1|gallery_location + ", "(1|gallery_location) + (1|"), table, "laplace"
    )
    ahead = apart.log_likelihood - peers["cholesky"]["log_likelihood"]
    assert -1e-4 < ahead < AGREEMENT, f"the log-likelihoods differ by {ahead}"
    peer = min(found["seconds"] for found in peers.values())
    return {
        "input": name,
        "coefficients": len(fit.table),
        f"GPBoost {peers['cholesky']['version']} ms": round(peer * 1e3),
        "fit ms": round(ours * 1e3, 1),
        "fit ratio": round(peer / ours, 1),
        "replicate ms": round(replicate * 1e3, 2),
        "replicate ratio": round(peer / replicate),
        **{f"{method} over Laplace": round(seconds(method, tests=True) / ours, 2) for method in ("rspl", "rmpl")},
        "log-likelihood ahead": round(ahead, 4),
    }


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        rows = [compare(f"seed {seed}", paper_size.FORMULA, paper_size.table(seed), scratch) for seed in range(3)]
        demo = scorelens.load(write_demo_study(scratch, seed=0))
        rows.append(compare("demo", str(demo.formula), scorelens.mated_pairs(demo), scratch))
    print(pd.DataFrame(rows).to_string(index=False))


if __name__ == "__main__":
    main()
