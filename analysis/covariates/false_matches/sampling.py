"""Where the pairs are too many and too unlike to count: all false matches, and a weighted random share of the rest."""

from collections.abc import Collection

import numpy as np
import pandas as pd
from scipy import sparse

from ...arrays import Floats, Ints
from ...errors import InputError
from ...study.pair_list import PairList
from ...study.scores import Scores
from .cells import Cells, SubjectPairs
from .pairs import NonMatedPairs, PairRows, Samples

# Up to this many cells, a model is of all pairs exactly.
MOST_CELLS = 600_000
# With this many others for each false match, sampling adds about 3% to a variance.
DRAWN_PER_MATCH, LEAST_DRAWN, MOST_DRAWN = 30, 100_000, 400_000
MAX_FALSE_MATCHES = 2_000_000
MOST_FAVOUR = 30


def sampled_cells(pairs: NonMatedPairs, covariates: Collection[str], seed: int) -> Cells:
    """A cell for each pair that is kept, which stands for as many as the inverse of its chance."""
    samples, matches = pairs.samples, pairs.matches
    if len(matches) > MAX_FALSE_MATCHES:
        raise InputError(
            f"This threshold gives {len(matches):,} false matches, and the limit for a model with numbers or very "
            f"many levels is {MAX_FALSE_MATCHES:,}. Choose a stricter one."
        )
    favours, luck = _favours(samples, covariates), samples.luck(seed)
    is_sample = pairs.non_mated > MOST_CELLS
    wanted = np.clip(DRAWN_PER_MATCH * len(matches), LEAST_DRAWN, MOST_DRAWN)
    reach = np.sqrt(wanted / pairs.non_mated) * favours if is_sample else np.ones(len(luck))
    drawn = PairRows.joined([_drawn(*part, pairs.cut, luck, reach) for part in samples.each_partition()])
    # Whole weights keep every count whole. Rounding one up takes a little of its pair's chance.
    weights = np.ceil(1 / (reach[drawn.probes] * reach[drawn.gallery]))
    kept = (luck[drawn.probes] + luck[drawn.gallery]) * weights < 2**32
    rows, trials = PairRows.joined([matches, drawn[kept]]), np.concatenate([np.ones(len(matches)), weights[kept]])
    owners, cells = samples.subjects[np.concatenate([rows.probes, rows.gallery])], np.tile(np.arange(len(rows)), 2)
    by_subject = sparse.coo_array((np.tile(trials, 2), (owners, cells)), shape=(len(samples.study.subjects), len(rows)))
    return Cells(rows, trials, SubjectPairs.of(by_subject), np.arange(len(matches)), is_sample)


def _favours(samples: Samples, covariates: Collection[str]) -> Floats:
    """How much more often than usual each sample is drawn, so that two rare levels still meet. The mean is about 1."""
    evened = []
    for values in map(samples.values, covariates):
        if isinstance(values, pd.Categorical):
            counts = np.bincount(values.codes + 1)
            evened.append(len(values) / (np.count_nonzero(counts) * counts[values.codes + 1]))
    if not evened:
        return np.ones(len(samples.subjects))
    return np.asarray(np.minimum((1 + np.mean(evened, axis=0)) / 2, MOST_FAVOUR))


def _drawn(scores: Scores, probes: Ints, gallery: Ints, cut: float, luck: Ints, reach: Floats) -> PairRows:
    """The rejected pairs whose number falls within their chance, which is the product of their samples' reaches."""
    positions, start, scaled = [], 0, (reach * 2**16.0001).astype(np.float32)  # a little more, for rounding
    for block in scores.non_mated_blocks():
        stop = start + len(block)
        if isinstance(scores, PairList):
            first, second = probes[scores.rows[start:stop]], gallery[scores.columns[start:stop]]
        else:
            first, second = probes[start // len(gallery) : stop // len(gallery), None], gallery
        lucky = np.flatnonzero((luck[first] + luck[second]).astype(np.float32) < scaled[first] * scaled[second])
        positions.append(start + lucky[block[lucky] <= np.float64(cut)])
        start = stop
    lines = np.concatenate(positions)
    rows, columns = scores.locate(lines)
    return PairRows(probes[rows], gallery[columns], lines)
