import numpy as np
from scorelens.analysis.faces.pictures import Pictures


def test_a_thumbnail_is_found_by_any_name_that_joins_a_table():
    pictures = Pictures({"ids": np.array(["ann/1.jpg", "bob/1.jpg", "bob/v.2.jpg"])})
    names = ["bob/1.jpg", "bob\\1", "crops/v.2.png", "v.2", "1", "cy/3.jpg"]
    assert list(map(pictures.place_of, names)) == [1, 1, 2, 2, None, None]
