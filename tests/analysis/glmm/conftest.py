import numpy as np
import pandas as pd
import pytest
from scipy.special import expit


@pytest.fixture
def simulate():
    def table(seed=0, subjects=60, each=12, subject_sd=1.0, place_sd=0.7):
        random = np.random.default_rng(seed)
        rows = subjects * each
        subject = np.repeat(np.arange(subjects), each)
        frame = pd.DataFrame(
            {
                "subject": subject,
                "gender": random.choice(["f", "m"], subjects)[subject],
                "light": random.choice(["a", "b", "c"], rows),
                "x": random.normal(size=rows),
                "z": random.normal(5, 2, size=rows),
                "probe_place": random.integers(6, size=rows),
                "gallery_place": random.integers(6, size=rows),
                "session": random.integers(3, size=rows),
            }
        )
        log_odds = 0.5 + 0.8 * (frame.light == "b") + 0.5 * frame.x + random.normal(0, subject_sd, subjects)[subject]
        log_odds += (
            random.normal(0, place_sd, 6)[frame.probe_place] + random.normal(0, place_sd, 6)[frame.gallery_place]
        )
        return frame.assign(y=(random.random(rows) < expit(log_odds)).astype(int))

    return table
