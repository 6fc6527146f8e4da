"""A covariate by its name, whether it describes subjects, samples or the pairs of a list."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..errors import spelled, unknown
from .pair_list import PairList
from .scores import Scores
from .study import Study

SIDE_PREFIXES = ("probe_", "gallery_")

# Something for each probe, for each gallery sample and for each line. None where the covariate says nothing of them.
Spread = tuple[Any, Any, Any]


@dataclass(frozen=True, eq=False)
class Covariate:
    study: Study
    name: str
    values: "pd.Series"
    describes: str  # "subject", "sample", "pair", "partition", or one of the prefixes

    def spread(self, scores: Scores, derived: np.ndarray) -> Spread:
        """`derived`, which has an entry for each of `values`, laid out by the probes, gallery and lines of `scores`."""
        if self.describes == "partition":
            value = derived[self.study.partitions.index(scores.partition)]
            return np.full(len(scores.probes), value), np.full(len(scores.gallery), value), None
        if self.describes == "pair":
            start = sum(len(earlier.values) for earlier in self.study.scores[: self.study.scores.index(scores)])
            return None, None, derived[start : start + len(scores.values)]
        if self.describes == "subject":
            return derived[scores.probes.subjects], derived[scores.gallery.subjects], None
        probes, gallery = (
            derived[self.values.index.get_indexer(pd.Index(axis.ids, dtype="str"))]
            if self.describes in ("sample", prefix)
            else None
            for axis, prefix in zip((scores.probes, scores.gallery), SIDE_PREFIXES, strict=True)
        )
        return probes, gallery, None


def columns_of(study: Study) -> dict[str, Covariate]:
    """Every covariate by name. That of a sample describes both sides, and with a prefix one side."""
    samples = study.covariates.per_sample
    frames = {
        "subject": study.covariates.per_subject,
        "sample": samples,
        **{prefix: samples.add_prefix(prefix) for prefix in SIDE_PREFIXES},
        "pair": _of_pairs(study),
    }
    if len(study.partitions) > 1:
        frames["partition"] = pd.DataFrame({"partition": pd.Categorical(study.partitions, study.partitions)})
    if study.knows_subjects and "subject" not in frames["subject"] and "subject" not in samples:
        frames["subject"] = frames["subject"].assign(subject=pd.Categorical(study.subjects))
    columns: dict[str, Covariate] = {}
    for describes, frame in frames.items():
        for name, values in frame.items():
            columns.setdefault(str(name), Covariate(study, str(name), values, describes))
    return columns


def _of_pairs(study: Study) -> pd.DataFrame:
    """The lists' own columns, one list below another, with blank rows for a matrix."""
    if not any(isinstance(scores, PairList) and len(scores.covariates.columns) for scores in study.scores):
        return pd.DataFrame()
    return pd.concat(
        scores.covariates if isinstance(scores, PairList) else pd.DataFrame(index=range(len(scores.values)))
        for scores in study.scores
    )


def column_of(study: Study, name: str) -> Covariate:
    columns = columns_of(study)
    if (name := spelled(name, columns)) not in columns:
        raise unknown("covariate", name, columns)
    return columns[name]
