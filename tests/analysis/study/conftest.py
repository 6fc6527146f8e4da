import numpy as np
import pandas as pd
import pytest

import scorelens

KINDS = ["mated", "non_mated", "self_comparisons", "mirrors", "not_compared"]


@pytest.fixture(scope="session")
def cell_counts():
    def count(study):
        return scorelens.inspect(study).table.iloc[0][KINDS].tolist()

    return count


@pytest.fixture
def all_against_all():
    random = np.random.default_rng(0)
    subjects = np.repeat(np.arange(8), 3)
    noise = random.normal(size=(24, 24))
    values = (noise + noise.T + 2 * (subjects[:, None] == subjects)).round(2)
    np.fill_diagonal(values, 99)
    ids = [f"s{subject}_{index}" for index, subject in enumerate(subjects)]
    return pd.DataFrame(values, pd.Index(ids, name="probe"), pd.Index(ids, name="gallery"))
