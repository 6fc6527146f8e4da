import numpy as np
import pytest
from PIL import Image
from scorelens.analysis.faces import chips


def test_exif_rotation_and_16_bits_change_nothing(album, tmp_path):
    upright, exif = Image.open(album / "s0/0.png").crop((0, 0, 128, 100)), Image.Exif()
    exif[274] = 6
    upright.transpose(Image.Transpose.ROTATE_90).save(tmp_path / "turned.png", exif=exif)
    Image.fromarray(np.asarray(upright, np.uint16) * 257).save(tmp_path / "deep.png")
    for name in ("turned.png", "deep.png"):
        np.testing.assert_array_equal(chips.read_grey(tmp_path / name), upright)


@pytest.mark.parametrize(
    ("white", "dtype"),
    [(1, np.float32), (255, np.float32), (255, np.int32), (4095, np.uint16), (65535, np.uint16), (65535, np.int32)],
)
def test_every_depth_gives_the_whole_range_of_grey(tmp_path, white, dtype):
    ramp = np.tile(np.linspace(0, 1, 128), (128, 1))
    Image.fromarray((white * ramp).astype(dtype)).save(tmp_path / "ramp.tif")
    np.testing.assert_allclose(chips.read_grey(tmp_path / "ramp.tif"), 255 * ramp, atol=1)


def test_floats_may_overshoot_a_little(tmp_path):
    Image.fromarray(np.array([[-0.02, 0.4, 1.02]], np.float32)).save(tmp_path / "resized.tif")
    np.testing.assert_allclose(chips.read_grey(tmp_path / "resized.tif"), [[0, 102, 255]], atol=1e-4)


@pytest.mark.parametrize("value", [np.int32(10**6), np.int32(-5), np.float32(-1), np.float32("nan")])
def test_values_on_no_known_scale_fail(tmp_path, value):
    Image.fromarray(np.array([[0, value]], value.dtype)).save(tmp_path / "odd.tif")
    with pytest.raises(chips.Unusable, match="no known scale"):
        chips.read_grey(tmp_path / "odd.tif")
