"""One partition of several algorithms, aligned cell by cell."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..arrays import Bools, Floats, Ints
from ..errors import InputError
from ..meta.searches import SearchBlock
from ..meta.settings import TailSettings
from ..study.mapped import scratch_array
from ..study.matrix import Matrix
from ..study.pair_list import PairList
from ..study.scores import Axis, Scores, blocks
from ..study.symmetry import Symmetry
from .rules import Rule, predicts_success


@dataclass(frozen=True, eq=False)
class Aligned:
    """A block of probes, as each algorithm scored it."""

    probes: slice
    cells: Floats  # algorithms × probes × gallery, and NaN where one made no comparison
    searches: dict[int, tuple[Ints, SearchBlock]]  # by algorithm: the probes that it searched with, and how

    @property
    def compared(self) -> Bools:
        return np.asarray(~np.isnan(self.cells).all(axis=0))

    def normalised(self, rule: Rule, places: Ints | None = None) -> Floats:
        """The scores on the rule's scale: of all cells, or of those at each probe's `places`."""
        cells = self.cells if places is None else np.take_along_axis(self.cells, places[None], axis=2)
        values, trusted = np.full(cells.shape, np.nan), np.zeros(cells.shape[:2], bool)
        for index, (present, block) in self.searches.items():
            values[index, present] = rule.normalise(block, np.fmax(cells[index, present], -np.inf))
            trusted[index, present] = rule.drops_failures and predicts_success(block)
        values[~trusted & trusted.any(axis=0)] = np.nan
        return values


@dataclass(frozen=True, eq=False)
class Inputs:
    """One partition's inputs, on the union of their probes and of their galleries."""

    inputs: list[Scores]
    probes: Axis
    gallery: Axis

    @classmethod
    def of(cls, inputs: list[Scores]) -> "Inputs":
        united = cls(
            inputs, Axis.union([scores.probes for scores in inputs]), Axis.union([scores.gallery for scores in inputs])
        )
        if len(united.probes) == sum(len(scores.probes) for scores in inputs):
            raise InputError(
                f"{inputs[0].label} and {inputs[1].label} have no probe in common, so they cannot be fused."
            )
        return united

    def aligned(self, settings: TailSettings) -> Iterator[Aligned]:
        places = [
            (scores.probes.positions(self.probes.ids), scores.gallery.positions(self.gallery.ids))
            for scores in self.inputs
        ]
        dtype = np.result_type(np.float32, *(scores.values.dtype for scores in self.inputs))
        for probes in blocks(len(self.probes), len(self.gallery)):
            cells = np.full((len(self.inputs), probes.stop - probes.start, len(self.gallery)), np.nan, dtype)
            searches: dict[int, tuple[Ints, SearchBlock]] = {}
            for index, (scores, (rows, columns)) in enumerate(zip(self.inputs, places, strict=True)):
                if len(present := np.flatnonzero(rows[probes] >= 0)):
                    searches[index] = present, SearchBlock.of(scores, scores.search(rows[probes][present]), settings)
                    cells[index, present] = scores.cells_of(rows[probes][present]).take(columns, axis=1)
                    cells[index][:, columns < 0] = np.nan
            yield Aligned(probes, cells, searches)

    def scored(self, rule: Rule, settings: TailSettings) -> int:
        """How many probes the rule gives any score."""
        return sum(int(np.isfinite(block.normalised(rule)).any(axis=(0, 2)).sum()) for block in self.aligned(settings))

    def mated(self, probes: slice) -> Bools:
        return np.asarray(self.probes.subjects[probes, None] == self.gallery.subjects)

    def fused(self, name: str, rule: Rule, settings: TailSettings, log_weights: Floats) -> Scores:
        """The fused scores. `log_weights` has a column for each probe."""
        about = (name, self.inputs[0].partition, self.probes, self.gallery)
        parts = (
            (block.probes, rule.combine(block.normalised(rule), log_weights[:, block.probes, None]), block.compared)
            for block in self.aligned(settings)
        )
        if all(
            isinstance(scores, Matrix)
            and scores.compared is None
            and scores.values.shape == (len(self.probes), len(self.gallery))
            for scores in self.inputs
        ):
            self_rows = np.full(len(self.gallery), -1)

            def fused_rows() -> Iterator[Floats]:
                for probes, values, compared in parts:
                    rows, columns = np.divmod(np.flatnonzero(~compared), len(self.gallery))
                    self_rows[columns] = rows + probes.start
                    yield values

            matrix = scratch_array("The fused scores", (len(self.probes), len(self.gallery)), float, fused_rows())
            return Matrix(
                *about,
                matrix,
                distance=False,
                symmetry=Symmetry.NONE,
                self_rows=self_rows,
                accept_equal=self.inputs[0].accept_equal,
            )
        lines = [(np.nonzero(compared), probes.start, values[compared]) for probes, values, compared in parts]
        rows, columns = (
            np.concatenate([cell[0] + start for cell, start, _ in lines]),
            np.concatenate([cell[1] for cell, _, _ in lines]),
        )
        kinds = (self.probes.subjects[rows] == self.gallery.subjects[columns]).astype(np.int8)
        return PairList(
            *about,
            np.concatenate([values for _, _, values in lines]),
            False,
            rows,
            columns,
            kinds,
            pd.DataFrame(index=range(len(rows))),
            False,
            ranked=any(scores.ranked for scores in self.inputs),
            all_mated=all(scores.all_mated for scores in self.inputs),
            accept_equal=self.inputs[0].accept_equal,
        )
