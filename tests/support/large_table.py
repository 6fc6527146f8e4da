"""A synthetic table of mated pairs of any size, and its model."""

import numpy as np
import pandas as pd

FORMULA = "verified ~ gender + light + quality + (1|subject) + (1|site)"


def mated_table(pairs: int) -> pd.DataFrame:
    """With twenty pairs for each subject."""
    random = np.random.default_rng(0)
    subject, site, light = (random.integers(count, size=pairs) for count in (pairs // 20, 10, 4))
    quality = random.normal(size=pairs)
    log_odds = 1.5 + 0.4 * quality + 0.2 * light + random.normal(size=pairs)[subject] + random.normal(0, 0.5, 10)[site]
    labels = pd.DataFrame({"subject": subject, "site": site, "light": light, "gender": subject % 2}).astype(str)
    return labels.assign(quality=quality, verified=(random.logistic(size=pairs) < log_odds).astype(int))
