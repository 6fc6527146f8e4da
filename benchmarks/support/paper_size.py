"""A synthetic table of the size of the study by Givens et al.: 64 coefficients and 437 + 20 random effects."""

import numpy as np
import pandas as pd

FORMULA = (
    "verified ~ partition*expression + partition*lighting + glasses + race + gender + age + same_location"
    " + poly(probe_focus, gallery_focus, 3) + poly(probe_edges, gallery_edges, 2)"
    " + (1|subject) + (1|gallery_location + probe_location)"
)
LEVELS = {"partition": 3, "expression": 4, "lighting": 9, "glasses": 4, "race": 5, "gender": 2, "age": 6}
PER_SUBJECT = ("race", "gender", "age")


def table(seed: int, pairs: int = 10_000, subjects: int = 437) -> pd.DataFrame:
    random = np.random.default_rng(seed)
    sizes = random.choice([1, 4, 9, 16], subjects, p=[0.25, 0.25, 0.25, 0.25])
    subject = np.concatenate([np.arange(subjects), random.choice(subjects, pairs - subjects, p=sizes / sizes.sum())])
    frame = pd.DataFrame({"subject": [f"S{code:05}" for code in subject]})
    log_odds = random.normal(0, 1.0, subjects)[subject]
    for name, count in LEVELS.items():
        codes = (
            random.integers(count, size=subjects)[subject]
            if name in PER_SUBJECT
            else random.integers(count, size=pairs)
        )
        frame[name] = [f"{name[0]}{code}" for code in codes]
        log_odds += (np.array([3.0, 1.3, -1.8]) if name == "partition" else random.normal(0, 0.3, count))[codes]
    for side in ("gallery", "probe"):
        codes = random.integers(10, size=pairs)
        frame[f"{side}_location"] = [f"L{code}" for code in codes]
        log_odds += random.normal(0, 0.8, 10)[codes]
        for name in ("focus", "edges"):
            values = random.normal(size=pairs)
            frame[f"{side}_{name}"] = values
            log_odds += 0.3 * values - 0.05 * values**2
    frame["same_location"] = frame["gallery_location"] == frame["probe_location"]
    log_odds += 0.8 * frame["same_location"].to_numpy()
    frame["verified"] = (random.random(pairs) < 1 / (1 + np.exp(-log_odds))).astype(int)
    return frame
