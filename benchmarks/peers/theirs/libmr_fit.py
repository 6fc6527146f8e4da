"""libMR's w-score of each row's top score, and the time that they take."""

import json
import sys
import time

import libmr
import numpy as np


def main(path: str, tail: int) -> None:
    values, seconds = np.load(path)["values"], []
    for _ in range(3):
        started, scores = time.perf_counter(), []
        for row in values:
            best = np.sort(np.partition(row, -tail)[-tail:]).astype(float)
            model = libmr.MR()
            model.fit_high(best[:-1], tail - 1)
            scores.append(model.w_score(best[-1]) if model.is_valid else np.nan)
        seconds.append(time.perf_counter() - started)
    print(json.dumps({"w_scores": scores, "seconds": np.median(seconds)}))


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
