"""Whether mated pairs score better than non-mated ones, as they should."""

from typing import Literal

import numpy as np

from .scores import Scores

SAMPLE = 5_000


def mated_pairs_score(scores: Scores) -> Literal["better", "worse"] | None:
    """How mated pairs score against non-mated ones, or None where a sample of the scores shows no difference."""
    mated = scores.mated.scores[:: max(scores.cells.mated // SAMPLE, 1)]
    mated, non_mated = (np.sort(values[np.isfinite(values)]) for values in (mated, scores.non_mated_sample(SAMPLE)))
    if not len(mated) or not len(non_mated):
        return None
    below = np.searchsorted(non_mated, mated) + np.searchsorted(non_mated, mated, side="right")
    area = below.mean() / (2 * len(non_mated))  # under the ROC curve
    margin = min(0.25, 3 * np.sqrt((1 / len(mated) + 1 / len(non_mated)) / 12))
    if area < 0.5 - margin:
        return "worse"
    return "better" if area > 0.5 + margin else None
