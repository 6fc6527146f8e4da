import numpy as np
import pytest
from PIL import Image
from scipy.ndimage import gaussian_filter


@pytest.fixture
def album(tmp_path):
    """Synthetic blotches, three of each of eight subjects, in a folder each."""
    random, folder = np.random.default_rng(0), tmp_path / "album"
    for subject in range(8):
        (folder / f"s{subject}").mkdir(parents=True)
        own = gaussian_filter(random.normal(size=(128, 128)), 4)
        for shot in range(3):
            picture = 128 + 400 * own + 60 * gaussian_filter(random.normal(size=(128, 128)), 2)
            Image.fromarray(picture.clip(0, 255).astype(np.uint8)).save(folder / f"s{subject}/{shot}.png")
    return folder


@pytest.fixture(scope="module")
def eyes(reference):
    return reference / "data/london/photos/eyes.csv"
