"""Whether rates, AUC, CMC and open sets agree with bob.measure: `python -m benchmarks.validation.rate_agreement`."""

import numpy as np

import scorelens

from ..peers.environment import run_python

THRESHOLDS = [0.5, 1.7, 2.6, 3.2]


def main() -> None:
    values = np.random.default_rng(0).normal(size=(150, 100)) + 2.5 * np.eye(150, 100)
    theirs = run_python("bob_rates.py", *THRESHOLDS, values=values)
    study = scorelens.Study.from_matrix(values, range(150), range(100))
    rates, ranks = scorelens.verify(study, threshold=THRESHOLDS).table, scorelens.identify(study, threshold=THRESHOLDS)
    ours = {
        "rates": rates[["fmr", "fnmr"]],
        "auc": rates["auc"][0],
        "cmc": ranks.algorithms[0].cmc,
        "open_set": ranks.open_set[["fpir", "fnir"]],
    }
    for name, measure in ours.items():
        print(f"{name:9} largest difference {np.abs(np.asarray(measure) - theirs[name]).max():.1e}")


if __name__ == "__main__":
    main()
