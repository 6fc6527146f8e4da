"""libMR's w-score of each row's top score. This runs in the peers' own environment."""

import sys

import libmr
import numpy as np


def main(tails_path: str, out_path: str) -> None:
    scores = []
    for top, *rest in np.load(tails_path):
        model = libmr.MR()
        model.fit_high(np.array(rest), len(rest))
        scores.append(model.w_score(top) if model.is_valid else np.nan)
    np.save(out_path, scores)


if __name__ == "__main__":
    main(*sys.argv[1:])
