"""Histograms of one algorithm's mated and non-mated scores."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..result import Result
from ..study.study import Study
from .ladder import SAMPLE, count_at_or_below

BINS = 80


@dataclass(frozen=True, eq=False)
class Distributions(Result):
    algorithm: str
    distance: bool
    bins: pd.DataFrame

    @property
    def table(self) -> pd.DataFrame:
        return self.bins


def distributions(study: Study, algorithm: str) -> Distributions:
    """Exact counts. The two outer bins also take the rare scores beyond them; failures are in none."""
    partitions = study.select(algorithm)[algorithm]
    mated = {scores.partition: np.sort(scores.mated.scores) for scores in partitions}
    samples = [
        found[np.isfinite(found)]
        for found in (*mated.values(), *(scores.non_mated_sample(SAMPLE) for scores in partitions))
    ]
    ends = np.array(
        [np.quantile(found, [0.002, 0.998], method="nearest") for found in samples if len(found)] or [np.arange(2)]
    )
    low, high = float(ends.min()), float(ends.max())
    width = (high - low) / BINS or 1.0
    if all((found % 1 == 0).all() for found in samples):
        # Bins that cut between whole scores unevenly would draw a comb.
        low, width = low - 0.5, np.ceil(width)
    edges = low + width * np.arange(int((high - low) / width) + 2)
    cuts = np.concatenate([[-np.inf], edges[1:-1], [np.inf]])
    counts = {"non_mated": np.diff(np.sum([count_at_or_below(scores, cuts) for scores in partitions], axis=0))}
    for name, found in mated.items():
        counts["mated" if len(mated) == 1 else f"mated {name}"] = np.diff(np.searchsorted(found, cuts, side="right"))
    bins = pd.DataFrame({"score": partitions[0].in_own_units(edges[:-1] + width / 2), **counts})
    return Distributions(algorithm, partitions[0].distance, bins, notes=study.origin_notes)
