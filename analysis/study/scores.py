"""One algorithm's scores on one partition, whatever their storage.

Everything that these classes hand out is a similarity: a distance is negated, and a failed comparison is −∞.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Bools, Floats, Ints, Texts, positions_in
from ..lazy import cached_property
from ..progress import tracked

# Blocks of this many cells stay in the processor's cache.
BLOCK_CELLS = 2**18
NO_SUBJECT = -1
WHOLE_STUDY = "All"  # the partition of scores that are in none

Rows = slice | Ints


@dataclass(frozen=True, eq=False)
class Axis:
    """The probes, or the gallery."""

    ids: Texts
    subjects: Ints  # positions in the study's subjects

    def __len__(self) -> int:
        return len(self.ids)

    @classmethod
    def union(cls, axes: Sequence["Axis"]) -> "Axis":
        ids, subjects = np.concatenate([axis.ids for axis in axes]), np.concatenate([axis.subjects for axis in axes])
        first = ~pd.Index(ids, dtype=object).duplicated()
        return cls(ids[first], subjects[first])

    def positions(self, ids: Texts) -> Ints:
        """The position of each id, or -1 for one that is not here."""
        return positions_in(self.ids, ids)

    def take(self, positions: Ints) -> "Axis":
        return Axis(self.ids[positions], self.subjects[positions])


@dataclass(frozen=True, eq=False)
class Pairs:
    probes: Ints
    gallery: Ints
    scores: Floats
    lines: Ints | None = None  # in a list


@dataclass(frozen=True)
class CellCounts:
    """How many cells of probes × gallery are of each kind. Every cell is of exactly one."""

    mated: int
    non_mated: int
    self_comparisons: int
    mirrors: int
    not_compared: int


@dataclass(frozen=True, eq=False)
class Candidates:
    """Some probes' searches: the best score of each gallery subject, and −∞ where there is none."""

    probes: Rows
    scores: Floats
    subjects: Ints  # of the same shape as the scores


@dataclass(frozen=True, eq=False)
class Scores(ABC):
    algorithm: str
    partition: str
    probes: Axis
    gallery: Axis
    values: Floats  # as given: neither copied nor negated
    distance: bool
    _: KW_ONLY
    has_ids: bool = True
    ranked: bool = False  # only each search's best candidates
    all_mated: bool = False  # every probe has a mate in the gallery, even if no search returned it
    accept_equal: bool = False  # a score that equals a threshold is accepted
    search_question: str = ""  # that must be answered before these scores are taken as searches

    @property
    def label(self) -> str:
        return self.algorithm if self.partition == WHOLE_STUDY else f"{self.algorithm} ({self.partition})"

    @property
    @abstractmethod
    def symmetric(self) -> bool:
        """Whether a pair has no order, since all samples were compared with all."""

    @property
    @abstractmethod
    def cells(self) -> CellCounts: ...

    @property
    def repeats(self) -> int:
        """How many scores are of a pair that already has one. Each is a trial of its own."""
        return 0

    @property
    @abstractmethod
    def mated(self) -> Pairs: ...

    def mated_ids(self, unordered: bool) -> tuple[Texts, Texts]:
        return pair_key(self.probes.ids[self.mated.probes], self.gallery.ids[self.mated.gallery], unordered)

    @property
    def mated_covariates(self) -> pd.DataFrame:
        """What the scores' own file says about each mated pair."""
        return pd.DataFrame(index=range(self.cells.mated))

    @abstractmethod
    def non_mated_blocks(self) -> Iterator[Floats]:
        """All cells in order, as flat arrays that the caller may overwrite. A cell of any other kind is NaN."""

    @abstractmethod
    def locate(self, positions: Ints) -> tuple[Ints, Ints]:
        """The probe and the gallery sample at positions in that order."""

    @abstractmethod
    def non_mated_at(self, positions: Ints) -> Floats:
        """The scores of those positions that are non-mated."""

    @cached_property
    def failures(self) -> tuple[int, int]:
        """How many comparisons failed: of the mated pairs, and of the non-mated."""
        non_mated = sum(int(np.count_nonzero(block == -np.inf)) for block in self.non_mated_blocks())
        return int(np.count_nonzero(self.mated.scores == -np.inf)), non_mated

    @property
    @abstractmethod
    def candidates_per_probe(self) -> int:
        """How many gallery subjects a typical probe was compared with."""

    @abstractmethod
    def search(self, probes: Rows) -> Candidates: ...

    @abstractmethod
    def cells_of(self, probes: Rows) -> Floats:
        """These probes against every gallery sample, mirrors included. NaN is a self-comparison, or none at all."""

    @abstractmethod
    def take(self, rows: Ints, columns: Ints, lines: Bools | None = None) -> "Scores | None":
        """Only these probes and gallery samples, given in rising order, and of a list only these lines.

        None if no pair is left.
        """

    @property
    def search_width(self) -> int:
        """The most scores that one probe's search reads."""
        return len(self.gallery)

    def searches(self) -> Iterator[Candidates]:
        return map(self.search, blocks(len(self.probes), self.search_width))

    @property
    def is_search(self) -> bool:
        """Whether each probe was searched against the gallery. A list of trials gives it only a few subjects."""
        return self.candidates_per_probe >= min(10, len(self.gallery_subjects) / 2)

    @cached_property
    def gallery_subjects(self) -> Ints:
        return np.unique(self.gallery.subjects)

    @cached_property
    def has_mate(self) -> np.ndarray:
        """For each probe, whether the gallery holds another sample of its subject."""
        has_mate = np.zeros(len(self.probes), bool)
        has_mate[self.mated.probes] = True
        if self.symmetric:
            has_mate |= pd.Index(self.probes.ids, dtype=object).isin(self.gallery.ids[self.mated.gallery])
        return has_mate

    def non_mated_sample(self, size: int) -> Floats:
        total = self.values.size
        return self.non_mated_at(
            np.sort(np.random.default_rng(0).integers(total, size=size)) if total > size else np.arange(total)
        )

    def non_mated_above(self, cut: float, equal_share: float = 0) -> Pairs:
        """The pairs above a cut. Those that equal it come too, up to a share of each block's cells."""
        positions, scores, start = [], [], 0
        for block in self.non_mated_blocks():
            above = np.flatnonzero(block >= np.float64(cut) if equal_share else block > np.float64(cut))
            if equal_share:
                equal = np.flatnonzero(block[above] == np.float64(cut))
                step = math.ceil(len(equal) / math.ceil(equal_share * len(block))) or 1
                above = np.delete(above, equal[np.arange(len(equal)) % step > 0])
            positions.append(above + start)
            scores.append(block[above])
            start += len(block)
        places = np.concatenate(positions)
        return Pairs(*self.locate(places), np.concatenate(scores), places)

    def similarities(self, values: Floats) -> Floats:
        """Any part of `values` as a fresh array of similarities."""
        dtype = self._precision
        if self.distance:
            values = np.negative(values, dtype=dtype)
        return np.asarray(np.fmax(values, -np.inf, dtype=dtype, order="C"))

    def cuts_for(self, thresholds: Sequence[float]) -> Floats:
        """The similarities that a score must exceed, for thresholds in its own units.

        A threshold is rounded as the scores are, so that 0.4 equals a score of 0.4 that is stored in 32 bits.
        """
        with np.errstate(over="ignore"):
            cuts = (np.array(thresholds, float) * (-1 if self.distance else 1)).astype(self._precision)
        return np.asarray(np.nextafter(cuts, -np.inf) if self.accept_equal else cuts, float)

    def thresholds_at(self, cuts: Floats, among: Iterable[Floats] = ()) -> Floats:
        """The thresholds in the scores' own units that accept what these cuts do.

        Where an equal score is accepted, each is the worst of the similarities `among` that passes. Without those it
        is the next number past its cut, such as 62.00000000000001.
        """
        if not self.accept_equal:
            return self.in_own_units(cuts)
        worst = np.full(len(cuts), np.inf)
        for block in among:
            worst = np.minimum(worst, [block.min(initial=np.inf, where=block > cut) for cut in cuts.astype(float)])
        passing = np.where(worst < np.inf, worst, np.nextafter(cuts.astype(self._precision), np.inf))
        return self.in_own_units(np.where(np.isfinite(cuts), passing, cuts))

    @property
    def _precision(self) -> np.dtype[Any]:
        return np.result_type(self.values.dtype, np.float32)

    def in_own_units(self, similarities: Floats) -> Floats:
        """The scores as users see them: in their own direction, and NaN for a failure."""
        return np.where(np.isneginf(similarities), np.nan, 0 - similarities if self.distance else similarities)


def blocks(rows: int, width: int) -> Iterator[slice]:
    step = max(BLOCK_CELLS // max(width, 1), 1)
    starts = tracked(range(0, rows, step), "Going through the scores")
    return (slice(start, min(start + step, rows)) for start in starts)


def no_mated_pairs(scores: Scores) -> str:
    return (
        f"{scores.label} has no mated pairs: no probe (such as '{scores.probes.ids[0]}') shares its subject with "
        f"another sample in the gallery (such as '{scores.gallery.ids[0]}'). Give the subjects, in a covariate table "
        "with a subject column (--subject-column) or as a pattern in the ids (--subject-pattern), or name a list's "
        "column of labels (--label-column)."
    )


def probe_subjects(partitions: list[Scores]) -> Ints:
    return np.concatenate([scores.probes.subjects for scores in partitions])


def mated_subjects(partitions: Sequence[Scores]) -> Ints:
    return np.concatenate([scores.probes.subjects[scores.mated.probes] for scores in partitions])


def mated_scores(partitions: Sequence[Scores]) -> Floats:
    return np.concatenate([scores.mated.scores for scores in partitions])


def all_similarities(partitions: Sequence[Scores]) -> Iterator[Floats]:
    """The scores of all pairs, in blocks that may have NaN between them."""
    for scores in partitions:
        yield scores.mated.scores
        yield from scores.non_mated_blocks()


def pair_key(first: np.ndarray, second: np.ndarray, unordered: bool) -> tuple[np.ndarray, np.ndarray]:
    """The two samples that identify each pair. Where a pair has no order, the lesser comes first."""
    return (np.minimum(first, second), np.maximum(first, second)) if unordered else (first, second)
