"""How much the tail's size matters, and how well each distribution fits the tails."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..arrays import Bools, Floats, Ints
from ..progress import tracked
from ..resampling import FOLDS, subject_folds
from ..result import Result
from ..searches.searchable import searchable, with_truth
from ..study.scores import probe_subjects
from ..study.study import Study
from .curves import LOWER, Curve, EerIntervals
from .distributions import DISTRIBUTIONS, fit_tails, with_bound
from .searches import correctness, each_batch
from .settings import GoodnessOfFitSettings, TailSweepSettings

SIZES = (5, 7, 10, 15, 20, 30, 50, 75, 100, 150, 200, 300, 500)
POSITIONS = np.linspace(0.05, 0.95, 19)


@dataclass(frozen=True, eq=False)
class TailSweep(Result):
    """The equal error rate (EER) of failure prediction at each size of the tail.

    Attributes
    ----------
    table : pandas.DataFrame
        Each size's EER with its interval, and the lowest EER's difference from it.
    best_tail : int or None
        The size with the lowest EER, if some other size is shown to be worse. None where the sweep may be flat.
    cross_validated_error : float
        The mean of the two error rates when the size and the threshold are chosen on other subjects.

    Examples
    --------
    >>> sweep = scorelens.tail_sweep(scorelens.load_example("orl"), algorithm="LRPCA")
    >>> sweep.table[["tail", "eer"]].round(3).head(2)
       tail    eer
    0     5  0.235
    1     7  0.176
    >>> print(sweep.best_tail)
    None
    """

    KEYS = ("algorithm", "distribution", "rows", "best_tail", "cross_validated_error")

    algorithm: str
    distribution: str
    rows: pd.DataFrame
    best_tail: int | None
    cross_validated_error: float
    settings: TailSweepSettings


@dataclass(frozen=True, eq=False)
class GoodnessOfFit(Result):
    """A P-P plot of each distribution's fits, over all probes.

    Attributes
    ----------
    table : pandas.DataFrame
        At the score below which the share `observed` of a tail lies: the fitted CDF of the median probe
        (`fitted_rate`), the range of 8 in 10 probes (`lower`, `upper`), and the CDF of a perfect fit (`expected`).
        That differs from `observed` where a tail has few scores.

    Examples
    --------
    >>> table = scorelens.goodness_of_fit(scorelens.load_example(), tail=20).table
    >>> table.loc[[4, 14], ["predictor", "observed", "fitted_rate", "expected"]].round(2)
       predictor  observed  fitted_rate  expected
    4    weibull      0.25         0.24      0.24
    14   weibull      0.75         0.72      0.76
    """

    rows: pd.DataFrame


def sweep(study: Study, settings: TailSweepSettings) -> TailSweep:
    name, partitions, notes = study.first(settings.algorithm, settings.partition)
    with_truth(study, name, settings.partition)
    most = min(scores.candidates_per_probe for scores in partitions) - settings.rank + 1
    sizes = [size for size in SIZES if size <= max(most, SIZES[0])]
    longest = with_bound(settings.tails, partitions).changed(tail=sizes[-1])
    hazards, outcomes = [], []
    for scores in partitions:
        for tails, seen in each_batch(scores, longest, correctness(settings.rank)):
            fits = (fit_tails(longest, scores.distance, tails.shortened(size)) for size in sizes)
            hazards.append(np.hstack([fit.log_hazard(tails.top[:, None]) for fit in fits]))
            outcomes.append(seen["correct"])
    values, correct = np.fmax(np.concatenate(hazards), -np.inf).T, np.concatenate(outcomes)
    subjects = np.unique(probe_subjects(partitions), return_inverse=True)[1]
    curves = {str(size): Curve.of(row, correct) for size, row in zip(sizes, values, strict=True)}
    rows = pd.DataFrame({"tail": sizes, "eer": [curve.eer for curve in curves.values()]}, list(curves))
    best, error = None, np.nan
    if rows["eer"].notna().any():
        error = _cross_validated(values, correct, subject_folds(subjects, settings.seed))
    if settings.bootstrap:
        intervals = EerIntervals.of(curves, [curves], subjects, settings)
        ends = pd.DataFrame.from_dict(intervals.eers, "index", float, ["eer_lower", "eer_upper"])
        differences = intervals.against_lowest(curves).set_index("rival")
        rows = rows.join(ends).join(differences.drop(columns="predictor"))
        if (differences["outcome"] == LOWER).any():
            best = int(differences["predictor"].iloc[0])
    return TailSweep(name, settings.distribution, rows.reset_index(drop=True), best, error, settings, notes=notes)


def _cross_validated(values: Floats, correct: Bools, folds: Ints) -> float:
    trusted = np.zeros(len(correct), bool)
    for fold in tracked(range(FOLDS), "Learning in folds"):
        held_out = folds == fold
        curves = [Curve.of(row[~held_out], correct[~held_out]) for row in values]
        best = int(np.argmin(np.nan_to_num([curve.eer for curve in curves], nan=1)))
        threshold = curves[best].thresholds[np.argmax(curves[best].mrfar <= curves[best].mrmdr)]
        trusted[held_out] = values[best, held_out] > threshold
    return float((trusted[~correct].mean() + 1 - trusted[correct].mean()) / 2)


def goodness_of_fit(study: Study, chosen: GoodnessOfFitSettings) -> GoodnessOfFit:
    algorithm, partitions, notes = study.first(chosen.algorithm, chosen.partition)
    searchable(study, algorithm, chosen.partition)
    settings = with_bound(chosen.tails, partitions)
    fitted: dict[str, list[Floats]] = {name: [] for name in DISTRIBUTIONS}
    perfect = []
    for scores in partitions:
        for tails, _ in each_batch(scores, settings, lambda _: {}):
            sizes = tails.present.sum(axis=1, keepdims=True)
            places = (sizes * (1 - POSITIONS)).astype(int)
            quantiles = np.take_along_axis(tails.rest, places, axis=1)
            # The true CDF at the i-th lowest of n scores has a median of about (i − ⅓)/(n + ⅓).
            perfect.append(((sizes - places - 1 / 3) / (sizes + 1 / 3))[tails.fitted])
            for name, parts in fitted.items():
                parts.append(fit_tails(settings, scores.distance, tails, name).cdf(quantiles)[tails.fitted])
    frames, expected = [], _deciles(perfect)["fitted_rate"]
    for name, parts in fitted.items():
        frames.append(pd.DataFrame({"predictor": name, "observed": POSITIONS, **_deciles(parts), "expected": expected}))
    return GoodnessOfFit(pd.concat(frames, ignore_index=True), notes=notes)


def _deciles(parts: list[Floats]) -> dict[str, Floats]:
    """The median over the probes, and their first and last decile."""
    cdfs = np.concatenate(parts)
    values = np.quantile(cdfs, [0.5, 0.1, 0.9], axis=0) if len(cdfs) else np.full((3, len(POSITIONS)), np.nan)
    return dict(zip(("fitted_rate", "lower", "upper"), values, strict=True))
