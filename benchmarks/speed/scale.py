"""How time grows with the input, and the memory of the largest jobs: `python -m benchmarks.speed.scale`."""

import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

import scorelens
from tests.support.large_table import FORMULA, mated_table

from ..support.matrices import as_arguments, write_study
from ..support.timing import seconds

SIDES = 3_000, 9_487  # ten times the cells
LARGEST_SIDE = 30_000
COMMANDS = (["verify"], ["identify"], ["meta"], ["model", "--bootstrap=0"])


def fit_seconds(pairs: int) -> float:
    table = mated_table(pairs)
    return seconds(lambda: scorelens.fit_glmm(FORMULA, table, "laplace").table, 3)


def matrix_seconds(side: int) -> list[float]:
    with tempfile.TemporaryDirectory() as folder:
        matrix, *tables = write_study(Path(folder), side)
        study = scorelens.load(matrix, covariates=tables)
        return [
            seconds(lambda: scorelens.verify(study), 3),
            seconds(lambda: scorelens.identify(study), 3),
            seconds(lambda: scorelens.meta(study), 3),
        ]


def watched(*arguments: str) -> str:
    """Private memory leaves out the pages of mapped files, which the system can drop."""
    started, peak = time.perf_counter(), 0
    process = psutil.Popen([sys.executable, *arguments], stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            memory = process.memory_info()
            peak = max(peak, memory.rss - memory.shared)
        time.sleep(0.005)
    assert process.returncode == 0
    return f"{time.perf_counter() - started:6.1f} s {peak / 1e6:6.0f} MB"


def main() -> None:
    times = [[*matrix_seconds(side), fit_seconds(pairs)] for side, pairs in zip(SIDES, (10**5, 10**6), strict=True)]
    for name, small, large in zip(("verify", "identify", "meta", "fit_glmm"), *times, strict=True):
        print(f"{name:10} {small:6.2f} s, and with ten times the input {large:6.2f} s: {large / small:4.1f}×")
    print(
        "A million pairs",
        watched("-c", "from benchmarks.speed.scale import fit_seconds; fit_seconds(10**6)"),
        "(3 fits)",
    )
    with tempfile.TemporaryDirectory() as folder:
        files = as_arguments(write_study(Path(folder), LARGEST_SIDE))
        for command in COMMANDS:
            print(f"{command[0]:10} {LARGEST_SIDE:,}²", watched("-m", "scorelens", *command, *files), flush=True)


if __name__ == "__main__":
    main()
