"""Where an algorithm's thresholds lie in each resample of the subjects."""

import numpy as np

from ..arrays import Floats, Ints
from ..lazy import cached_property
from ..study.pair_counts import PairCounts
from ..study.pair_selection import PairSelection
from .decisions import allowed_errors
from .ranked import Ranked, non_mated_above
from .thresholds import Thresholds


class ThresholdResampler:
    """Meets each target rate anew. A threshold that was given, or set on another partition, stays where it is."""

    def __init__(self, thresholds: Thresholds) -> None:
        self._thresholds = thresholds
        self._top: Ranked | None = None  # the best non-mated pairs, as many as any resample has needed

    def values(self, draws: Floats) -> Floats:
        """Give the thresholds, as operating points × resamples. NaN where a resample has no pairs to set one on."""
        values = np.repeat(self._thresholds.values[:, None].astype(float), draws.shape[1], axis=1)
        holds_fmr, holds_fnmr = (np.array(self._thresholds.held) == kind for kind in ("fmr", "fnmr"))
        resamples = np.ascontiguousarray(draws.T, np.int64)
        if holds_fmr.any():
            for place, total in enumerate(self._pair_counts.in_resamples(draws).tolist()):
                values[holds_fmr, place] = self._for_fmr(resamples[place], total)
        if holds_fnmr.any():
            for place, own in enumerate(resamples):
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

    def _for_fmr(self, draws: Ints, total: int) -> Floats | float:
        if not total:
            return np.nan
        targets, pairs = self._thresholds.targets.fmr, self._thresholds.counts.total.non_mated
        allowed = [allowed_errors(target, total) for target in targets]
        top = self._top or self._deepen(2 * allowed_errors(max(targets), pairs) + 100)
        while True:
            running = np.cumsum((draws.take(top.subjects) * draws.take(top.other_subjects))[::-1])
            if running[-1] > max(allowed):
                return top.scores[::-1][np.searchsorted(running, allowed, side="right")]
            top = self._deepen(2 * len(top.scores))

    def _deepen(self, depth: int) -> Ranked:
        partitions, counts = self._thresholds.partitions, self._thresholds.counts.total
        cut = counts.thresholds[max(int(np.argmax(counts.false_matches < depth)) - 1, 0)]
        self._top = Ranked.of_pairs(partitions, non_mated_above(partitions, counts, cut, or_equal=True))
        return self._top

    @cached_property
    def _pair_counts(self) -> PairCounts:
        return PairCounts.of(list(map(PairSelection.whole, self._thresholds.partitions)), self._thresholds.subjects)
