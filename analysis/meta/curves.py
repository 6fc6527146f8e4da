"""Meta-recognition error trade-off curves, and their subject bootstrap."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Self

import numpy as np
import pandas as pd

from ..arrays import Bools, Floats, Ints
from ..intervals import Interval, PairedDifference, RateEstimate, jointly, practical_gap
from ..resampling import resample
from ..verification.decisions import equal_error_rate
from .settings import MetaSettings, TailSweepSettings

BAND_POINTS = np.linspace(0, 1, 201)[1:]
# No resample moves the gap between the two rates by so many of its largest possible SDs, so its EER lies within them.
WINDOW_SDS = 6
DIFFERENCE_COLUMNS = ["predictor", "rival", "difference", "difference_lower", "difference_upper", "outcome"]
# What a comparison of two EERs shows of the lower one.
LOWER, ALIKE, UNDECIDED = "lower", "practically the same", "not told apart"


@dataclass(frozen=True, eq=False)
class Curve:
    """An MRET curve: the errors at rising thresholds, above which success is predicted.

    A probe with no value is always predicted to fail.
    """

    thresholds: Floats
    places: Ints  # per probe: the first threshold that rejects it
    correct: Bools
    false_accepts: Ints  # failures predicted to succeed
    misses: Ints  # successes predicted to fail
    failures: int
    successes: int

    @classmethod
    def of(cls, values: Floats, correct: Bools) -> "Curve":
        thresholds, places = np.unique(np.append(np.fmax(values, -np.inf), -np.inf), return_inverse=True)
        places = places[:-1]
        wrong, right = (
            np.bincount(places[chosen], minlength=len(thresholds)).cumsum() for chosen in (~correct, correct)
        )
        return cls(thresholds, places, correct, wrong[-1] - wrong, right, int(wrong[-1]), int(right[-1]))

    def resampler(self, subjects: Ints, window: float = 1) -> Callable[[Floats], tuple[Floats, Floats]]:
        """Give a function from draws of the subjects to the MRFAR and the MRMDR, with a row for each column of draws.

        It gives them at the curve's corners, but only at those where its two rates differ by at most the `window`.
        """
        from scipy.sparse import csr_array

        # Along a run of thresholds that pass only right matches, or only wrong ones, the curve is straight.
        passes = np.sign(np.diff(self.misses)) + 2 * np.sign(-np.diff(self.false_accepts))
        gaps = self.mrfar - self.mrmdr
        passes[(gaps[1:] > window) | (gaps[:-1] < -window)] = 4  # each end is taken as one run
        turns = (np.diff(passes, prepend=0) != 0) | (passes == 3)
        corners = np.append(0, np.cumsum(turns))
        shape = (corners[-1] + 1, int(subjects.max()) + 1)
        wrong, right = (
            csr_array((np.ones(chosen.sum()), (corners[self.places[chosen]], subjects[chosen])), shape=shape)
            for chosen in (~self.correct, self.correct)
        )

        def share_passed(counts: Floats) -> Floats:
            passed = np.cumsum(counts.T, axis=1)
            return np.asarray(passed / np.where(passed[:, -1:] > 0, passed[:, -1:], np.nan))

        return lambda draws: (1 - share_passed(wrong @ draws), share_passed(right @ draws))

    @property
    def mrfar(self) -> Floats:
        return self.false_accepts / (self.failures or np.nan)

    @property
    def mrmdr(self) -> Floats:
        return self.misses / (self.successes or np.nan)

    @property
    def eer(self) -> float:
        return equal_error_rate(self.mrfar, self.mrmdr)

    def place_of(self, threshold: float) -> int:
        return int(np.searchsorted(self.thresholds, threshold, side="right")) - 1


@dataclass(frozen=True, eq=False)
class EerIntervals:
    """The intervals of some curves' EERs, and of their differences. All are judged on the same resamples."""

    eers: dict[str, Interval]  # the lowest EER first
    differences: pd.DataFrame

    @classmethod
    def of(
        cls,
        curves: Mapping[str, Curve],
        families: Sequence[Collection[str]],
        subjects: Ints,
        settings: MetaSettings | TailSweepSettings,
    ) -> Self:
        """Compare each two curves of a family. The intervals of one family's differences hold all at once."""
        eers = dict(pd.Series({name: curve.eer for name, curve in curves.items()}).dropna().sort_values(kind="stable"))
        # An EER is known no better than the rate of the rarer outcome.
        correct = next(iter(curves.values())).correct
        rarer = _trials(subjects, min(correct, ~correct, key=np.count_nonzero))
        window = WINDOW_SDS * (rarer.unit / (2 * max(rarer.trials, 1))) ** 0.5
        resamplers = [curves[name].resampler(subjects, window) for name in eers]

        def in_resamples(draws: Floats) -> list[Floats]:
            return [np.array(list(map(equal_error_rate, *resampled(draws)))) for resampled in resamplers]

        replicates = dict(zip(eers, resample(settings, int(subjects.max()) + 1, in_resamples), strict=True))
        intervals, rows = {}, []
        for name, eer in eers.items():
            estimate = replace(rarer, errors=eer * rarer.trials)
            intervals[name] = estimate.resampled(replicates[name]).interval(settings.confidence)
        # An EER is the mean of two rates, so one search of the rarer outcome moves it by half of its share.
        trials = 2 * rarer.trials
        for family in families:
            pairs = list(combinations([name for name in eers if name in family], 2))
            for one, other in pairs:
                gap, both = eers[one] - eers[other], eers[one] + eers[other]
                paired = PairedDifference(gap * trials, both * trials, trials, 0, rarer.unit)
                paired = paired.resampled(replicates[one] - replicates[other])
                lower, upper = paired.interval(jointly(settings.confidence, len(pairs)))
                rows.append(
                    (one, other, gap, lower, upper, _outcome(lower, upper, practical_gap(eers[one], eers[other])))
                )
        return cls(intervals, pd.DataFrame(rows, columns=DIFFERENCE_COLUMNS))

    def against_lowest(self, family: Collection[str]) -> pd.DataFrame:
        """The differences of a family's lowest EER from each of its others."""
        rows = self.differences[self.differences[["predictor", "rival"]].isin(list(family)).all(axis=1)]
        return rows[rows["predictor"].isin(rows["predictor"].head(1))]


def band(curve: Curve, subjects: Ints, settings: MetaSettings) -> Floats:
    """The lower and the upper ends of the MRMDR's interval at each of `BAND_POINTS` of the MRFAR."""
    resampled = curve.resampler(subjects)

    def at_points(mrfar: Floats, mrmdr: Floats) -> Floats:
        return np.asarray(np.interp(BAND_POINTS, mrfar[::-1], mrmdr[::-1]))

    def in_resamples(draws: Floats) -> list[Floats]:
        return [np.column_stack(list(map(at_points, *resampled(draws))))]

    (replicates,) = resample(settings, int(subjects.max()) + 1, in_resamples)
    right = _trials(subjects, curve.correct)
    estimates = (
        replace(right, errors=rate * right.trials).resampled(own)
        for rate, own in zip(at_points(curve.mrfar, curve.mrmdr), replicates, strict=True)
    )
    return np.transpose([estimate.interval(settings.confidence) for estimate in estimates])


def share_among(subjects: Ints, counted: Bools, among: Bools, confidence: float) -> tuple[float, float, float]:
    """The share of some searches that are counted, with its interval."""
    trials = np.bincount(subjects[among])
    estimate = RateEstimate.of_subjects(np.bincount(subjects[among & counted], minlength=len(trials)), trials)
    return estimate.rate, *estimate.interval(confidence)


def _trials(subjects: Ints, chosen: Bools) -> RateEstimate:
    """These searches as the trials of a rate, as yet without errors."""
    trials = np.bincount(subjects[chosen])
    return RateEstimate.of_subjects(np.zeros_like(trials), trials)


def _outcome(lower: float, upper: float, practical: float) -> str:
    if upper < 0:
        return LOWER
    return ALIKE if -lower < practical else UNDECIDED
