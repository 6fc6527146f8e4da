"""The PCA and the Local Region PCA matcher (Givens et al., sections 3.2.2 and 3.2.3)."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA

from ..arrays import Floats, Ints
from ..study.embeddings import Metric
from .chips import OVAL, SIZE, self_quotient

MOST_COMPONENTS = 250

# Left, top, right and bottom in the chip. Left and right are the picture's.
REGIONS = {
    "Whole face": (0, 0, SIZE, SIZE),
    "Left eye": (20, 34, 52, 58),
    "Right eye": (76, 34, 108, 58),
    "Left outer brow": (12, 18, 40, 44),
    "Left inner brow": (34, 18, 62, 44),
    "Right inner brow": (66, 18, 94, 44),
    "Right outer brow": (88, 18, 116, 44),
    "Bridge of the nose": (48, 32, 80, 66),
    "Tip of the nose": (48, 62, 80, 92),
    "Left of the nose": (28, 58, 62, 92),
    "Right of the nose": (66, 58, 100, 92),
    "Left of the mouth": (30, 90, 62, 120),
    "Middle of the mouth": (48, 88, 80, 122),
    "Right of the mouth": (66, 90, 98, 120),
}


def _components(rows: Floats, whiten: bool) -> Any:
    """A PCA of the rows, with only the components along which they vary."""
    pca = PCA(min(MOST_COMPONENTS, len(rows) - 1, rows.shape[1]), svd_solver="full", whiten=whiten).fit(rows)
    rank = int(np.count_nonzero(pca.explained_variance_ratio_ > 1e-9))
    return pca if rank == pca.n_components_ else PCA(max(rank, 1), svd_solver="full", whiten=whiten).fit(rows)


@dataclass(frozen=True, eq=False)
class PlainPCA:
    """PCA of the whole face. The score is minus the Euclidean distance between two vectors (equation 4)."""

    TITLE: ClassVar[str] = "PCA"
    METRIC: ClassVar[Metric] = "euclidean"

    space: Any

    @classmethod
    def trained(cls, chips: Floats, subjects: Ints) -> "PlainPCA":
        return cls(_components(chips[:, OVAL].astype(float), whiten=False))

    def vectors(self, chips: Floats) -> Floats:
        return np.asarray(self.space.transform(chips[:, OVAL].astype(float)))


@dataclass(frozen=True, eq=False)
class LocalRegionPCA:
    """Whitened PCA of each region. Its vectors are centred, so that their cosine is Pearson's correlation."""

    TITLE: ClassVar[str] = "LRPCA"
    METRIC: ClassVar[Metric] = "cosine"

    spaces: list[Any]
    weights: Floats

    @classmethod
    def trained(cls, chips: Floats, subjects: Ints) -> "LocalRegionPCA":
        """The matcher trained on the chips and their mirror images."""
        regions = _regions(np.concatenate([chips, chips[:, :, ::-1]]))
        spaces = [_components(rows, whiten=True) for rows in regions]
        elements = pd.DataFrame(_projected(spaces, regions))
        # A face and its mirror image count as two people, or all that is asymmetric in a face would weigh nothing.
        means = elements.groupby(np.concatenate([subjects, subjects + subjects.max() + 1])).transform("mean")
        return cls(spaces, (means.var() / ((elements - means).var() + 1e-6)).to_numpy())

    def vectors(self, chips: Floats) -> Floats:
        weighted = _projected(self.spaces, _regions(chips)) * self.weights
        return np.asarray(weighted - weighted.mean(axis=1, keepdims=True))

    def leading_components(self, count: int) -> list[Floats]:
        """Each region's first components, as pictures."""
        boxes = REGIONS.values()
        return [
            space.components_[:count].reshape(-1, bottom - top, right - left)
            for space, (left, top, right, bottom) in zip(self.spaces, boxes, strict=True)
        ]


def _projected(spaces: list[Any], regions: list[Floats]) -> Floats:
    return np.hstack([space.transform(rows) for space, rows in zip(spaces, regions, strict=True)])


def _regions(chips: Floats) -> list[Floats]:
    even = self_quotient(chips)
    return [even[:, top:bottom, left:right].reshape(len(chips), -1) for left, top, right, bottom in REGIONS.values()]


Matcher = PlainPCA | LocalRegionPCA
MATCHERS: dict[str, Callable[[Floats, Ints], Matcher]] = {"pca": PlainPCA.trained, "lrpca": LocalRegionPCA.trained}
