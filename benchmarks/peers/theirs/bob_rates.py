"""bob.measure's rates for a matrix whose first probes have their mates on the diagonal."""

import json
import sys

import bob.measure
import numpy as np


def main(path: str, thresholds: list[float]) -> None:
    values = np.load(path)["values"]
    is_mated = np.eye(len(values), values.shape[1]) == 1
    others, mated = values[~is_mated], values[is_mated]
    searches = [(row[~own], row[own] if own.any() else None) for row, own in zip(values, is_mated, strict=True)]
    measures = {
        "rates": [bob.measure.farfrr(others, mated, threshold) for threshold in thresholds],
        "auc": bob.measure.roc_auc_score(others, mated, len(mated) * len(others) // 10, -7),
        "cmc": bob.measure.cmc(searches[: len(mated)]).tolist(),
        "open_set": [
            (
                bob.measure.false_alarm_rate(searches, threshold),
                1 - bob.measure.detection_identification_rate(searches, threshold),
            )
            for threshold in thresholds
        ],
    }
    print(json.dumps(measures))


if __name__ == "__main__":
    main(sys.argv[1], list(map(float, sys.argv[2:])))
