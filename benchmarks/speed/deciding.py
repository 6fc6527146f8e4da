"""How much processor time one decision among 1,000 candidates takes: `python -m benchmarks.speed.deciding`."""

import time
import timeit

import numpy as np

import scorelens
from tests.support.simulated_matchers import Gallery, searches

SIZE, CALLS = 1_000, 200

if __name__ == "__main__":
    random, names = np.random.default_rng(0), [f"s{number}" for number in range(SIZE)]
    scores = searches("zoo", Gallery.of(SIZE, random), range(SIZE), random)
    predictor = scorelens.meta(scorelens.Study.from_matrix(scores, names, names), risk=0.02).predictor
    lists = iter([names[start:] + names[:start] for start in range(SIZE)] * 9)
    cases = {
        "one search": (1, lambda: predictor.decide(scores[0], names)),
        "one search, with other candidates each time": (1, lambda: predictor.decide(scores[0], next(lists))),
        "one search, by the Weibull": (1, lambda: scorelens.decide(scores[0], names)),
        "a batch of 100": (100, lambda: predictor.decide(scores[:100], names)),
    }
    for name, (count, call) in cases.items():
        seconds = np.median(timeit.repeat(call, timer=time.process_time, number=CALLS, repeat=9)) / CALLS / count
        print(f"{name}: {1000 * seconds:.3f} ms a search")
