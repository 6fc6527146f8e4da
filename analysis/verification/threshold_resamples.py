"""Where an algorithm's thresholds lie in each resample of the subjects."""

import numpy as np

from ..arrays import Floats, Ints
from ..lazy import cached_property
from ..study.pair_counts import PairCounts
from ..study.pair_selection import PairSelection
from .decisions import allowed_errors
from .ranked import Ranked, non_mated_above
from .thresholds import Thresholds

PAIRS_AT_ONCE = 1_024


class ThresholdResampler:
    """Meets each target rate anew. A threshold that was given, or set on another partition, stays where it is."""

    def __init__(self, thresholds: Thresholds) -> None:
        self._thresholds = thresholds
        self._depth = (
            2 * allowed_errors(max(thresholds.targets.fmr, default=0), thresholds.counts.total.non_mated) + 100
        )

    def values(self, draws: Floats) -> Floats:
        """Give the thresholds, as operating points × resamples. NaN where a resample has no pairs to set one on."""
        values = np.repeat(self._thresholds.values[:, None].astype(float), draws.shape[1], axis=1)
        holds_fmr, holds_fnmr = (np.array(self._thresholds.held) == kind for kind in ("fmr", "fnmr"))
        if holds_fmr.any():
            values[holds_fmr] = self._for_fmr(draws)
        if holds_fnmr.any():
            for place, own in enumerate(np.ascontiguousarray(draws.T, np.int64)):
                values[holds_fnmr, place] = self._for_fnmr(own)
        return values

    def _for_fnmr(self, draws: Ints) -> Floats | float:
        mated = self._thresholds.mated
        rejected = np.cumsum(draws.take(mated.subjects))
        if not rejected[-1]:
            return np.nan
        allowed = [allowed_errors(target, int(rejected[-1])) for target in self._thresholds.targets.fnmr]
        first_kept = mated.scores.take(np.searchsorted(rejected, allowed, "right"), mode="clip")
        return np.asarray(np.nextafter(first_kept.astype(float), -np.inf))

    def _for_fmr(self, draws: Floats) -> Floats:
        targets, totals = self._thresholds.targets.fmr, self._pair_counts.in_resamples(draws)
        allowed = np.array([[allowed_errors(target, total) for total in totals.tolist()] for target in targets])
        while True:
            values = _next_after(self._top, draws, np.where(totals > 0, allowed, -1))
            if not np.isnan(values[:, totals > 0]).any():
                return values
            self._depth *= 2
            del self._top

    @cached_property
    def _top(self) -> Ranked:
        """The best non-mated pairs, as many as any resample has needed.

        Of very many that tie for the last place, some will do: a count that passes with them passes with all.
        """
        partitions, counts = self._thresholds.partitions, self._thresholds.counts.total
        enough = max(int(np.argmax(counts.false_matches < self._depth)) - 1, 0)
        few_enough = int(np.argmax(counts.false_matches <= max(4 * self._depth, counts.known_within)))
        cut = counts.thresholds[max(enough, few_enough)]
        return Ranked.of_pairs(partitions, non_mated_above(partitions, counts, cut, self._depth))

    @cached_property
    def _pair_counts(self) -> PairCounts:
        return PairCounts.of(list(map(PairSelection.whole, self._thresholds.partitions)), self._thresholds.subjects)


def _next_after(top: Ranked, draws: Floats, allowed: Ints) -> Floats:
    """For targets × resamples: the best score after so many pairs. NaN if `top` has no more, or for a negative one."""
    values, passed = np.full(allowed.shape, np.nan), np.zeros(draws.shape[1])
    scores, subjects, others = top.scores[::-1], top.subjects[::-1], top.other_subjects[::-1]
    for start in range(0, len(scores), PAIRS_AT_ONCE):
        some = slice(start, start + PAIRS_AT_ONCE)
        first, second = draws.take(subjects[some], axis=0), draws.take(others[some], axis=0)
        following = passed + np.einsum("ij,ij->j", first, second)
        targets, resamples = np.nonzero((passed <= allowed) & (allowed < following))
        if len(targets):
            running = passed[resamples] + np.cumsum(first[:, resamples] * second[:, resamples], axis=0)
            values[targets, resamples] = scores[some][np.count_nonzero(running <= allowed[targets, resamples], axis=0)]
        passed = following
        if (passed > allowed).all():
            break
    return values
