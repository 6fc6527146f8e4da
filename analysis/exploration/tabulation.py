"""How a covariate is distributed, alone or across a second one."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from ..errors import InputError, unknown
from ..result import Result
from ..study.scores import Axis, mated_subjects
from ..study.study import Study

MISSING, OTHERS = "(missing)", "(others)"
BINS, CROSS_BINS = 20, 4
MOST_LEVELS, MOST_CROSS_LEVELS = 30, 7


@dataclass(frozen=True, eq=False)
class Tabulation(Result):
    """The counts of a covariate's values.

    Attributes
    ----------
    counts : pandas.DataFrame
        A row for each value or range, and a column for each value of `by`.
    unit : str
        What is counted: "subject", "sample" or "mated pair".

    Examples
    --------
    >>> genders = scorelens.tabulate(scorelens.load_example(), "gender")
    >>> genders.unit, genders.counts["subjects"].to_dict()
    ('subject', {'female': 16, 'male': 24})
    """

    covariate: str
    by: str | None
    unit: str
    is_binned: bool
    counts: pd.DataFrame

    @property
    def table(self) -> pd.DataFrame:
        return self.counts.rename_axis(index=self.covariate, columns=None).reset_index(allow_duplicates=True)


def covariate_frames(study: Study) -> dict[str, pd.DataFrame]:
    """What can be counted. Samples and pairs also have their subjects' covariates."""
    per_subject, per_sample = study.covariates.per_subject, study.covariates.per_sample
    samples = Axis.union([axis for scores in study.scores for axis in (scores.probes, scores.gallery)])
    partitions = study.select(study.algorithms[0])[study.algorithms[0]]
    levels = {
        "sample": (samples.subjects, per_sample.reindex(samples.ids)),
        "mated pair": (mated_subjects(partitions), pd.concat([scores.mated_covariates for scores in partitions])),
    }
    frames = {"subject": per_subject}
    for unit, (subjects, own) in levels.items():
        shared = per_subject.drop(columns=own.columns, errors="ignore").iloc[subjects]
        frames[unit] = pd.concat([shared.reset_index(drop=True), own.reset_index(drop=True)], axis=1)
    return frames


def tabulate(study: Study, covariate: str, by: str | None = None) -> Tabulation:
    frames = covariate_frames(study)
    known = [name for frame in frames.values() for name in frame]
    for name in (covariate, by or covariate):
        if name not in known:
            raise unknown("covariate", name, known)
    unit = next((unit for unit, frame in frames.items() if covariate in frame and (by or covariate) in frame), None)
    if unit is None:
        raise InputError(f"'{covariate}' and '{by}' cannot be crossed: one describes samples and the other pairs.")
    frame = frames[unit]
    rows, is_binned = _levels(frame[covariate], BINS, MOST_LEVELS)
    columns = _levels(frame[by], CROSS_BINS, MOST_CROSS_LEVELS)[0] if by else pd.Categorical([f"{unit}s"] * len(frame))
    shape = (len(rows.categories), len(columns.categories))
    counts = np.bincount(rows.codes.astype(int) * shape[1] + columns.codes, minlength=shape[0] * shape[1]).reshape(
        shape
    )
    return Tabulation(
        covariate,
        by,
        unit,
        is_binned,
        pd.DataFrame(counts, rows.categories, columns.categories),
        notes=study.origin_notes,
    )


def _levels(column: "pd.Series", bins: int, most: int) -> tuple[pd.Categorical, bool]:
    is_binned = column.dtype.kind in "iufM" and column.nunique() > min(bins, most)
    levels = _binned(column, bins) if is_binned else pd.Categorical(column).remove_unused_categories()
    if not is_binned:
        levels = levels.rename_categories(
            lambda level: f"{level:.15g}" if isinstance(level, float) else str(level).removesuffix(" 00:00:00")
        )
    if not is_binned and len(levels.categories) > most:
        rare = levels.value_counts().sort_values(ascending=False, kind="stable").index[most - 1 :]
        is_rare = levels.isin(rare)
        levels = levels.remove_categories(rare).add_categories([OTHERS])
        levels[is_rare] = OTHERS
    if levels.isna().any():
        levels = levels.set_categories([*levels.categories.drop(MISSING, errors="ignore"), MISSING]).fillna(MISSING)
    return levels, is_binned


def _binned(column: "pd.Series", bins: int) -> Any:
    """At round numbers, or whole days."""
    is_date = column.dtype.kind == "M"
    values = ((column - pd.Timestamp(0)) / pd.Timedelta(days=1) if is_date else column).to_numpy(float)
    low, high = np.nanmin(values), np.nanmax(values)
    rough = max((high - low) / bins, 1 if is_date or not np.nansum(values % 1) else 0)
    power = 10 ** np.floor(np.log10(rough))
    width = next(step * power for step in (1, 2, 5, 10) if step * power >= rough)
    places = np.floor(np.round(values / width, 9))
    edges = np.arange(np.nanmin(places), np.nanmax(places) + 2) * width
    ends = [f"{pd.Timestamp(edge, unit='D'):%Y-%m-%d}" if is_date else f"{edge + 0:.12g}" for edge in edges]
    names = [f"{start} to <{end}" for start, end in pairwise(ends)]
    return pd.Categorical.from_codes(
        np.nan_to_num(places - np.nanmin(places), nan=-1).astype(int), pd.Index(names, dtype=object)
    )
