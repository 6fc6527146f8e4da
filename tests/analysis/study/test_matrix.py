import tracemalloc

import numpy as np

import scorelens
from scorelens import Study


def test_a_memory_map_is_neither_copied_nor_changed(tmp_path):
    values = np.lib.format.open_memmap(tmp_path / "scores.npy", "w+", np.float32, (4000, 4000))
    values[:] = np.random.default_rng(0).standard_normal(values.shape, np.float32)
    values[np.diag_indices(4000)] -= 4
    values = np.load(tmp_path / "scores.npy", mmap_mode="r")
    analyses = (scorelens.verify, scorelens.identify, scorelens.meta, scorelens.mated_pairs)
    for analysis in analyses:  # so that imports are not counted
        analysis(Study.from_matrix(values[:500, :500], distance=True))
    tracemalloc.start()
    study = Study.from_matrix(values, distance=True)
    for analysis in analyses:
        analysis(study)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert np.shares_memory(study.scores[0].values, values)
    assert peak < values.nbytes / 4
