"""Histograms of one algorithm's mated and non-mated scores."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..result import Result
from ..study.study import Study
from ..verification.error_counts import SAMPLE, count_at_or_below
from .settings import DistributionsSettings

BINS = 80


@dataclass(frozen=True, eq=False)
class Distributions(Result):
    """The histograms of one algorithm's mated and non-mated scores.

    Attributes
    ----------
    table : pandas.DataFrame
        The middle of each bin, and its count of non-mated pairs and of each partition's mated ones.
    mated, non_mated : int
        All pairs, with the failed comparisons that are in no bin.

    Examples
    --------
    >>> histogram = scorelens.distributions(scorelens.load_example())
    >>> histogram.mated, int(histogram.table["mated"].sum())
    (240, 240)
    """

    MAIN = "bins"

    algorithm: str
    distance: bool
    bins: pd.DataFrame
    mated: int
    non_mated: int
    subjects: int | None


def distributions(study: Study, settings: DistributionsSettings) -> Distributions:
    """Count the scores in bins. The two outer bins also take the rare scores beyond them; failures are in none."""
    algorithm, partitions, notes = study.first(settings.algorithm, settings.partition)
    mated = {scores.partition: np.sort(scores.mated.scores) for scores in partitions}
    samples = [
        values[np.isfinite(values)]
        for values in (*mated.values(), *(scores.non_mated_sample(SAMPLE) for scores in partitions))
    ]
    ends = np.array(
        [np.quantile(values, [0.002, 0.998], method="nearest") for values in samples if len(values)] or [np.arange(2)]
    )
    low, high = float(ends.min()), float(ends.max())
    width = (high - low) / BINS or 1.0
    if all((values % 1 == 0).all() for values in samples):
        # Bins that cut between whole scores unevenly would draw a comb.
        low, width = low - 0.5, np.ceil(width)
    edges = low + width * np.arange(int((high - low) / width) + 2)
    cuts = np.concatenate([[-np.inf], edges[1:-1], [np.inf]])
    counts = {"non_mated": np.diff(np.sum([count_at_or_below(scores, cuts) for scores in partitions], axis=0))}
    for name, values in mated.items():
        counts["mated" if len(mated) == 1 else f"mated {name}"] = np.diff(np.searchsorted(values, cuts, side="right"))
    bins = pd.DataFrame({"score": partitions[0].in_own_units(edges[:-1] + width / 2), **counts})
    pairs = sum(scores.cells.mated for scores in partitions), sum(scores.cells.non_mated for scores in partitions)
    axes = [axis.subjects for scores in partitions for axis in (scores.probes, scores.gallery)]
    subjects = len(np.unique(np.concatenate(axes))) if study.knows_subjects else None
    return Distributions(algorithm, partitions[0].distance, bins, *pairs, subjects, notes=notes)
