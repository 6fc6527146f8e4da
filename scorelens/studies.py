"""The Python calls that make a study, and show what it holds."""

from collections.abc import Mapping, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .analysis import loading
from .analysis.errors import InputError
from .analysis.exploration import inspection
from .analysis.reading.formats.folder import Folder
from .analysis.reading.pipeline import Reading
from .analysis.reading.spec import NO_COLUMN, Diagonal, Files, Join, Options, Orientation
from .analysis.study import combining, subsets
from .analysis.study.embeddings import Metric
from .analysis.study.filters import Filter
from .analysis.study.study import Study as BareStudy
from .output import Output

Column = str | int  # a name, or a number from 1
Several = str | float | Sequence[str | float]


class Study(BareStudy):
    """The scores of one or more algorithms, with their subjects and covariates.

    `load` reads one from files or DataFrames, and the `from_` methods make one from arrays.
    """

    @classmethod
    def from_matrix(
        cls,
        array: Any,
        probe_subjects: Sequence[Any] | None = None,
        gallery_subjects: Sequence[Any] | None = None,
        *,
        probe_ids: Sequence[Any] | None = None,
        gallery_ids: Sequence[Any] | None = None,
        covariates: loading.Inputs | None = None,
        distance: bool | None = None,
        diagonal: Diagonal | None = None,
        algorithm: str = "scores",
    ) -> "Study":
        """A study of one matrix with a row for each probe. The array is not copied, and may be a memory map."""
        if isinstance(array, pd.DataFrame):
            if probe_ids is None and not array.index.equals(pd.RangeIndex(len(array))):
                probe_ids, gallery_ids = array.index.tolist(), array.columns.tolist()
            array = array.to_numpy()
        array = array if isinstance(array, np.ndarray) else np.asarray(array)
        if array.ndim != 2 or array.dtype.kind not in "iuf":
            raise InputError(
                f"The array must be a matrix of numbers, but has the shape {array.shape} and the type {array.dtype}."
            )
        if (probe_ids is None) != (gallery_ids is None) or (probe_subjects is None) != (gallery_subjects is None):
            raise InputError("Give ids for both the probes and the gallery or for neither, and the same with subjects.")
        ids = {"probe_ids": probe_ids, "gallery_ids": gallery_ids}
        subjects = {"probe_subjects": probe_subjects, "gallery_subjects": gallery_subjects}
        keys = {"layout": "matrix", "probes": "rows", "distance": distance, "diagonal": diagonal}
        return _of_arrays(algorithm, [("the array", array, ids | subjects, keys)], covariates)

    @classmethod
    def from_scores(
        cls, mated: Any, non_mated: Any, *, distance: bool | None = None, algorithm: str = "scores"
    ) -> "Study":
        """A study of the scores of mated pairs and those of non-mated ones, with NaN for a failed comparison.

        Without ids it gives error rates, but no intervals, ranks or model.
        """
        parts: list[Any] = [
            (kind, np.ma.ravel(scores), {}, {"layout": "list", "score_column": 1, "holds": kind, "distance": distance})
            for kind, scores in {"mated": mated, "non_mated": non_mated}.items()
        ]
        return _of_arrays(algorithm, parts, None)

    @classmethod
    def from_embeddings(
        cls,
        vectors: Any,
        subjects: Sequence[Any] | None = None,
        covariates: loading.Inputs | None = None,
        metric: Metric = "cosine",
        *,
        ids: Sequence[Any] | None = None,
        algorithm: str = "scores",
    ) -> "Study":
        """A study in which each row of `vectors` is a sample, and all are compared with all.

        `covariates` has a row for each sample, by its id or in the same order, or for each subject.
        """
        if isinstance(vectors, pd.DataFrame) and ids is None and not vectors.index.equals(pd.RangeIndex(len(vectors))):
            ids = vectors.index.tolist()
        vectors = np.asarray(vectors)
        if vectors.ndim != 2 or vectors.dtype.kind not in "biuf":
            raise InputError(
                f"The vectors must be rows of numbers, but have the shape {vectors.shape} and the type {vectors.dtype}."
            )
        keys = {"metric": metric, "probes": "rows", "feature_columns": f"1-{vectors.shape[1]}"}
        keys |= {"id": NO_COLUMN if ids is None else "ids", "subject": NO_COLUMN if subjects is None else "subjects"}
        return _of_arrays(algorithm, [("the array", vectors, {"ids": ids, "subjects": subjects}, keys)], covariates)


def _of_arrays(algorithm: str, parts: list[Any], covariates: loading.Inputs | None) -> Study:
    """Each part has a name, an array, the vectors that describe it, and its keys."""
    with Folder.temporary(Path()) as folder:
        files = []
        for name, array, vectors, keys in parts:
            beside = {
                key: pd.Series(list(own), dtype=object).to_numpy() for key, own in vectors.items() if own is not None
            }
            files.append({"file": folder.hold(name, array, **beside), "algorithm": algorithm, **keys})
        tables = [{"file": name} for name in loading.names_of(covariates, "covariates", folder)]
        return _public(Reading(Files.checked("the arguments", scores=files, covariates=tables), folder).study())


def _public(read: BareStudy) -> Study:
    return Study(**{field.name: getattr(read, field.name) for field in fields(read)})


def load(
    scores: loading.Inputs,
    covariates: loading.Inputs | None = None,
    *,
    labels: loading.Inputs | None = None,
    probe_column: Column | Sequence[Column] | None = None,
    gallery_column: Column | Sequence[Column] | None = None,
    score_column: Column | Sequence[Column] | None = None,
    label_column: Column | None = None,
    mated_label: Several | None = None,
    non_mated_label: Several | None = None,
    attack_label: Several | None = None,
    feature_columns: str | Sequence[Column] | None = None,
    metric: Metric | None = None,
    id_column: Column | None = None,
    subject_column: Column | None = None,
    join: Join | None = None,
    subject_pattern: str | None = None,
    probes: Orientation | None = None,
    distance: bool | None = None,
    diagonal: Diagonal | None = None,
    all_mated: bool | None = None,
    accept_equal: bool | None = None,
    header: bool | None = None,
    encoding: str | None = None,
    comments: bool | None = None,
    missing: Several | None = None,
    file_options: Mapping[str, Mapping[str, Any]] | None = None,
    where: str | Sequence[str] = (),
) -> Study:
    """Read a study.toml, or scores with their labels and covariates.

    `scores`, `covariates` and `labels` each take a path, a DataFrame or an array, or a list of them. `scores` may also
    be a dict of those by the names of the algorithms. `where` is as for `subset`.

    The other keywords say how to read them, and docs/input.md explains each. One that is left out is detected: what
    was only assumed is in the study's `assumptions`, and where two readings are plausible an `InputError` names the
    keyword that decides. `file_options` sets keys of a study.toml for one file: `{"ages.csv": {"side": "probes"}}`.
    """
    given = locals()
    options = Options.checked("the options", **{key: given[key] for key in Options.model_fields})
    files: Any = {"scores": scores, "labels": labels, "covariates": covariates}
    return _public(loading.load(files, options, file_options or {}, _filters(where)))


def combine(studies: Mapping[str, BareStudy]) -> Study:
    """One study with each of these as an algorithm of that name. Samples and subjects are matched by their ids."""
    return _public(combining.combine(studies))


def subset(study: BareStudy, where: str | Sequence[str]) -> Study:
    """The part that meets every condition, such as "gender=f", "probe_pose!=profile" or "age>=30"."""
    return _public(subsets.subset(study, _filters(where)))


def _filters(where: str | Sequence[str]) -> list[Filter]:
    return [Filter.parse(text) for text in ([where] if isinstance(where, str) else where)]


def inspect(
    study: BareStudy, *, algorithm: str | None = None, partition: str | None = None
) -> Output[inspection.Inspection]:
    """What was read, and the count of each kind of cell."""
    return Output(inspection.inspect(study, algorithm, partition))
