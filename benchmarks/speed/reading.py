"""Importing a large CSV matrix, beside pandas.read_csv: `python -m benchmarks.speed.reading [SIDE]`.

Each side runs in a process of its own, whose peak memory includes the pages of any file that it has mapped.
"""

import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

RUNS = 5
MEASURE = """
import json, re, sys, time
{imports}
start = time.perf_counter()
values = {read}
seconds = time.perf_counter() - start
peak = int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
print(json.dumps([seconds, peak / 1e3, float(values[::97].sum().sum())]))
"""
READERS = {
    "scorelens": ("from scorelens import load", "load(sys.argv[1]).scores[0].values"),
    "pandas.read_csv": ("import pandas", "pandas.read_csv(sys.argv[1], index_col=0)"),
}


def write_matrix(path: Path, side: int) -> None:
    random = np.random.default_rng(0)
    with path.open("w") as out:
        out.write(",".join(["probe", *(f"s{column}" for column in range(side))]) + "\n")
        for row in range(side):
            scores = random.normal(size=side) + 4 * (np.arange(side) == row)
            out.write(f"s{row}," + ",".join(map("{:.6f}".format, scores.tolist())) + "\n")


def main(side: int = 5_000) -> None:
    with tempfile.TemporaryDirectory() as folder:
        write_matrix(path := Path(folder) / "scores.csv", side)
        runs: dict[str, list[list[float]]] = {name: [] for name in READERS}
        for _ in range(RUNS):
            for name, (imports, read) in READERS.items():
                program = MEASURE.format(imports=imports, read=read)
                runs[name].append(json.loads(subprocess.check_output([sys.executable, "-c", program, path])))
    ours, theirs = ([statistics.median(values) for values in zip(*timings, strict=True)] for timings in runs.values())
    assert np.isclose(ours[2], theirs[2]), "the two read different numbers"
    for name, (seconds, megabytes, _) in zip(READERS, (ours, theirs), strict=True):
        print(f"{name:16} {seconds:6.2f} s {megabytes:7.0f} MB")
    print(f"{'ratio':16} {ours[0] / theirs[0]:6.2f}   {ours[1] / theirs[1]:7.2f}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
