"""The model of false matches beside `verify`, on a 10,000² matrix with three factors.

uv run python -m benchmarks.speed.false_matches
"""

import time
import tracemalloc
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

import scorelens

SIZE, REPEATS = 10_000, 3
FORMULA = "matched ~ gender_pair + race_pair + same_camera"


def study(values: np.ndarray, samples_each: int) -> scorelens.Study:
    """Gender and race belong to the subject, and the camera to the sample."""
    random, subjects = np.random.default_rng(1), np.arange(SIZE) // samples_each
    probes, gallery = ([f"{side}{number}" for number in range(SIZE)] for side in "pg")
    table = pd.DataFrame({"id": probes + gallery, "subject": np.tile(subjects, 2)})
    for name, levels in (("gender", 2), ("race", 5)):
        table[name] = random.choice([f"{name}{level}" for level in range(levels)], SIZE)[table["subject"]]
    table["camera"] = random.choice(list("abcd"), 2 * SIZE)
    return scorelens.load(pd.DataFrame(values, probes, gallery, copy=False), covariates=table, probes="rows")


def measured(call: Callable[[], object]) -> tuple[float, float]:
    """The least CPU seconds of a few runs, and the megabytes that one needs beside the scores."""
    seconds = []
    for _ in range(REPEATS):
        start = time.process_time()
        call()
        seconds.append(time.process_time() - start)
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return min(seconds), peak / 1e6


def main() -> None:
    values, rows = np.random.default_rng(0).standard_normal((SIZE, SIZE), np.float32), []
    values[np.diag_indices(SIZE)] += 4
    for samples_each in (1, 4):
        loaded = study(values, samples_each)
        for fmr in (0.0001, 0.001, 0.01):
            calls: dict[str, Callable[[], object]] = {
                "verify": partial(scorelens.verify, loaded, fmr),
                "given formula": partial(scorelens.false_match_model, loaded, FORMULA, fmr),
                "proposed formula": partial(scorelens.false_match_model, loaded, None, fmr),
                "with means, map and lists": partial(scorelens.model, loaded, FORMULA, fmr, errors="false_matches"),
            }
            rows += [(SIZE // samples_each, fmr, name, *measured(call)) for name, call in calls.items()]
    table = pd.DataFrame(rows, columns=["subjects", "fmr", "call", "seconds", "megabytes"])
    table["times verify"] = table["seconds"] / table.groupby(["subjects", "fmr"])["seconds"].transform("first")
    print(table.round({"seconds": 2, "megabytes": 0, "times verify": 1}).to_string(index=False))


if __name__ == "__main__":
    main()
