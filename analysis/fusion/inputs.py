"""One partition of several algorithms, aligned cell by cell."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..arrays import Bools, Floats, Ints, ranges
from ..errors import InputError
from ..lazy import cached_property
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
    cells: Floats  # algorithms × probes × places, and NaN where one made no comparison
    columns: Ints  # probes × places: the gallery sample at each
    by_id: Ints  # the places in the order of those samples' ids, so that the gallery's does not choose among ties
    searches: dict[int, tuple[Ints, SearchBlock]]  # by algorithm: the probes that it searched with, and how

    @cached_property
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
        are_lists = all(isinstance(scores, PairList) for scores in self.inputs)
        for probes, cells, columns, by_id in self._listed_cells() if are_lists else self._all_cells():
            searches: dict[int, tuple[Ints, SearchBlock]] = {}
            for index, (scores, rows) in enumerate(zip(self.inputs, self._rows, strict=True)):
                if len(present := np.flatnonzero(rows[probes] >= 0)):
                    searches[index] = present, SearchBlock.of(scores, scores.search(rows[probes][present]), settings)
            yield Aligned(probes, cells, columns, by_id, searches)

    @cached_property
    def _rows(self) -> list[Ints]:
        """Each probe's place in each input, or -1."""
        return [scores.probes.positions(self.probes.ids) for scores in self.inputs]

    @cached_property
    def _by_id(self) -> Ints:
        return np.argsort(self.gallery.ids)

    def _no_cells(self, probes: slice, width: int) -> Floats:
        dtype = np.result_type(np.float32, *(scores.values.dtype for scores in self.inputs))
        return np.full((len(self.inputs), probes.stop - probes.start, width), np.nan, dtype)

    def _all_cells(self) -> Iterator[tuple[slice, Floats, Ints, Ints]]:
        """Blocks with a place for every gallery sample."""
        places = [scores.gallery.positions(self.gallery.ids) for scores in self.inputs]
        for probes in blocks(len(self.probes), len(self.gallery)):
            cells = self._no_cells(probes, len(self.gallery))
            for own, scores, rows, columns in zip(cells, self.inputs, self._rows, places, strict=True):
                if len(present := np.flatnonzero(rows[probes] >= 0)):
                    own[present] = scores.cells_of(rows[probes][present]).take(columns, axis=1)
                    own[:, columns < 0] = np.nan
            yield probes, cells, np.broadcast_to(np.arange(len(self.gallery)), cells.shape[1:]), self._by_id

    def _listed_cells(self) -> Iterator[tuple[slice, Floats, Ints, Ints]]:
        """Blocks with a place only for the gallery samples that some list has for a probe."""
        count, ranks = len(self.gallery), np.argsort(self._by_id)
        listed = []
        for scores in self.inputs:
            assert isinstance(scores, PairList)
            starts, columns, values = scores.by_probe
            rows = np.repeat(self.probes.positions(scores.probes.ids), np.diff(starts)).astype(np.int64)
            keys = rows * count + ranks[self.gallery.positions(scores.gallery.ids)[columns]]
            listed.append((keys[order := np.argsort(keys)], values[order]))
        united = np.unique(np.concatenate([keys for keys, _ in listed]))
        starts = np.searchsorted(united // count, np.arange(len(self.probes) + 1))
        lengths = np.diff(starts)
        for probes in blocks(len(self.probes), int(lengths.max())):
            width = max(int(lengths[probes].max()), 1)
            cells, columns = self._no_cells(probes, width), np.zeros((probes.stop - probes.start, width), np.intp)
            in_block = united[starts[probes.start] : starts[probes.stop]]
            places = ranges(np.arange(len(columns)) * width, lengths[probes])
            columns.ravel()[places] = self._by_id[in_block % count]
            for own, (keys, values) in zip(cells, listed, strict=True):
                lines = slice(*np.searchsorted(keys, [probes.start * count, probes.stop * count]))
                own.ravel()[places[np.searchsorted(in_block, keys[lines])]] = values[lines]
            yield probes, cells, columns, np.arange(width)

    def scored(self, rule: Rule, settings: TailSettings) -> int:
        """How many probes the rule gives any score."""
        return sum(int(np.isfinite(block.normalised(rule)).any(axis=(0, 2)).sum()) for block in self.aligned(settings))

    def mated(self, block: Aligned) -> Bools:
        return np.asarray(self.probes.subjects[block.probes, None] == self.gallery.subjects[block.columns])

    def fused(self, name: str, rule: Rule, settings: TailSettings, log_weights: Floats) -> Scores:
        """The fused scores. `log_weights` has a column for each probe."""
        about = (name, self.inputs[0].partition, self.probes, self.gallery)
        parts = (
            (block, rule.combine(block.normalised(rule), log_weights[:, block.probes, None]))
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
                for block, values in parts:
                    rows, columns = np.divmod(np.flatnonzero(~block.compared), len(self.gallery))
                    self_rows[columns] = rows + block.probes.start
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
        lines = [
            (np.nonzero(block.compared)[0] + block.probes.start, block.columns[block.compared], values[block.compared])
            for block, values in parts
        ]
        rows, columns, listed = map(np.concatenate, zip(*lines, strict=True))
        kinds = (self.probes.subjects[rows] == self.gallery.subjects[columns]).astype(np.int8)
        return PairList(
            *about,
            listed,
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
