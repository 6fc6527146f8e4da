import numpy as np
import pandas as pd
import pytest
from scipy.special import expit


@pytest.fixture(scope="session")
def simulated():
    def table(log_odds, subjects=400, each=30, subject_sd=1.0):
        """`log_odds` is a function of the table."""
        random, rows = np.random.default_rng(0), subjects * each
        data = pd.DataFrame(
            {
                "subject": np.repeat(np.arange(subjects), each),
                "partition": random.choice(["Bad", "Ugly"], rows),
                **{name: random.random(rows) < 0.5 for name in "abc"},
                "x": random.normal(size=rows),
                "luck": np.repeat(random.normal(0, subject_sd, subjects), each),
            }
        )
        return data.assign(verified=random.random(rows) < expit(log_odds(data) + data.luck))

    return table
