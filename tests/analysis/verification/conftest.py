import numpy as np
import pytest

import scorelens


@pytest.fixture(scope="session")
def point():
    def first(study, fmr):
        return scorelens.verify(study, fmr).table.iloc[0]

    return first


@pytest.fixture
def matrix():
    random = np.random.default_rng(1)
    probes, gallery = np.repeat(np.arange(10), 4), np.repeat(np.arange(10), 3)
    return random.normal(size=(40, 30)) + 2 * (probes[:, None] == gallery), probes, gallery
