import numpy as np
from PIL import Image
from scorelens.analysis.faces import chips


def test_exif_rotation_and_16_bits_change_nothing(album, tmp_path):
    upright, exif = Image.open(album / "s0/0.png").crop((0, 0, 128, 100)), Image.Exif()
    exif[274] = 6
    upright.transpose(Image.Transpose.ROTATE_90).save(tmp_path / "turned.png", exif=exif)
    Image.fromarray(np.asarray(upright, np.uint16) * 257).save(tmp_path / "deep.png")
    for name in ("turned.png", "deep.png"):
        np.testing.assert_array_equal(chips.read_grey(tmp_path / name), upright)
