"""How much the tail's size matters, and how well each distribution fits the tails."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..arrays import Bools, Floats, Ints
from ..resampling import FOLDS, subject_folds
from ..result import Result
from ..searches.searchable import searchable, with_truth
from ..study.scores import probe_subjects
from ..study.study import Study
from .curves import Curve
from .distributions import DISTRIBUTIONS, fit_tails, with_bound
from .searches import correctness, each_batch
from .settings import GoodnessOfFitSettings, TailSweepSettings

SIZES = (5, 7, 10, 15, 20, 30, 50, 75, 100, 150, 200, 300, 500)
POSITIONS = np.linspace(0.05, 0.95, 19)


@dataclass(frozen=True, eq=False)
class TailSweep(Result):
    KEYS = ("algorithm", "distribution", "rows", "best_tail", "cross_validated_error")

    algorithm: str
    distribution: str
    rows: pd.DataFrame
    best_tail: int | None
    # The mean of the two error rates when the size and the threshold are chosen on other subjects.
    cross_validated_error: float


@dataclass(frozen=True, eq=False)
class GoodnessOfFit(Result):
    """A P-P plot over all probes: the fitted CDF at each quantile of the tail. A perfect fit lies on the diagonal."""

    rows: pd.DataFrame


def sweep(study: Study, settings: TailSweepSettings) -> TailSweep:
    name, partitions = next(iter(with_truth(study, settings.algorithm, settings.partition).items()))
    most = min(scores.candidates_per_probe for scores in partitions) - settings.rank + 1
    sizes = [size for size in SIZES if size <= max(most, SIZES[0])]
    longest = with_bound(settings, partitions).changed(tail=sizes[-1])
    hazards, outcomes = [], []
    for scores in partitions:
        for tails, seen in each_batch(scores, longest, correctness(settings.rank)):
            fits = (fit_tails(longest, scores, tails.shortened(size)) for size in sizes)
            hazards.append(np.hstack([fit.log_hazard(tails.top[:, None]) for fit in fits]))
            outcomes.append(seen["correct"])
    values, correct = np.fmax(np.concatenate(hazards), -np.inf).T, np.concatenate(outcomes)
    eers = np.array([Curve.of(row, correct).eer for row in values])
    best = None if np.isnan(eers).all() else sizes[int(np.nanargmin(eers))]
    error = (
        _cross_validated(values, correct, subject_folds(probe_subjects(partitions), settings.seed)) if best else np.nan
    )
    return TailSweep(
        name, settings.distribution, pd.DataFrame({"tail": sizes, "eer": eers}), best, error, notes=study.origin_notes
    )


def _cross_validated(values: Floats, correct: Bools, folds: Ints) -> float:
    trusted = np.zeros(len(correct), bool)
    for held_out in (folds == fold for fold in range(FOLDS)):
        curves = [Curve.of(row[~held_out], correct[~held_out]) for row in values]
        best = int(np.argmin(np.nan_to_num([curve.eer for curve in curves], nan=1)))
        threshold = curves[best].thresholds[np.argmax(curves[best].mrfar <= curves[best].mrmdr)]
        trusted[held_out] = values[best, held_out] > threshold
    return float((trusted[~correct].mean() + 1 - trusted[correct].mean()) / 2)


def goodness_of_fit(study: Study, chosen: GoodnessOfFitSettings) -> GoodnessOfFit:
    partitions = next(iter(searchable(study, chosen.algorithm, chosen.partition).values()))
    settings = with_bound(chosen, partitions)
    fitted: dict[str, list[Floats]] = {name: [] for name in DISTRIBUTIONS}
    for scores in partitions:
        for tails, _ in each_batch(scores, settings, lambda _: {}):
            places = (tails.present.sum(axis=1, keepdims=True) * (1 - POSITIONS)).astype(int)
            quantiles = np.take_along_axis(tails.rest, places, axis=1)
            for name, parts in fitted.items():
                parts.append(fit_tails(settings, scores, tails, name).cdf(quantiles)[tails.fitted])
    frames = []
    for name, parts in fitted.items():
        cdfs = np.concatenate(parts)
        lower, median, upper = (
            np.quantile(cdfs, [0.1, 0.5, 0.9], axis=0) if len(cdfs) else np.full((3, len(POSITIONS)), np.nan)
        )
        frames.append(
            pd.DataFrame(
                {"predictor": name, "observed": POSITIONS, "fitted_rate": median, "lower": lower, "upper": upper}
            )
        )
    return GoodnessOfFit(pd.concat(frames, ignore_index=True), notes=study.origin_notes)
