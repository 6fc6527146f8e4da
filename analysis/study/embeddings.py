"""Scores from a vector for each sample, worked out in blocks."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from ..arrays import Floats, Ints
from .scores import blocks

Metric = Literal["cosine", "euclidean"]

# A matrix product needs larger blocks than a scan does to run at full speed.
PRODUCT_ROWS = 256


@dataclass(frozen=True, eq=False)
class Embeddings:
    """A vector for each sample. One with a NaN in it, or for the cosine one of zeros, fails all its comparisons."""

    probes: Floats
    gallery: Floats
    metric: Metric
    store: Callable[["Embeddings"], Floats]  # puts `rows` where they need not fit in memory

    @property
    def described(self) -> str:
        return "cosine similarity" if self.metric == "cosine" else "Euclidean distance"

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.result_type(self.probes.dtype, self.gallery.dtype, np.float32)

    def rows(self) -> Iterator[Floats]:
        # Distances do not change with the origin, and about the mean the squares do not cancel.
        usable = self.gallery[:1000][np.isfinite(self.gallery[:1000]).all(axis=1)]
        origin = usable.mean(axis=0, dtype=float) if self.metric == "euclidean" and len(usable) else 0.0
        gallery = self._prepared(self.gallery, origin)
        squares = np.einsum("ij,ij->i", gallery, gallery)
        for start in range(0, len(self.probes), PRODUCT_ROWS):
            probes = self._prepared(self.probes[start : start + PRODUCT_ROWS], origin)
            block = probes @ gallery.T
            if self.metric == "euclidean":
                block *= -2
                block += squares
                block += np.einsum("ij,ij->i", probes, probes)[:, None]
                np.sqrt(np.maximum(block, 0, out=block), out=block)
            yield block.astype(self.dtype, copy=False)

    def at(self, rows: Ints, columns: Ints) -> Floats:
        scores = np.empty(len(rows), self.dtype)
        for pairs in blocks(len(rows), self.probes.shape[1]):
            probes, gallery = self._prepared(self.probes[rows[pairs]]), self._prepared(self.gallery[columns[pairs]])
            if self.metric == "cosine":
                scores[pairs] = np.einsum("ij,ij->i", probes, gallery)
            else:
                scores[pairs] = np.linalg.norm(probes - gallery, axis=1)
        return scores

    def _prepared(self, vectors: Floats, origin: Floats | float = 0.0) -> Floats:
        prepared = np.array(vectors, self.dtype if self.metric == "cosine" else float)
        lengths = np.sqrt(np.einsum("ij,ij->i", prepared, prepared))
        is_usable = np.isfinite(lengths)
        if self.metric == "cosine":
            lengths[~is_usable | (lengths == 0)] = np.nan
            prepared /= lengths[:, None]
        else:
            prepared -= origin
            prepared[~is_usable] = np.nan
        return prepared
