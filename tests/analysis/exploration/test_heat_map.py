import numpy as np
from scorelens.analysis.exploration import heat_map as tiles


def test_a_tile_is_the_best_of_its_cells(study, example_files, monkeypatch):
    monkeypatch.setattr(tiles, "MAX_TILES", 10)
    values = example_files[0].to_numpy()
    heat_map = tiles.heat_map(study, study.scores[0], None, None, False)
    np.testing.assert_array_equal(heat_map.best, values.reshape(10, 12, 10, 8).max(axis=(1, 3)))
    np.testing.assert_array_equal(
        tiles.heat_map(study, study.scores[0], (7, 3), (75, 999), False).best, values[2:7, 74:]
    )
