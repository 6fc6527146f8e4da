"""Any window of the probes × gallery matrix, at a size that can be drawn."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints, Texts
from ..result import Result
from ..study.pair_list import Kind, PairList
from ..study.scores import Axis, Scores, blocks
from ..study.study import Study

MAX_TILES = 240

Span = tuple[int, int]  # the first and the last position, counted from 1


@dataclass(frozen=True, eq=False)
class Tiling:
    """One axis of the window, cut into runs of equally many samples."""

    size: int  # of the whole axis
    start: int
    step: int
    samples: Ints
    ids: Texts

    @classmethod
    def of(cls, axis: Axis, span: Span | None, by_subject: bool) -> "Tiling":
        first, last = (min(max(end, 1), len(axis)) for end in sorted(span or (1, len(axis))))
        order = np.argsort(axis.subjects, kind="stable") if by_subject else np.arange(len(axis))
        samples = order[first - 1 : last]
        return cls(len(axis), first, -(-len(samples) // MAX_TILES), samples, axis.ids[samples])

    @property
    def firsts(self) -> Ints:
        return np.arange(0, len(self.samples), self.step)

    @property
    def tile_of_sample(self) -> Ints:
        """Each sample's tile, or -1 outside the window."""
        tiles = np.full(self.size, -1)
        tiles[self.samples] = np.arange(len(self.samples)) // self.step
        return tiles


@dataclass(frozen=True, eq=False)
class HeatMap(Result):
    """The matrix of scores as tiles, at most 240 to a side.

    Attributes
    ----------
    best : numpy.ndarray
        Each tile's best score, with the probes as rows, and NaN where it has none.
    table : pandas.DataFrame
        The same, with each tile's first probe and first gallery sample.

    Examples
    --------
    >>> scorelens.heat_map(scorelens.load_example()).best.shape
    (120, 80)
    """

    label: str
    distance: bool
    by_subject: bool
    probes: Tiling
    gallery: Tiling
    best: Floats  # of each tile, in the algorithm's own units; NaN where it has no score

    @property
    def table(self) -> pd.DataFrame:
        probes, gallery = (side.ids[side.firsts] for side in (self.probes, self.gallery))
        rows, columns = np.nonzero(~np.isnan(self.best))
        return pd.DataFrame(
            {"first_probe": probes[rows], "first_gallery": gallery[columns], "best_score": self.best[rows, columns]}
        )


def heat_map(study: Study, scores: Scores, rows: Span | None, columns: Span | None, by_subject: bool) -> HeatMap:
    """Cut a window of the matrix into tiles. Each has its best score, since a mean would hide a mated pair."""
    study.require_ids("A map of the matrix")
    probes, gallery = Tiling.of(scores.probes, rows, by_subject), Tiling.of(scores.gallery, columns, by_subject)
    best = np.full((len(probes.firsts), len(gallery.firsts)), -np.inf)
    probe_tiles = probes.tile_of_sample
    if isinstance(scores, PairList):
        gallery_tiles = gallery.tile_of_sample
        for lines in blocks(len(scores.values), 1):
            counts, similarities = scores.kinds[lines] <= Kind.MATED, scores.similarities(scores.values[lines])
            sides = (scores.rows[lines], scores.columns[lines])
            for one, other in (sides, sides[::-1]) if scores.symmetric else (sides,):
                shown = counts & (probe_tiles[one] >= 0) & (gallery_tiles[other] >= 0)
                np.maximum.at(best, (probe_tiles[one[shown]], gallery_tiles[other[shown]]), similarities[shown])
    else:
        for block in blocks(len(probes.samples), len(scores.gallery)):
            samples = probes.samples[block]
            cells, tiles = scores.cells_of(samples), probe_tiles[samples]
            for tile in np.unique(tiles):
                row = np.fmax.reduce(cells[tiles == tile]).take(gallery.samples)
                best[tile] = np.fmax(best[tile], np.fmax.reduceat(row, gallery.firsts))
    return HeatMap(
        scores.label, scores.distance, by_subject, probes, gallery, scores.in_own_units(best), notes=study.origin_notes
    )
