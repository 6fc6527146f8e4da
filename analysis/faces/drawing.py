"""Making the small pictures that go with a study."""

from pathlib import Path

import numpy as np
from PIL import Image

from .chips import OVAL, self_quotient
from .matchers import LocalRegionPCA
from .pictures import THUMBNAIL

TILE, COMPONENTS = 48, 6


def write_pictures(path: Path, ids: np.ndarray, chips: np.ndarray, regional: LocalRegionPCA | None) -> None:
    thumbnails = np.array([_resized(chip, THUMBNAIL) for chip in chips], np.uint8).reshape(-1, THUMBNAIL, THUMBNAIL)
    arrays = {"ids": ids, "thumbnails": thumbnails}
    if regional and len(chips):
        tiles = np.full((len(regional.spaces), COMPONENTS, TILE, TILE), 128, np.uint8)
        for row, components in zip(tiles, regional.leading_components(COMPONENTS), strict=True):
            row[: len(components)] = [_resized(_as_bytes(component), TILE) for component in components]
        arrays |= {
            "steps": np.array([chips[0], chips[0] * OVAL, _as_bytes(self_quotient(chips[0]))]),
            "components": tiles,
        }
    np.savez_compressed(path, **arrays)  # type: ignore[arg-type]


def _as_bytes(values: np.ndarray) -> np.ndarray:
    return np.asarray((127.5 + 127.5 * values / (np.abs(values).max() or 1)).round(), np.uint8)


def _resized(picture: np.ndarray, size: int) -> np.ndarray:
    return np.asarray(Image.fromarray(picture).resize((size, size), Image.Resampling.LANCZOS))
