"""What was read: the count of each kind of cell, and the covariates."""

from dataclasses import asdict, astuple, dataclass
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from ..notes import Note
from ..result import Result
from ..study.pair_list import PairList
from ..study.scores import Scores, no_mated_pairs
from ..study.study import Study
from ..wording import counted, listed
from .settings import InspectSettings


@dataclass(frozen=True, eq=False)
class Inspection(Result):
    """What a study holds.

    Attributes
    ----------
    table : pandas.DataFrame
        For each algorithm and partition, the count of each kind of cell.
    covariates : pandas.DataFrame
        Each covariate's name, what it describes, its type, its values and how many are missing.
    unjoined : pandas.DataFrame
        The ids that have scores but no row in a table, or a row but no scores.

    Examples
    --------
    >>> scorelens.inspect(scorelens.load_example()).covariates[["name", "describes", "type"]].head(2)
          name describes      type
    0   gender   subject  category
    1  glasses    sample  category
    """

    MAIN = "scores"
    KEYS = ("name", "synthetic", "subjects", "scores", "covariates", "joins", "unjoined")

    name: str
    synthetic: bool
    subjects: int | None
    scores: pd.DataFrame
    covariates: pd.DataFrame
    joins: tuple[str, ...]
    unjoined: pd.DataFrame


def inspect(study: Study, settings: InspectSettings) -> Inspection:
    chosen = list(chain(*study.select(settings.algorithm, settings.partition).values()))
    levels = {
        "subject": study.covariates.per_subject,
        "sample": study.covariates.per_sample,
        "pair": chosen[0].mated_covariates,
    }
    covariates = [_describe(frame[name], level) for level, frame in levels.items() for name in frame.columns]
    remarks = [note for scores in chosen for note in _remarks(study, scores)]
    return Inspection(
        name=study.name,
        synthetic=study.synthetic,
        subjects=len(study.subjects) if study.knows_subjects else None,
        scores=pd.DataFrame([_count(scores) for scores in chosen]),
        covariates=pd.DataFrame(covariates, columns=["name", "describes", "type", "values", "missing"]),
        joins=tuple(join.summary for join in study.covariates.joins),
        unjoined=_unjoined(study),
        notes=[*study.origin_notes, *study.notes, *remarks],
    )


def _unjoined(study: Study) -> pd.DataFrame:
    rows = [
        (join.table, name, problem)
        for join in study.covariates.joins
        for names, problem in (
            (join.without_row, "has scores but no row"),
            (join.unused_rows, "has a row but no scores"),
        )
        for name in names
    ]
    return pd.DataFrame(rows, columns=["table", "id", "problem"])


def _count(scores: Scores) -> dict[str, Any]:
    return {
        "algorithm": scores.algorithm,
        "partition": scores.partition,
        "form": "pair list" if isinstance(scores, PairList) else "matrix",
        "direction": "distance" if scores.distance else "similarity",
        "probes": len(scores.probes) if scores.has_ids else None,
        "gallery": len(scores.gallery) if scores.has_ids else None,
        **asdict(scores.cells),
        "all_cells": sum(astuple(scores.cells)),
        **dict(zip(("failed_mated", "failed_non_mated"), scores.failures, strict=True)),
    }


def _describe(column: "pd.Series", describes: str) -> tuple[str, str, str, str, int]:
    if isinstance(column.dtype, pd.CategoricalDtype):
        kind, values = "category", listed(column.cat.remove_unused_categories().cat.categories, 5)
    elif column.isna().all():
        kind, values = "empty", ""
    elif column.dtype.kind == "M":
        kind, values = "date", f"{column.min():%Y-%m-%d} to {column.max():%Y-%m-%d}"
    else:
        kind, values = "number", f"{column.min():g} to {column.max():g}"
    return str(column.name), describes, kind, values, int(column.isna().sum())


def _remarks(study: Study, scores: Scores) -> list[str]:
    remarks = []
    if not scores.cells.mated:
        remarks.append(no_mated_pairs(scores))
    if study.knows_subjects and scores.is_search and len(flat := _flat_probes(scores)):
        statement = f"{scores.label}: {counted(len(flat), 'probe')} with the same score for every candidate"
        remarks.append(Note(statement, listed(flat, 3), "That is probably a failure to process it."))
    return remarks


def _flat_probes(scores: Scores) -> np.ndarray:
    flat = []
    for search in scores.searches():
        at_top = np.count_nonzero(search.scores == search.scores.max(axis=1, keepdims=True), axis=1)
        flat.append((at_top > 2) & (at_top == np.count_nonzero(search.scores > -np.inf, axis=1)))
    return np.asarray(scores.probes.ids[np.concatenate(flat)])
