"""What the intervals of an algorithm's error rates need, over all its partitions and within each."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..intervals import RateEstimate, variance_of
from ..lazy import cached_property
from ..resampling import resample
from ..shared_settings import Resampling
from ..study.pair_counts import PairCounts
from ..study.pair_selection import PairSelection
from ..study.scores import Scores
from . import curve_resamples as curves
from .error_counts import ErrorCounts
from .false_matches import FalseMatches, looser_cut
from .ranked import Ranked, non_mated_above
from .threshold_resamples import ThresholdResampler
from .thresholds import Thresholds


@dataclass(frozen=True, eq=False)
class Uncertainty:
    """The error rates of some partitions in resamples of the subjects, each of which meets the targets anew.

    A rate at a fixed threshold needs no resample. One at a target of the other rate also varies with the threshold.
    """

    thresholds: Thresholds
    partitions: list[Scores]
    counts: ErrorCounts
    mated: Ranked
    cuts: Floats  # the thresholds, as operating points × resamples
    fnmr_replicates: Floats
    eer_replicates: Floats
    band_replicates: Floats  # the FNMR at each FMR of the band

    @cached_property
    def false_matches(self) -> FalseMatches:
        best = non_mated_above(self.partitions, self.counts, looser_cut(self.counts, self.thresholds.values.min()))
        pairs = PairCounts.of(list(map(PairSelection.whole, self.partitions)), self.thresholds.subjects)
        return FalseMatches(pairs, Ranked.of_pairs(self.partitions, best))

    def fnmr(self, point: int) -> RateEstimate:
        estimate = self.mated.rejected(self.thresholds.values[point])
        return estimate.at_target(self.fnmr_replicates[point]) if self.thresholds.held[point] == "fmr" else estimate

    def fmr(self, point: int) -> RateEstimate:
        moves = self.thresholds.held[point] == "fnmr"
        moved = variance_of(self.counts.false_matches_at(self.cuts[point])) if moves else 0
        return self.false_matches.estimate(self.thresholds.values[point], moved)

    def eer(self) -> RateEstimate:
        """It rests on both kinds of pair, and so may vary less than an FNMR of independent pairs does."""
        if np.isnan(self.counts.eer):
            return RateEstimate(0, 0, 0, 1)
        mated = self.counts.mated
        unit = max(self.mated.rejected(-np.inf).unit, mated / self.counts.non_mated)
        return RateEstimate(self.counts.eer * mated, mated, 0, unit).resampled(self.eer_replicates)

    def band(self, confidence: float) -> pd.DataFrame:
        """Give the interval of the FNMR at each of some FMRs."""
        grid, mated, rows = curves.band_grid(self.counts), self.mated.rejected(-np.inf), []
        fnmrs = np.interp(grid, self.counts.fmr[::-1], self.counts.fnmr[::-1])
        for fmr, fnmr, replicates in zip(grid, fnmrs, self.band_replicates, strict=True):
            independent = replace(mated, errors=fnmr * mated.trials, variance=fnmr * (1 - fnmr) * mated.trials)
            rows.append((fmr, *independent.at_target(replicates).interval(confidence)))
        return pd.DataFrame(rows, columns=["fmr", "lower", "upper"])


def uncertainties(thresholds: Thresholds, resampling: Resampling, within: bool = True) -> list[Uncertainty]:
    """Resample the subjects: first for all partitions and then, if there are several, `within` each."""
    counts, partitions = thresholds.counts, thresholds.partitions
    moving, resamplers = ThresholdResampler(thresholds), curves.resamplers(thresholds)
    scopes = [(slice(None), counts.total, thresholds.mated)]
    if within and len(partitions) > 1:
        scopes += [(slice(place, place + 1), part, resamplers[place].mated) for place, part in enumerate(counts.parts)]

    def statistics(draws: Floats) -> list[Floats]:
        cuts, errors, replicates = moving.values(draws), [resampler.counts(draws) for resampler in resamplers], []
        for chosen, own, mated in scopes:
            fmr, fnmr = curves.pooled_rates(errors[chosen])
            replicates += [
                cuts,
                mated.rejected_in_resamples(cuts, draws),
                curves.equal_error_rates(fmr, fnmr),
                curves.along(curves.band_grid(own), fmr[::-1], fnmr[::-1]),
            ]
        return replicates

    replicates = resample(resampling, thresholds.subjects, statistics)
    return [
        Uncertainty(thresholds, partitions[chosen], own, mated, *replicates[4 * place : 4 * place + 4])
        for place, (chosen, own, mated) in enumerate(scopes)
    ]
