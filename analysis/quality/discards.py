"""Whether a quality measure predicts failure: the FNMR that is left as the pairs of lowest quality are discarded."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints
from ..errors import InputError, Lacking, blaming, spelled, unknown
from ..resampling import percentiles, resample
from ..result import Result
from ..shared_settings import Resampling
from ..study.columns import SIDE_PREFIXES, Covariate, columns_of
from ..study.scores import Scores, mated_scores, mated_subjects
from ..study.study import Study
from ..verification.decisions import accepted
from ..verification.thresholds import Thresholds
from ..wording import counted
from .settings import QualitySettings

POINTS = 400
# With fewer subjects that have errors, the worst fifth often holds none by chance, and no resample then has one either.
FEW_ERRING = 20
# The usual range for the area under this curve, since no system discards much more.
JUDGED_UP_TO = 0.2
GRID = np.linspace(0, JUDGED_UP_TO, 81)


@dataclass(frozen=True, eq=False)
class Discards(Result):
    KEYS = ("algorithm", "threshold", "rows", "curves")

    algorithm: str
    threshold: float
    rows: pd.DataFrame  # one for each covariate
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
    sign, rows, curves = -1 if settings.lower_is_better else 1, [], []
    for name in dict.fromkeys(names) or [
        name for name, column in columns.items() if column.describes not in SIDE_PREFIXES
    ]:
        quality = np.concatenate(
            [_of_pairs(columns[name], *both, sign) for both in zip(partitions, measured, strict=True)]
        )
        known = ~np.isnan(quality)
        if not known.all():
            notes.append(
                f"{name} is missing in {counted(int((~known).sum()), 'mated pair')}, which its curve leaves out."
            )
        if known.any():
            row, curve = _judged(quality[known], is_error[known], subjects[known], settings, len(study.subjects))
            rows.append({"covariate": name, **row})
            curves.append(curve.assign(covariate=name, kept_from=sign * curve["kept_from"]))
    if not rows:
        raise InputError(
            f"No mated pair has a value of {' or '.join(names) or 'any numeric covariate'} for both its samples."
        )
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


def _judged(
    quality: Floats, is_error: np.ndarray, subjects: Ints, resampling: Resampling, size: int
) -> tuple[dict[str, Any], pd.DataFrame]:
    from scipy.sparse import csr_array

    # Pairs of equal quality go together, so each point is one that a real cut-off gives.
    cuts = np.unique(np.sort(quality)[np.arange(POINTS) * len(quality) // POINTS])
    steps = np.searchsorted(cuts, quality, side="right") - 1
    pairs, errors = (
        csr_array((weights, (steps, subjects)), shape=(len(cuts), size))
        for weights in (np.ones(len(steps)), 1.0 * is_error)
    )
    kept, left = (np.cumsum(counts.sum(axis=1)[::-1])[::-1].astype(np.int64) for counts in (pairs, errors))
    curve = pd.DataFrame(
        {
            "kept_from": cuts,
            "discarded": 1 - kept / kept[0],
            "mated": kept,
            "false_non_matches": left,
            "fnmr": left / kept,
        }
    )

    def statistics(draws: Floats) -> list[Floats]:
        return [np.array([_gain(*counts) for counts in zip((pairs @ draws).T, (errors @ draws).T, strict=True)]).T]

    gain, after = statistics(np.ones((size, 1)))[0][:, 0]
    is_enough = min(len(np.unique(subjects[kind])) for kind in (is_error, ~is_error)) >= FEW_ERRING
    has_interval = resampling.bootstrap and is_enough
    lower, upper = percentiles(resample(resampling, size, statistics)[0][0]) if has_interval else (np.nan, np.nan)
    verdict = "yes" if lower > 0 else "the other way" if upper < 0 else "not shown" if upper >= lower else None
    verdict = verdict if is_enough else "too few to tell"
    row = {
        "mated": len(quality),
        "fnmr": left[0] / kept[0],
        "fnmr_after": after,
        "gain": gain,
        "gain_lower": lower,
        "gain_upper": upper,
    }
    return {**row, "predicts_failure": verdict}, curve


def _gain(pairs: Floats, errors: Floats) -> tuple[float, float]:
    """The share of the area between the random and the ideal curve that this one gains, and its last FNMR."""
    if not 0 < errors.sum() < pairs.sum():
        return np.nan, errors.sum() / pairs.sum() if pairs.sum() else np.nan
    fnmr = errors.sum() / pairs.sum()
    # Within a run of equal quality, pairs go at random.
    gone = np.interp(GRID, np.append(0, np.cumsum(pairs)) / pairs.sum(), np.append(0, np.cumsum(errors)) / pairs.sum())
    curve = (fnmr - gone) / (1 - GRID)
    return float(np.trapezoid(fnmr - curve) / np.trapezoid(fnmr - ideal_fnmr(fnmr, GRID))), float(curve[-1])
