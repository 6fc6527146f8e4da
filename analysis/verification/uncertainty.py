"""The intervals and the band of an algorithm's error rates, over all its partitions and within each."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..resampling import Interval, percentiles, resample
from ..shared_settings import Resampling
from ..study.pair_counts import PairCounts
from ..study.pair_selection import PairSelection
from ..study.scores import Scores
from . import curve_resamples as curves
from .decisions import accepted
from .error_counts import ErrorCounts
from .intervals import FalseMatchRate, rejected_share, share_interval
from .ranked import Ranked
from .threshold_resamples import ThresholdResampler
from .thresholds import Thresholds


@dataclass(frozen=True, eq=False)
class Uncertainty:
    fmr: list[Interval | None]  # for each wish
    fnmr: list[Interval | None]
    eer: Interval | None
    band: pd.DataFrame


def uncertainties(thresholds: Thresholds, resampling: Resampling) -> list[Uncertainty]:
    """The first is over all partitions. Where there are several, each one's follows."""
    counts, partitions = thresholds.counts, thresholds.partitions
    moving, resamplers = ThresholdResampler(thresholds), curves.resamplers(thresholds)
    scopes = [_Scope(thresholds, partitions, counts.total, thresholds.mated, slice(None))]
    for place, (resampler, ladder) in enumerate(
        zip(resamplers, counts.parts, strict=True) if len(partitions) > 1 else ()
    ):
        scopes.append(
            _Scope(thresholds, partitions[place : place + 1], ladder, resampler.mated, slice(place, place + 1))
        )

    def statistics(draws: Floats) -> list[Floats]:
        cuts, found = moving.values(draws), [resampler.counts(draws) for resampler in resamplers]
        return [scope.statistics(cuts, curves.pooled_rates(found[scope.place]), draws) for scope in scopes]

    return [
        scope.summary(found)
        for scope, found in zip(scopes, resample(resampling, thresholds.subjects, statistics), strict=True)
    ]


@dataclass(frozen=True, eq=False)
class _Scope:
    thresholds: Thresholds
    partitions: list[Scores]
    counts: ErrorCounts
    mated: Ranked
    place: slice

    def statistics(self, cuts: Floats, rates: Floats, draws: Floats) -> Floats:
        """Rows: the FNMR for each wish, the FMR for each wish, the EER, and the band."""
        rungs, (fmr, fnmr) = self.thresholds.counts.coarse, rates
        # At a threshold that is moved to meet it, the FNMR would not vary. Its interval is for the one that was found.
        is_met = [[kind == "fnmr" and not self.thresholds.elsewhere] for kind, _ in self.thresholds.targets.requested]
        shares = rejected_share(self.mated, np.where(is_met, self.thresholds.values[:, None], cuts), draws)
        is_finite = np.isfinite(rungs) | (len(rungs) < 3)
        at_cuts = np.array(
            [np.interp(own, rungs[is_finite], curve[is_finite]) for own, curve in zip(cuts.T, fmr.T, strict=True)]
        ).T
        along = curves.along(curves.band_grid(self.counts), fmr[::-1], fnmr[::-1])
        return np.vstack([shares, at_cuts, curves.equal_error_rates(fmr, fnmr), along])

    def summary(self, found: Floats) -> Uncertainty:
        values, ladder = self.thresholds.values, self.counts
        fnmr, fmr, (eer,), along = np.split(found, np.cumsum([len(values), len(values), 1]))
        rungs = np.searchsorted(ladder.thresholds, values)
        top = Ranked.non_mated_from(self.partitions, ladder, int(rungs.min()))
        counts = PairCounts.of(list(map(PairSelection.whole, self.partitions)), self.thresholds.subjects)
        fmr_intervals = []
        for (kind, _), value, replicates in zip(self.thresholds.targets.requested, values, fmr, strict=True):
            passed = accepted(top.scores, value)
            interval = FalseMatchRate.of(counts, top.subjects[passed], top.other_subjects[passed]).interval
            if interval and kind == "fnmr":  # where the threshold's own uncertainty adds to it
                moved = percentiles(replicates)
                interval = float(np.fmin(interval[0], moved[0])), float(np.fmax(interval[1], moved[1]))
            fmr_intervals.append(interval)
        errors = ladder.false_non_matches[rungs]
        return Uncertainty(
            fmr_intervals,
            [
                share_interval(replicates, int(count), self.mated.subjects)
                for replicates, count in zip(fnmr, errors, strict=True)
            ],
            self._eer_interval(eer),
            curves.band(curves.band_grid(ladder), along),
        )

    def _eer_interval(self, replicates: Floats) -> Interval | None:
        if np.isnan(self.counts.eer):
            return None
        errors = round(self.counts.eer * self.counts.mated)
        found = share_interval(replicates, errors, self.mated.subjects)
        return found and (min(found[0], self.counts.eer), max(found[1], self.counts.eer))
