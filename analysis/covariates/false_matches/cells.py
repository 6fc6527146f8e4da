"""The non-mated pairs as counts in cells, whose pairs are alike in all of a model's columns."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from ...arrays import Floats, Ints, ranges
from ...study.pair_counts import count_by, is_whole, listed_counts
from ...study.scores import Scores
from .pairs import NonMatedPairs, PairRows, Samples


def indicators(codes: Ints, count: int) -> Any:
    """A sparse matrix with a row for each code, and a one in its column. A negative code has none."""
    return count_by(np.arange(len(codes)), codes, len(codes), count)


@dataclass(frozen=True, eq=False)
class SubjectPairs:
    """How many pairs each subject has in each cell, as the product of two sparse matrices.

    In a whole matrix, all samples of one kind have the same partners. Such a pattern is kept once.
    """

    loadings: Any  # subjects × patterns
    patterns: Any  # patterns × cells

    @classmethod
    def of(cls, counts: Any) -> "SubjectPairs":
        """From subjects × cells, with a pattern for each subject or for each cell, whichever are fewer."""
        counts = sparse.csr_array(counts)
        used = np.flatnonzero(np.bincount(counts.indices))
        if len(used) < counts.shape[0]:
            return cls(counts[:, used], indicators(used, counts.shape[1]))
        return cls(sparse.eye_array(counts.shape[0], format="csr"), counts)

    @classmethod
    def sum(cls, parts: Sequence["SubjectPairs"]) -> "SubjectPairs":
        loadings, patterns = [part.loadings for part in parts], [part.patterns for part in parts]
        return cls(sparse.hstack(loadings, format="csr"), sparse.vstack(patterns, format="csr"))

    def pooled(self, rows: Ints, count: int) -> "SubjectPairs":
        """With each cell added to one of `count` rows, or left out if its row is negative."""
        return SubjectPairs(self.loadings, self.patterns @ indicators(rows, count))

    def totals(self, values: Any) -> Any:
        """For each subject, the sum over its pairs of their cells' values, which may have several columns."""
        return self.loadings @ (self.patterns @ values)


@dataclass(frozen=True, eq=False)
class Cells:
    """All of a model's pairs."""

    examples: PairRows  # a pair of each cell, which gives its columns
    trials: Floats
    subjects: SubjectPairs
    of_matches: Ints  # the cell of each false match
    is_sample: bool = False  # whether the pairs that did not match are estimated from a random share


def most_cells(samples: Samples, profiles: Ints) -> int:
    """How many cells there can be at most, if the samples have these profiles."""
    total = 0
    for scores, probes, gallery in samples.each_partition():
        crossed = len(np.unique(profiles[probes])) * len(np.unique(profiles[gallery]))
        total += min(crossed // 2 if scores.symmetric else crossed, scores.cells.non_mated)
    return total


def counted_cells(pairs: NonMatedPairs, profiles: Ints) -> Cells:
    """A cell for each profile of a probe and of a gallery sample. No pair is listed to count them."""
    samples, parts, keys = pairs.samples, [], []
    kinds, subjects = int(profiles.max()) + 1, len(samples.study.subjects)

    def key(first: Ints, second: Ints) -> Ints:
        low, high = (np.minimum(first, second), np.maximum(first, second)) if samples.unordered else (first, second)
        return low.astype(np.int64) * kinds + high

    for scores, probes, gallery in samples.each_partition():
        # Beside ordered pairs, those of a symmetric matrix keep the order in which its false matches are listed.
        count = _by_products if is_whole(scores) and scores.symmetric == samples.unordered else _by_listing
        part, first, second = count(scores, profiles[probes], profiles[gallery], subjects, kinds)
        parts.append(part)
        keys.append(key(first, second))
    distinct = np.unique(np.concatenate(keys))
    by_subject = SubjectPairs.sum(
        [part.pooled(np.searchsorted(distinct, own), len(distinct)) for part, own in zip(parts, keys, strict=True)]
    )
    trials = np.rint(by_subject.loadings.sum(axis=0) @ by_subject.patterns / 2)
    example = np.unique(profiles, return_index=True)[1]
    examples = PairRows(example[distinct // kinds], example[distinct % kinds], np.zeros(len(distinct), np.intp))
    of_matches = np.searchsorted(distinct, key(profiles[pairs.matches.probes], profiles[pairs.matches.gallery]))
    return Cells(examples, trials, by_subject, of_matches)


def _by_products(scores: Scores, probes: Ints, gallery: Ints, subjects: int, _: int) -> tuple[SubjectPairs, Ints, Ints]:
    """Each sample against all those of the other side, less its own subject's. Also each cell's two profiles."""
    (firsts, rows), (seconds, columns) = (np.unique(side, return_inverse=True) for side in (probes, gallery))
    of_probes = count_by(scores.probes.subjects, rows, subjects, len(firsts))
    of_gallery = count_by(scores.gallery.subjects, columns, subjects, len(seconds))
    share = 0.5 if scores.symmetric else 1.0
    as_probe = sparse.kron(sparse.eye_array(len(firsts)), of_gallery.sum(axis=0)[None], format="csr")
    in_gallery = sparse.kron(of_probes.sum(axis=0)[None], sparse.eye_array(len(seconds)), format="csr")
    parts = [
        SubjectPairs(share * of_probes, as_probe),
        SubjectPairs(share * of_gallery, in_gallery),
        SubjectPairs.of(-2 * share * _row_products(of_probes, of_gallery)),
    ]
    return SubjectPairs.sum(parts), np.repeat(firsts, len(seconds)), np.tile(seconds, len(firsts))


def _row_products(left: Any, right: Any) -> Any:
    """The Kronecker product of each row of one sparse matrix with the same row of another."""
    entries = left.tocoo()
    lengths = np.diff(right.indptr)[entries.row]
    others = ranges(right.indptr[entries.row], lengths)
    columns = np.repeat(entries.col, lengths) * right.shape[1] + right.indices[others]
    values = np.repeat(entries.data, lengths) * right.data[others]
    shape = (left.shape[0], left.shape[1] * right.shape[1])
    return sparse.csr_array((values, (np.repeat(entries.row, lengths), columns)), shape=shape)


def _by_listing(
    scores: Scores, probes: Ints, gallery: Ints, subjects: int, kinds: int
) -> tuple[SubjectPairs, Ints, Ints]:
    """The same for a list or a masked matrix, from each sample's pairs with each profile of the other side."""
    size = max(len(probes), len(gallery), kinds)
    of_probes = listed_counts(scores, np.arange(len(probes)), gallery, size, None).tocoo()
    of_gallery = listed_counts(scores, probes, np.arange(len(gallery)), size, None).tocoo()
    first = np.concatenate([probes[of_probes.row], of_gallery.row]).astype(np.int64)
    keys, cells = np.unique(
        first * kinds + np.concatenate([of_probes.col, gallery[of_gallery.col]]), return_inverse=True
    )
    owners = np.concatenate([scores.probes.subjects[of_probes.row], scores.gallery.subjects[of_gallery.col]])
    counts = np.concatenate([of_probes.data, of_gallery.data])
    return SubjectPairs.of(sparse.coo_array((counts, (owners, cells)), shape=(subjects, len(keys)))), *np.divmod(
        keys, kinds
    )
