"""One partition of several algorithms, aligned cell by cell."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..arrays import Bools, Floats, scratch_matrix
from ..errors import InputError
from ..meta.features import Searches
from ..meta.settings import TailSettings
from ..study.matrix import Matrix
from ..study.pair_list import PairList
from ..study.scores import Axis, Scores, blocks
from ..study.symmetry import Symmetry
from .rules import Rule, predicts_success


@dataclass(frozen=True, eq=False)
class Partition:
    """One partition's inputs, on the union of their probes and of their galleries."""

    inputs: list[Scores]
    probes: Axis
    gallery: Axis

    @classmethod
    def of(cls, inputs: list[Scores]) -> "Partition":
        found = cls(
            inputs, Axis.union([scores.probes for scores in inputs]), Axis.union([scores.gallery for scores in inputs])
        )
        if len(found.probes) == sum(len(scores.probes) for scores in inputs):
            raise InputError(
                f"{inputs[0].label} and {inputs[1].label} have no probe in common, so they cannot be fused."
            )
        return found

    def normalised(self, rule: Rule, settings: TailSettings) -> Iterator[tuple[slice, Floats, Bools]]:
        """Blocks of probes, each with its values (algorithms × probes × gallery) and which cells were compared."""
        places = [
            (scores.probes.positions(self.probes.ids), scores.gallery.positions(self.gallery.ids))
            for scores in self.inputs
        ]
        for probes in blocks(len(self.probes), len(self.gallery)):
            values = np.full((len(self.inputs), probes.stop - probes.start, len(self.gallery)), np.nan)
            compared, trusted = np.zeros(values.shape[1:], bool), np.zeros((*values.shape[:2], 1), bool)
            for index, (scores, (rows, columns)) in enumerate(zip(self.inputs, places, strict=True)):
                if len(present := np.flatnonzero(rows[probes] >= 0)):
                    candidates, cells = scores.search(rows[probes][present]), scores.cells_of(rows[probes][present])
                    block = Searches(scores, candidates, settings.tails(scores, candidates.scores))
                    cells = cells.take(columns, axis=1)
                    cells[:, columns < 0] = np.nan
                    values[index, present] = rule.normalise(block, np.fmax(cells, -np.inf))
                    compared[present] |= ~np.isnan(cells)
                    trusted[index, present] = rule.drops_failures and predicts_success(block)
            yield probes, np.where(trusted | ~trusted.any(axis=0), values, np.nan), compared

    def scored(self, rule: Rule, settings: TailSettings) -> int:
        """How many probes the rule gives any score."""
        return sum(int(np.isfinite(values).any(axis=(0, 2)).sum()) for _, values, _ in self.normalised(rule, settings))

    def mated(self, probes: slice) -> Bools:
        return np.asarray(self.probes.subjects[probes, None] == self.gallery.subjects)

    def fused(self, name: str, rule: Rule, settings: TailSettings, log_weights: Floats) -> Scores:
        """`log_weights` has a column for each probe."""
        about = (name, self.inputs[0].partition, self.probes, self.gallery)
        parts = (
            (probes, rule.combine(values, log_weights[:, probes, None]), compared)
            for probes, values, compared in self.normalised(rule, settings)
        )
        if all(
            isinstance(scores, Matrix)
            and scores.compared is None
            and scores.values.shape == (len(self.probes), len(self.gallery))
            for scores in self.inputs
        ):
            matrix = scratch_matrix((len(self.probes), len(self.gallery)))
            self_rows = np.full(len(self.gallery), -1)
            for probes, values, compared in parts:
                matrix[probes] = values
                rows, columns = np.nonzero(~compared)
                self_rows[columns] = rows + probes.start
            return Matrix(*about, matrix, False, Symmetry.NONE, self_rows)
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
            ranked=any(isinstance(scores, PairList) and scores.ranked for scores in self.inputs),
        )
