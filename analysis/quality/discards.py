"""Whether a quality measure predicts failure: the FNMR that is left as the pairs of lowest quality are discarded."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Bools, Floats, Ints
from ..errors import InputError, Lacking, blaming, spelled, unknown
from ..intervals import RateEstimate, jointly
from ..resampling import resample
from ..result import Result, with_ends
from ..study.columns import SIDE_PREFIXES, Covariate, columns_of
from ..study.scores import Scores, mated_scores, mated_subjects
from ..study.study import Study
from ..verification.decisions import accepted
from ..verification.thresholds import Thresholds, judged
from ..wording import counted
from .settings import QualitySettings

POINTS = 400
# The usual range for the area under this curve, since no system discards much more.
JUDGED_UP_TO = 0.2
GRID = np.linspace(0, JUDGED_UP_TO, 81)
# A measure whose gain is shown to lie within this of zero is of no practical use.
PRACTICAL_GAIN = 0.1


@dataclass(frozen=True, eq=False)
class Discards(Result):
    """The FNMR that is left as the mated pairs of lowest quality are discarded.

    Every measure is judged on all the mated pairs. Those for which it has no value are discarded at random.

    Attributes
    ----------
    table, rows : pandas.DataFrame
        A row for each measure, best first: the `fnmr`, the `fnmr_after` a fifth is discarded, and the `gain`, each
        with its interval. Those of the gains hold jointly. `predicts_failure` is "yes", "the other way", "hardly",
        "not shown" or, where no pair or every pair is rejected, "too few to tell".
    curves : pandas.DataFrame
        The pairs and the errors that each cut-off keeps. Where values are missing, these are expected counts.
    threshold : float
        In the algorithm's own units.

    Examples
    --------
    >>> discards = scorelens.quality(scorelens.load_example(), "focus", fmr=0.01, bootstrap=0)
    >>> discards.curves.loc[0, ["mated", "false_non_matches"]].astype(int).tolist()
    [240, 44]
    """

    KEYS = ("algorithm", "threshold", "rows", "curves")

    algorithm: str
    threshold: float
    rows: pd.DataFrame
    curves: pd.DataFrame
    settings: QualitySettings


def ideal_fnmr(fnmr: Floats | float, discarded: Floats) -> Floats:
    """If only errors were discarded."""
    return np.asarray(np.maximum(fnmr - discarded, 0) / (1 - discarded))


def quality_columns(study: Study) -> dict[str, Covariate]:
    has_sides = not any(scores.symmetric for scores in study.scores)
    return {
        name: column
        for name, column in columns_of(study).items()
        if column.values.dtype.kind in "iuf"
        and column.values.nunique() > 1
        and (has_sides or column.describes not in SIDE_PREFIXES)
    }


def error_against_discard(study: Study, settings: QualitySettings) -> Discards:
    """The curve of each chosen number, or of all. The threshold stays where it is on all pairs."""
    if settings.bootstrap:
        study.require_subjects("An interval (0 bootstrap replicates leave it out)")
    columns = quality_columns(study)
    names = [spelled(name, columns) for name in settings.by]
    with blaming("by"):
        if not columns:
            raise Lacking(
                "The study has no covariate of numbers that could be a quality measure. Add a table with one."
            )
        for name in names:
            if name not in columns:
                raise unknown("numeric covariate", name, columns)
    algorithm, partitions, notes = study.first(settings.algorithm, settings.partition)
    thresholds = Thresholds.of(study, partitions, settings)
    measured = thresholds.partitions
    is_error = ~accepted(mated_scores(measured), thresholds.values[0])
    subjects = mated_subjects(measured)
    sign, measures = -1 if settings.lower_is_better else 1, {}
    for name in names or [name for name, column in columns.items() if column.describes not in SIDE_PREFIXES]:
        both = zip(judged(partitions, settings), measured, strict=True)
        quality = np.concatenate([_of_pairs(columns[name], given, own, sign) for given, own in both])
        if (missing := int(np.isnan(quality).sum())) == len(quality):
            notes.append(f"No mated pair has a value of {name} for both its samples, so it is left out.")
            continue
        if missing:
            notes.append(f"{name} is missing in {counted(missing, 'mated pair')}, which its curve discards at random.")
        measures[name] = _Steps.of(quality, is_error, subjects, len(study.subjects))
    if not measures:
        raise InputError(
            f"No mated pair has a value of {' or '.join(names) or 'any numeric covariate'} for both its samples."
        )
    replicates = resample(
        settings, len(study.subjects), lambda draws: [steps.gains(draws) for steps in measures.values()]
    )
    joint, rows, curves = jointly(settings.confidence, len(measures)), [], []
    for place, (name, steps) in enumerate(measures.items()):
        rows.append({"covariate": name, **_row(steps, replicates[place] if replicates else None, settings, joint)})
        curves.append(steps.curve(sign).assign(covariate=name))
    table = pd.DataFrame(rows).sort_values("gain", ascending=False, kind="stable", ignore_index=True)
    points = pd.concat(curves, ignore_index=True)
    return Discards(
        algorithm,
        float(thresholds.in_own_units[0]),
        table,
        points[["covariate", *points.columns[:-1]]],
        settings,
        notes=(*notes, *thresholds.notes),
    )


def _of_pairs(column: Covariate, given: Scores, measured: Scores, sign: int) -> Floats:
    """A pair is as good as the worse of its samples."""
    spread = column.spread(given, sign * column.values.to_numpy(float))
    places = (measured.mated.probes, measured.mated.gallery, measured.mated.lines)
    return np.asarray(
        np.min([values[place] for values, place in zip(spread, places, strict=True) if values is not None], axis=0)
    )


@dataclass(frozen=True, eq=False)
class _Steps:
    """The mated pairs in steps of rising quality, and last those without a value.

    Pairs of equal quality are in one step, so that each point of the curve is one that a real cut-off gives.
    """

    cuts: Floats  # the lowest quality in each step
    pairs: Any  # sparse, steps × subjects
    errors: Any

    @classmethod
    def of(cls, quality: Floats, is_error: Bools, subjects: Ints, size: int) -> "_Steps":
        from scipy.sparse import csr_array

        known = np.sort(quality[~np.isnan(quality)])
        cuts = np.unique(known[np.arange(POINTS) * len(known) // POINTS])
        steps = np.where(np.isnan(quality), len(cuts), np.searchsorted(cuts, quality, side="right") - 1)
        pairs, errors = (
            csr_array((weights, (steps, subjects)), shape=(len(cuts) + 1, size))
            for weights in (np.ones(len(steps)), is_error.astype(float))
        )
        return cls(cuts, pairs, errors)

    def curve(self, sign: int) -> pd.DataFrame:
        pairs, errors = self.pairs.sum(axis=1), self.errors.sum(axis=1)
        kept, left = (np.cumsum(counts[-2::-1])[::-1].astype(np.int64) for counts in (pairs, errors))
        share = kept / kept[0]
        if pairs[-1]:
            kept, left = kept + share * pairs[-1], left + share * errors[-1]
        columns = {"discarded": 1 - share, "mated": kept, "false_non_matches": left, "fnmr": left / kept}
        return pd.DataFrame({"kept_from": sign * self.cuts, **columns})

    def shares_gone(self, discarded: Floats) -> Floats:
        """Give the share of each step that is gone (steps × shares of all pairs). Within a step, pairs go at random."""
        pairs = self.pairs.sum(axis=1)[:-1, None]
        before = np.cumsum(pairs, axis=0) - pairs
        return np.vstack([np.clip((discarded * pairs.sum() - before) / pairs, 0, 1), discarded])

    def gains(self, draws: Floats) -> Floats:
        """Give the gain in each resample."""
        return np.array(list(map(_gain, (self.pairs @ draws).T, (self.errors @ draws).T)))


def _gain(pairs: Floats, errors: Floats) -> float:
    """The share of the area between the random and the ideal curve that this one gains, from the steps' counts."""
    if not 0 < errors.sum() < pairs.sum() or not pairs[:-1].any():
        return np.nan
    fnmr, shares = errors.sum() / pairs.sum(), np.append(0, np.cumsum(pairs[:-1])) / pairs[:-1].sum()
    gone = np.interp(GRID, shares, np.append(0, np.cumsum(errors[:-1]))) + GRID * errors[-1]
    return float(np.trapezoid(fnmr - (fnmr - gone / pairs.sum()) / (1 - GRID)) / _ideal_area(fnmr))


def _ideal_area(fnmr: float) -> float:
    return float(np.trapezoid(fnmr - ideal_fnmr(fnmr, GRID)))


def _row(steps: _Steps, replicates: Floats | None, settings: QualitySettings, joint: float) -> dict[str, Any]:
    gone = steps.shares_gone(GRID)
    before, after = (
        RateEstimate.of_subjects(kept @ steps.errors, kept @ steps.pairs) for kept in (1 - gone[:, 0], 1 - gone[:, -1])
    )
    gain = _gain(steps.pairs.sum(axis=1), steps.errors.sum(axis=1))
    lower, upper, verdict = np.nan, np.nan, None
    if np.isnan(gain):
        verdict = "too few to tell"
    elif replicates is not None:
        # The gain is linear in a rate: how early the errors go, from 0 (not at all) to 1 (at once), on average.
        whole = float(np.trapezoid(1 / (1 - GRID)))
        errors = steps.errors.sum(axis=0)
        early = RateEstimate.of_subjects(np.trapezoid(gone / (1 - GRID)) / whole @ steps.errors, errors)
        slope = before.rate * whole / _ideal_area(before.rate)
        ends = replace(early, variance=0).resampled(replicates / slope).interval(joint)
        lower, upper = (min(gain + slope * (end - early.rate), 1.0) for end in ends)
        verdict = _verdict(lower, upper)
    row = {
        "mated": round(before.trials),
        "without_value": int(steps.pairs.sum(axis=1)[-1]),
        "fnmr": before.rate,
        "fnmr_interval": before.interval(settings.confidence) if settings.bootstrap else None,
        "fnmr_after": after.rate,
        "fnmr_after_interval": after.interval(settings.confidence) if settings.bootstrap else None,
        "gain": gain,
        "gain_interval": (lower, upper),
        "predicts_failure": verdict,
    }
    return with_ends(row)


def _verdict(lower: float, upper: float) -> str:
    if lower > 0:
        return "yes"
    if upper < 0:
        return "the other way"
    return "hardly" if max(-lower, upper) < PRACTICAL_GAIN else "not shown"
