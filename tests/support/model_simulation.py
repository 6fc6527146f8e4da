"""Simulated studies with known rates, and how often a model's intervals cover them.

No covariate has an effect in these synthetic studies. One describes the subject, one the subject with a level of only
five subjects, and one the probe's place.
"""

from concurrent.futures import Executor
from functools import partial

import numpy as np
import pandas as pd
from scipy.special import expit

import scorelens

SUBJECTS, PAIRS_EACH, PLACES, OUTDOORS = 150, 16, 10, 3
SUBJECT_SD, PLACE_SD = 0.97, 0.79
# With those SDs, these log-odds verify 98% and 80% of pairs.
PARTITIONS = {"Good": 4.9, "Bad": 1.95}
FACTORS = ("gender", "group", "outdoors")
FORMULA = "verified ~ partition*(gender + outdoors) + group + (1|subject) + (1|gallery_place + probe_place)"


def one_study(seed: int, alike: bool, replicates: int) -> list[dict[str, object]]:
    """With `alike`, a place has the same effect on the probe's and the gallery's side."""
    random = np.random.default_rng([seed, alike])
    subject = np.repeat(np.arange(SUBJECTS), PAIRS_EACH)
    probe, gallery = random.integers(PLACES, size=(2, len(subject)))
    of_probe = random.normal(0, PLACE_SD, PLACES)
    of_gallery = of_probe if alike else random.normal(0, PLACE_SD, PLACES)
    pairs = pd.DataFrame(
        {
            "subject": subject,
            "partition": np.resize(list(PARTITIONS), len(subject)),
            "gender": np.where(subject % 2, "f", "m"),
            "group": np.select([subject < 5, subject < 60], ["five", "some"], "most"),
            "outdoors": probe < OUTDOORS,
            "probe_place": probe,
            "gallery_place": gallery,
        }
    )
    random_part = random.normal(0, SUBJECT_SD, SUBJECTS)[subject] + of_probe[probe] + of_gallery[gallery]
    pairs["verified"] = random.random(len(pairs)) < expit(pairs["partition"].map(PARTITIONS) + random_part)

    fit = scorelens.fit_glmm(FORMULA, pairs)
    at_level = {"True": of_probe[:OUTDOORS].mean(), "False": of_probe[OUTDOORS:].mean()}
    outcomes: list[dict[str, object]] = []
    for factor in FACTORS:
        for partition, block in fit.means(factor, "partition", replicates, seed, workers=1).table.groupby("by"):
            population = expit(PARTITIONS[str(partition)])
            here = expit(
                PARTITIONS[str(partition)] + of_gallery.mean() + block["level"].map(at_level).fillna(of_probe.mean())
            )
            outcomes.append(
                {
                    "sides": "alike" if alike else "apart",
                    "factor": factor,
                    "partition": partition,
                    "bars cover": ((block["lower"] <= here) & (here <= block["upper"])).all(),
                    "whiskers cover": ((block["wide_lower"] <= population) & (population <= block["wide_upper"])).all(),
                    "marked": block["exceeds"].map(len).any(),
                }
            )
    return outcomes


def simulate(studies: int, replicates: int, executor: Executor | None = None) -> pd.DataFrame:
    """The share of studies in which each thing happened."""
    run = executor.map if executor else map
    rows = [
        outcome
        for alike in (False, True)
        for outcomes in run(partial(one_study, alike=alike, replicates=replicates), range(studies))
        for outcome in outcomes
    ]
    return pd.DataFrame(rows).groupby(["sides", "factor", "partition"]).mean()
