"""The Python calls that make a study, and show what it holds."""

from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd

from .analysis import loading
from .analysis.declaring import as_tuple
from .analysis.demo.definition import DATA
from .analysis.errors import InputError, check_type, unknown
from .analysis.reading.formats.folder import Folder
from .analysis.reading.formats.frames import index_columns
from .analysis.reading.pipeline import Reading
from .analysis.reading.spec import NO_COLUMN, Diagonal, Files, Join, Options, Orientation
from .analysis.study import combining, subsets
from .analysis.study.embeddings import Metric
from .analysis.study.filters import Filter
from .analysis.study.study import Study as BareStudy
from .analysis.study.study import check_study
from .analysis.study_file import SPEC_FILE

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
            if probe_ids is None and len(index_columns(array.index, array.columns.tolist())):
                probe_ids, gallery_ids = array.index.tolist(), array.columns.tolist()
            probe_subjects, gallery_subjects = (
                _along(probe_subjects, array.index),
                _along(gallery_subjects, array.columns),
            )
        array = _matrix(array, "The array")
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
        parts: list[Any] = []
        for kind, scores in {"mated": mated, "non_mated": non_mated}.items():
            if isinstance(scores, pd.DataFrame) and len(scores.columns) > 1:
                raise InputError(f"Give one column as the {kind} scores, or read the whole table with load.")
            keys = {"layout": "list", "score_column": 1, "holds": kind, "distance": distance}
            values = np.ma.compressed(_numbers(scores, "The scores"))  # what is masked is no pair of this kind
            parts.append((f"the {kind.replace('_', '-')} scores", values, {}, keys))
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
        id_column: Column | None = None,
        join: Join | None = None,
        algorithm: str = "scores",
    ) -> "Study":
        """A study in which each row of `vectors` is a sample, and all are compared with all.

        `covariates` has a row for each sample, by its id or without `ids` in the same order, or for each subject.
        `id_column` and `join` are as for `load`.
        """
        if isinstance(vectors, pd.DataFrame):
            subjects = _along(subjects, vectors.index)
            if ids is None and not vectors.index.equals(pd.RangeIndex(len(vectors))):
                ids = vectors.index.tolist()
        vectors = _matrix(vectors, "The vectors")
        keys = {"metric": metric, "probes": "rows", "feature_columns": f"1-{vectors.shape[1]}"}
        keys |= {"id": NO_COLUMN if ids is None else "ids", "subject": NO_COLUMN if subjects is None else "subjects"}
        return _of_arrays(
            algorithm,
            [("the array", vectors, {"ids": ids, "subjects": subjects}, keys)],
            covariates,
            id=id_column,
            join=join,
        )


def _numbers(given: Any, what: str) -> np.ndarray:
    try:
        array = np.asanyarray(given.tolist() if isinstance(given, pd.Series) and given.dtype == object else given)
        return array if array.dtype.kind in "iuf" else array.astype(float)
    except (ValueError, TypeError):
        raise InputError(f"{what} must be numbers, in rows of one length.") from None


def _matrix(given: Any, what: str) -> np.ndarray:
    if (array := _numbers(given, what)).ndim != 2:
        raise InputError(f"{what} must be a matrix of numbers, but has the shape {array.shape}.")
    return array


def _along(subjects: Any, axis: "pd.Index[Any]") -> Any:
    """A Series that is indexed by the axis's labels goes by those, and not by its order."""
    is_indexed = isinstance(subjects, pd.Series) and subjects.index.is_unique and axis.isin(subjects.index).all()
    return subjects.reindex(axis) if is_indexed else subjects


def _of_arrays(algorithm: str, parts: list[Any], covariates: loading.Inputs | None, **of_tables: Any) -> Study:
    """Each part has a name, an array, the vectors that describe it, and its keys."""
    with Folder.temporary(Path()) as folder:
        files = []
        for name, array, vectors, keys in parts:
            beside = {
                key: pd.Series(list(own), dtype=object).to_numpy() for key, own in vectors.items() if own is not None
            }
            files.append({"file": folder.hold(name, array, **beside), "algorithm": algorithm, **keys})
        tables = [{"file": name, **of_tables} for name in loading.names_of(covariates, "covariates", folder)]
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
    check_type("studies", studies, Mapping, "a dict of studies by their names")
    for study in studies.values():
        check_study(study)
    return _public(combining.combine(studies))


def subset(study: BareStudy, where: str | Sequence[str]) -> Study:
    """The part that meets every condition, such as "gender=f", "probe_pose!=profile" or "age>=30"."""
    check_study(study)
    return _public(subsets.subset(study, _filters(where)))


def _filters(where: str | Sequence[str]) -> list[Filter]:
    return [Filter.parse(str(text)) for text in as_tuple(where)]


def load_example(name: Literal["matrix", "two_algorithms", "orl"] = "matrix") -> Study:
    """Load a small study that comes with scorelens.

    "matrix" and "two_algorithms" are synthetic. "orl" has two classic matchers' scores on the AT&T faces.
    """
    files = {"matrix": ["matrix.csv"], "two_algorithms": ["matrix.csv", "pairs.csv"]}
    if name == "orl":
        return load(DATA / name / SPEC_FILE)
    if not isinstance(name, str) or name not in files:
        raise unknown("example", name, [*files, "orl"])
    study = load([DATA / "examples" / file for file in files[name]], DATA / "examples" / "samples.csv", probes="rows")
    assert study.origin
    spec, folder = study.origin
    return replace(study, synthetic=True, origin=(spec.changed(synthetic=True), folder))
