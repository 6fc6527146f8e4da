import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import scorelens
from scorelens import InputError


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


def test_a_missed_mate_counts_where_the_ids_are_the_subjects(write):
    """Five probes find themselves. The others do not, but are enrolled, since they are returned for those five."""
    returned = [[probe, probe + 5, (probe + 1) % 5] if probe < 5 else [0, 1, 2] for probe in range(10)]
    lines = [
        f"s{probe},{rank},s{candidate},{9 if candidate == probe else 5 - rank}"
        for probe, candidates in enumerate(returned)
        for rank, candidate in enumerate(candidates, 1)
    ]
    identification = scorelens.identify(scorelens.load(write("\n".join(["probe,rank,gallery,score", *lines]))))
    assert identification.table[["probes", "rank1_rate"]].iloc[0].tolist() == [10, 0.5]
    assert identification.open_set.empty


def test_a_probe_in_the_gallery_is_not_its_own_mate(write):
    path = write("probe,rank,gallery,score\na1,1,a2,9\na1,2,b1,2\nb1,1,a1,3\nb1,2,c1,1\nc1,1,d1,2\nc1,2,e1,1\n")
    assert scorelens.load(path, subject_pattern="^.", all_mated=False).scores[0].has_mate.tolist() == [
        True,
        False,
        False,
    ]
    with pytest.raises(InputError, match="no mated pairs"):
        scorelens.identify(scorelens.load(path))
