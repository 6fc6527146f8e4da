"""Time GPBoost on saved arrays."""

import json
import sys
import time

import gpboost
import numpy as np


def main(path: str, mode: str, runs: str) -> None:
    arrays = dict(np.load(path))
    seconds = []
    for _ in range(int(runs)):
        started = time.perf_counter()
        model = gpboost.GPModel(
            group_data=arrays["groups"],
            likelihood="bernoulli_logit",
            matrix_inversion_method=mode,
            num_parallel_threads=1,
        )
        model.fit(y=arrays["y"], X=arrays["x"])
        seconds.append(time.perf_counter() - started)
    log_likelihood = -model.get_current_neg_log_likelihood()
    print(json.dumps({"seconds": np.median(seconds), "log_likelihood": log_likelihood}))


if __name__ == "__main__":
    main(*sys.argv[1:])
