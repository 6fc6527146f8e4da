"""Altered copies of an album, and the reference matchers' accuracy on one."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

import scorelens

# The brightness beside one eye, over that beside the other.
SIDE_LIGHT = 2.5


def side_lit(image: Image.Image, left_eye: float, right_eye: float, from_left: bool) -> Image.Image:
    """Synthetic: the light falls off smoothly across the face."""
    across = (np.arange(image.width) - (left_eye + right_eye) / 2) / (right_eye - left_eye)
    light = 1 + (SIDE_LIGHT - 1) / (SIDE_LIGHT + 1) * np.tanh(3 * (-across if from_left else across))
    return Image.fromarray((np.asarray(image.convert("L")) * light / light.max()).round().astype(np.uint8))


def altered(eyes: Path, folder: Path, change: Callable[[Image.Image, "pd.Series"], Image.Image]) -> Path:
    """A copy of an album in which each photograph has been through `change`, which also gets its row."""
    table = pd.read_csv(eyes)
    for _, row in table.iterrows():
        with Image.open(eyes.parent / row["file"]) as image:
            change(image, row).save(folder / f"{row['file']}.png", compress_level=1)
    table.assign(file=table["file"] + ".png").to_csv(folder / eyes.name, index=False)
    return folder / eyes.name


def with_side_light(eyes: Path, folder: Path, probes: str) -> Path:
    (column, value), random = probes.split("="), np.random.default_rng(0)
    return altered(
        eyes,
        folder,
        lambda image, row: (
            side_lit(image, row["left_eye_x"], row["right_eye_x"], random.random() < 0.5)
            if row[column] == value
            else image
        ),
    )


def accuracy(images: Path, out: Path, probes: str | None, seed: int) -> pd.DataFrame:
    scorelens.match(images, out, probes=probes, seed=seed)
    study = scorelens.load(out / "study.toml")
    ranks, rates = (
        result.table.set_index("algorithm") for result in (scorelens.identify(study), scorelens.verify(study))
    )
    return pd.DataFrame({"rank1": ranks["rank1_rate"], "eer": rates["eer"]})
