import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

import scorelens


@given(st.integers(0, 10**6), st.floats(0.3, 1))
def test_cells_of_a_list_add_up(cell_counts, tmp_path_factory, seed, share):
    random = np.random.default_rng(seed)
    lines = [
        (f"s{i % 3}_{i}", f"s{j % 3}_{j}", random.normal())
        for i in range(6)
        for j in range(4, 11)
        if random.random() < share or i == j - 4
    ]
    path = tmp_path_factory.mktemp("list") / "scores.csv"
    pd.DataFrame(lines, columns=["probe", "gallery", "score"]).to_csv(path, index=False)
    study = scorelens.load(path, subject_pattern=r"s\d", distance=False)
    same, itself = sum(p[:2] == g[:2] for p, g, _ in lines), sum(p == g for p, g, _ in lines)
    total = len({line[0] for line in lines}) * len({line[1] for line in lines})
    assert cell_counts(study) == [same - itself, len(lines) - same, itself, 0, total - len(lines)]
