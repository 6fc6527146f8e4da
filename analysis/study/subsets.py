"""The part of a study that some filters keep."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ..arrays import Bools, Ints
from ..errors import InputError, unknown
from .filters import Filter
from .pair_list import PairList
from .scores import Axis, Scores
from .study import Study

SIDE_PREFIXES = ("probe_", "gallery_")


def filter_columns(study: Study) -> dict[str, "pd.Series"]:
    """All that can be filtered on. A sample's covariate applies to both sides, and with a prefix to one."""
    samples = {str(name): column for name, column in study.covariates.per_sample.items()}
    subjects = {str(name): column for name, column in study.covariates.per_subject.items()}
    lists = [scores.covariates for scores in study.scores if isinstance(scores, PairList)]
    pairs = {str(name): column for name, column in pd.concat(lists).items()} if len(lists) == len(study.scores) else {}
    sided = {prefix + name: column for name, column in samples.items() for prefix in SIDE_PREFIXES}
    names = {"subject": pd.Series(study.subjects, dtype="category")} if study.knows_subjects else {}
    return sided | pairs | names | subjects | samples


def subset(study: Study, filters: Sequence[Filter]) -> Study:
    if not filters:
        return study
    columns = filter_columns(study)
    for condition in filters:
        if condition.column not in columns:
            raise unknown("covariate", condition.column, columns)
    kept = [(condition, condition.keeps(columns[condition.column])) for condition in filters]
    parts = [part for scores in study.scores if (part := _part(study, scores, kept))]
    if not parts:
        raise InputError(f"No pair is left where {' and '.join(map(str, filters))}.")
    axes = [axis for scores in parts for axis in (scores.probes, scores.gallery)]
    subjects = np.unique(np.concatenate([axis.subjects for axis in axes]))
    per_sample = study.covariates.per_sample
    covariates = replace(
        study.covariates,
        per_subject=study.covariates.per_subject.iloc[subjects].reset_index(drop=True),
        per_sample=per_sample[per_sample.index.isin(np.concatenate([axis.ids for axis in axes]))],
    )

    def renumbered(axis: Axis) -> Axis:
        return Axis(axis.ids, np.searchsorted(subjects, axis.subjects))

    scores = tuple(replace(part, probes=renumbered(part.probes), gallery=renumbered(part.gallery)) for part in parts)
    return replace(
        study,
        scores=scores,
        subjects=study.subjects[subjects],
        covariates=covariates,
        filters=(*study.filters, *filters),
    )


def _part(study: Study, scores: Scores, kept: list[tuple[Filter, Bools]]) -> Scores | None:
    per_sample, axes = study.covariates.per_sample, (scores.probes, scores.gallery)
    sides = [np.ones(len(axis), bool) for axis in axes]
    lines = np.ones(len(scores.values), bool)
    for condition, keeps in kept:
        name = condition.column
        is_subjects = name in study.covariates.per_subject or (name == "subject" and name not in per_sample)
        if isinstance(scores, PairList) and name in scores.covariates and not is_subjects and name not in per_sample:
            start = sum(len(other.values) for other in study.scores[: study.scores.index(scores)])
            lines &= keeps[start : start + len(lines)]
            continue
        for side, axis, prefix in zip(sides, axes, SIDE_PREFIXES, strict=True):
            if is_subjects:
                side &= keeps[axis.subjects]
            elif name in per_sample or name.startswith(prefix):
                side &= keeps[per_sample.index.get_indexer(pd.Index(axis.ids, dtype="str"))]
    rows, columns = map(np.flatnonzero, sides)
    if not len(rows) or not len(columns):
        return None
    _check_order(scores, rows, columns)
    return scores.take(rows, columns, lines) if isinstance(scores, PairList) else scores.take(rows, columns)


def _check_order(scores: Scores, rows: Ints, columns: Ints) -> None:
    probes, gallery = set(scores.probes.ids[rows]), set(scores.gallery.ids[columns])
    if scores.symmetric and probes != gallery and (probes & gallery or isinstance(scores, PairList)):
        raise InputError(
            f"In {scores.label} all samples were compared with all, so a pair has no probe and no gallery side. "
            "Filter on the covariate itself."
        )
