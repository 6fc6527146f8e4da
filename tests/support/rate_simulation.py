"""Simulated studies with known error rates, and how often the 95% intervals hold them.

A study has 150 subjects with four probes and two gallery samples each. Scores are normal with variance 1, of which a
share belongs to the subjects, so the true rates are known exactly.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import norm
from statsmodels.stats.proportion import proportion_confint

import scorelens
from scorelens import Study

SUBJECTS, FMR, REPLICATES = 150, 0.01, 400
MEANS = {"A": 3.5, "B": 3.3}  # of the mated scores
THRESHOLD = norm.isf(FMR)
FNMR = {name: norm.cdf(THRESHOLD - mean) for name, mean in MEANS.items()}
EER = {name: norm.cdf(-mean / 2) for name, mean in MEANS.items()}
# The subjects' share of the variance of mated scores, and of non-mated ones.
EFFECTS = {"none": (0.0, 0.0), "moderate": (0.3, 0.1), "strong": (0.6, 0.4)}


def simulated(seed: int, effects: str) -> Study:
    """The two algorithms share half of each effect's variance."""
    random, (mated_share, other_share) = np.random.default_rng(seed), EFFECTS[effects]
    probes, gallery = np.repeat(np.arange(SUBJECTS), 4), np.repeat(np.arange(SUBJECTS), 2)

    def draws(*shape: int) -> np.ndarray:
        return np.asarray((random.normal(size=shape) + random.normal(size=(2, *shape))) / np.sqrt(2))

    studies = []
    for (name, mean), subject_effect, lure, noise in zip(
        MEANS.items(), draws(SUBJECTS), draws(SUBJECTS), draws(len(probes), len(gallery)), strict=True
    ):
        mated = mean + np.sqrt(mated_share) * subject_effect[probes, None] + np.sqrt(1 - mated_share) * noise
        others = np.sqrt(other_share / 2) * (lure[probes, None] + lure[gallery]) + np.sqrt(1 - other_share) * noise
        values = np.where(probes[:, None] == gallery, mated, others)
        studies.append(Study.from_matrix(values, probes.tolist(), gallery.tolist(), algorithm=name))
    return replace(studies[0], scores=(*studies[0].scores, *studies[1].scores))


def outcomes(seed: int, effects: str) -> Iterator[tuple[str, str, bool]]:
    study = simulated(seed, effects)
    result = scorelens.verify(study, FMR, REPLICATES, seed, threshold=THRESHOLD, algorithm="A")
    (_, target), (_, fixed) = result.table.iterrows()
    (pair,) = scorelens.compare(study, FMR, REPLICATES, seed).comparisons
    assert pair.disagreement
    gaps, counts = pair.differences.set_index("measure"), pair.disagreement.counts
    gained, lost, pairs = counts["only_second"], counts["only_first"], sum(counts.values())
    margin = 1.96 * np.sqrt(gained + lost - (gained - lost) ** 2 / pairs)
    estimands: dict[str, Any] = {
        "FNMR at a target FMR": (
            FNMR["A"],
            (target["fnmr_lower"], target["fnmr_upper"]),
            proportion_confint(target["false_non_matches"], target["mated"], method="beta"),
        ),
        "FMR at a fixed threshold": (
            FMR,
            (fixed["fmr_lower"], fixed["fmr_upper"]),
            proportion_confint(fixed["false_matches"], fixed["non_mated"], method="beta"),
        ),
        "Difference in FNMR": (
            FNMR["A"] - FNMR["B"],
            (gaps["difference_lower"]["fnmr"], gaps["difference_upper"]["fnmr"]),
            ((gained - lost - margin) / pairs, (gained - lost + margin) / pairs),
        ),
        "EER": (EER["A"], (target["eer_lower"], target["eer_upper"])),
        "Difference in EER": (EER["A"] - EER["B"], (gaps["difference_lower"]["eer"], gaps["difference_upper"]["eer"])),
    }
    for name, (truth, *intervals) in estimands.items():
        for unit, (lower, upper) in zip(("subjects", "pairs"), intervals, strict=False):
            yield name, unit, bool(lower <= truth <= upper)


def coverage(studies: int, effects: str) -> "pd.Series":
    rows = pd.DataFrame(
        [row for seed in range(studies) for row in outcomes(seed, effects)], columns=["of", "unit", "holds"]
    )
    return 100 * rows.groupby(["of", "unit"], sort=False)["holds"].mean()
