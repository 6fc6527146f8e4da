"""Time score-analysis on a matrix with its mates on the diagonal."""

import json
import sys
import time

import numpy as np
from score_analysis import Scores


def main(path: str, resampled_target: str) -> None:
    arrays = dict(np.load(path))
    values = arrays["values"]
    mated, non_mated = values.diagonal(), values[~np.eye(len(values), dtype=bool)]
    seconds, replicate_seconds = [], []
    for _ in range(3):
        started = time.perf_counter()
        scores = Scores(mated, non_mated)
        rates = {"eer": float(scores.eer()[1]), "fnmr": scores.fnr(scores.threshold_at_fpr(arrays["targets"])).tolist()}
        measured = time.perf_counter()
        sample = scores.bootstrap_sample()
        sample.fnr(sample.threshold_at_fpr(float(resampled_target)))
        seconds.append(measured - started)
        replicate_seconds.append(time.perf_counter() - measured)
    print(json.dumps({**rates, "seconds": np.median(seconds), "replicate_seconds": np.median(replicate_seconds)}))


if __name__ == "__main__":
    main(*sys.argv[1:])
