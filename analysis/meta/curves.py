"""Meta-recognition error trade-off curves, and their subject bootstrap."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from ..arrays import Bools, Floats, Ints
from ..resampling import ALPHA, draw_subjects
from ..verification.decisions import equal_error_rate

BAND_POINTS = np.linspace(0, 1, 201)[1:]
QUANTILES = (ALPHA / 2, 1 - ALPHA / 2)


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
        return cls._counted(thresholds, places[:-1], correct, np.ones(len(values), int))

    @classmethod
    def _counted(cls, thresholds: Floats, places: Ints, correct: Bools, weights: Ints) -> "Curve":
        wrong, right = (
            np.cumsum(np.bincount(places, weights * chosen, len(thresholds)), dtype=int)
            for chosen in (~correct, correct)
        )
        return cls(thresholds, places, correct, wrong[-1] - wrong, right, int(wrong[-1]), int(right[-1]))

    def weighted(self, weights: Ints) -> "Curve":
        return self._counted(self.thresholds, self.places, self.correct, weights)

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
class PredictorIntervals:
    """95% intervals. All predictors are judged on the same resamples, so that their differences are paired."""

    eers: dict[str, Floats]  # lower and upper
    bands: dict[str, Floats]  # lower and upper MRMDR at each of BAND_POINTS of MRFAR
    differences: pd.DataFrame

    @classmethod
    def of(cls, curves: Mapping[str, Curve], subjects: Ints, replicates: int, seed: int) -> "PredictorIntervals":
        subjects = np.unique(subjects, return_inverse=True)[1]
        names = sorted(
            (name for name, curve in curves.items() if not np.isnan(curve.eer)), key=lambda name: curves[name].eer
        )
        eers, bands = np.empty((replicates, len(names))), np.empty((replicates, len(names), len(BAND_POINTS)))
        for replicate in range(replicates):
            weights = draw_subjects(int(subjects.max()) + 1, seed, replicate)[subjects]
            for index, name in enumerate(names):
                curve = curves[name].weighted(weights)
                eers[replicate, index] = curve.eer
                bands[replicate, index] = np.interp(BAND_POINTS, curve.mrfar[::-1], curve.mrmdr[::-1])
        usable = ~np.isnan(eers).any(axis=1)
        if not usable.any():
            names = []
        rows = [
            (
                names[one],
                names[other],
                curves[names[one]].eer - curves[names[other]].eer,
                *np.quantile(eers[usable, one] - eers[usable, other], QUANTILES),
            )
            for one, other in combinations(range(len(names)), 2)
        ]
        return cls(
            {name: np.quantile(eers[usable, index], QUANTILES) for index, name in enumerate(names)},
            {name: np.quantile(bands[usable, index], QUANTILES, axis=0) for index, name in enumerate(names)},
            pd.DataFrame(rows, columns=["predictor", "rival", "difference", "difference_lower", "difference_upper"]),
        )

    @property
    def best(self) -> list[str]:
        """The predictor with the lowest EER, followed by all that cannot be told apart from it."""
        first = list(self.eers)[:1]
        rivals = self.differences[
            self.differences["predictor"].isin(first) & (self.differences["difference_upper"] >= 0)
        ]
        return first + rivals["rival"].tolist()
