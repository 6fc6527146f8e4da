"""The part of a study that some filters keep."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..arrays import Bools, Ints
from ..errors import InputError
from .columns import Covariate, column_of
from .filters import Filter
from .pair_list import PairList
from .scores import Axis, Scores
from .study import Study


def subset(study: Study, filters: Sequence[Filter]) -> Study:
    if not filters:
        return study
    try:
        columns = [column_of(study, condition.column) for condition in filters]
    except InputError as error:
        raise InputError(f"The subset cannot be taken. {error}") from None
    kept = [(column, condition.keeps(column.values)) for column, condition in zip(columns, filters, strict=True)]
    parts = [part for scores in study.scores if (part := _part(scores, kept))]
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
        origin=None,
        filters=(*study.filters, *filters),
    )


def _part(scores: Scores, kept: list[tuple[Covariate, Bools]]) -> Scores | None:
    masks = [np.ones(size, bool) for size in (len(scores.probes), len(scores.gallery), len(scores.values))]
    for column, keeps in kept:
        for mask, passes in zip(masks, column.spread(scores, keeps), strict=True):
            if passes is not None:
                mask &= passes
    rows, columns, lines = np.flatnonzero(masks[0]), np.flatnonzero(masks[1]), masks[2]
    if not len(rows) or not len(columns) or not lines.any():
        return None
    _check_order(scores, rows, columns)
    return scores.take(rows, columns, lines)


def _check_order(scores: Scores, rows: Ints, columns: Ints) -> None:
    probes, gallery = set(scores.probes.ids[rows]), set(scores.gallery.ids[columns])
    if scores.symmetric and probes != gallery and (probes & gallery or isinstance(scores, PairList)):
        raise InputError(
            f"In {scores.label} all samples were compared with all, so a pair has no probe and no gallery side. "
            "Filter on the covariate itself."
        )
