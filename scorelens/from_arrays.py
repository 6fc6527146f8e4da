"""The study that users get, and its methods that make one from arrays."""

from collections.abc import Iterable, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .analysis import loading
from .analysis.errors import InputError
from .analysis.reading.formats.folder import Folder
from .analysis.reading.formats.frames import index_columns
from .analysis.reading.pipeline import Reading
from .analysis.reading.read.sources import numbered
from .analysis.reading.spec import NO_COLUMN, Diagonal, Files, Join
from .analysis.study.embeddings import Metric
from .analysis.study.study import Study as BareStudy

Column = str | int  # a name, or a number from 1


class Study(BareStudy):
    """The scores of one or more algorithms, with their subjects and covariates.

    `load` reads one from files or DataFrames, and the `from_` methods make one from arrays.

    Attributes
    ----------
    algorithms, partitions : list of str
        Their names, as the analyses take them for `algorithm=` and `partition=`.
    subjects : numpy.ndarray
        The subjects' names.
    assumptions : list of str
        What was taken for granted in reading it, each with the option that overrules it.

    Examples
    --------
    >>> study = scorelens.load_example("two_algorithms")
    >>> study.algorithms, len(study.subjects)
    (['matrix', 'pairs'], 40)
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
        """Make a study of one matrix of scores.

        Parameters
        ----------
        array : array-like or pandas.DataFrame
            A row for each probe, and NaN for a failed comparison. It is not copied, and may be a memory map.
        probe_subjects, gallery_subjects : sequence, optional
            Whose each row and each column is. Without them or ids, a square matrix has its mates on the diagonal.
            For new searches, whose mates are unknown, give only the gallery's subjects or ids.
        probe_ids, gallery_ids : sequence, optional
            The samples' ids. By default a DataFrame's index and columns.
        covariates : pandas.DataFrame or path, or a list of them, optional
            Tables with a row for each sample or each subject.
        distance : bool, optional
            Whether lower scores are more alike. By default the mated pairs show it.
        diagonal : {"self", "mated", "none"}, optional
            Whether equal ids on both sides are a sample with itself, or two samples of one subject.
            With "none", a matrix without ids holds new searches, whose mates are unknown.
        algorithm : str
            The name that results give these scores.

        Returns
        -------
        Study

        Examples
        --------
        >>> scores = [[0.9, 0.2], [0.4, 0.6], [0.1, 0.8]]
        >>> study = scorelens.Study.from_matrix(scores, ["ann", "ann", "bo"], ["ann", "bo"])
        >>> scorelens.identify(study).table[["probes", "rank1_correct"]]
           probes  rank1_correct
        0       3              2
        """
        if isinstance(array, pd.DataFrame):
            if probe_ids is None and len(index_columns(array.index, array.columns.tolist())):
                probe_ids, gallery_ids = array.index.tolist(), array.columns.tolist()
            probe_subjects = _along(probe_subjects, array.index)
            gallery_subjects = _along(gallery_subjects, array.columns)
        array = _matrix(array, "The array")
        if probe_subjects is None and gallery_subjects is not None:  # new searches, each of somebody unknown
            probe_subjects = numbered(len(array), "unknown ").tolist()
        if probe_ids is None and gallery_ids is not None:
            probe_ids = numbered(len(array), "probe ").tolist()
        if (probe_ids is None) != (gallery_ids is None) or (probe_subjects is None) != (gallery_subjects is None):
            raise InputError("Give ids for both sides or for the gallery alone, and the same with subjects.")
        ids = {"probe_ids": probe_ids, "gallery_ids": gallery_ids}
        subjects = {"probe_subjects": probe_subjects, "gallery_subjects": gallery_subjects}
        keys = {"layout": "matrix", "probes": "rows", "distance": distance, "diagonal": diagonal}
        return _of_arrays(algorithm, [("the array", array, ids | subjects, keys)], covariates)

    @classmethod
    def from_scores(
        cls, mated: Any, non_mated: Any, *, distance: bool | None = None, algorithm: str = "scores"
    ) -> "Study":
        """Make a study of the scores of mated pairs and those of non-mated ones.

        Without ids it gives error rates, but no intervals, ranks or model.

        Parameters
        ----------
        mated, non_mated : array-like
            The scores, with NaN for a failed comparison.
        distance : bool, optional
            Whether lower scores are more alike. By default the mated pairs show it.
        algorithm : str
            The name that results give these scores.

        Returns
        -------
        Study

        Examples
        --------
        >>> study = scorelens.Study.from_scores([0.9, 0.8, 0.7, 0.4], [0.5, 0.3, 0.2, 0.1])
        >>> float(scorelens.verify(study).eer)
        0.25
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
        """Make a study in which each vector is a sample, and all are compared with all.

        Parameters
        ----------
        vectors : array-like or pandas.DataFrame
            A row for each sample.
        subjects : sequence, optional
            Whose each sample is, unless the covariates say so.
        covariates : pandas.DataFrame or path, or a list of them, optional
            A row for each sample, by its id or without `ids` in the same order, or a row for each subject.
        metric : {"cosine", "euclidean"}
            How two vectors are compared.
        ids : sequence, optional
            The samples' ids. By default a DataFrame's index.
        id_column, join : optional
            As for `load`.
        algorithm : str
            The name that results give these scores.

        Returns
        -------
        Study

        Examples
        --------
        >>> vectors = [[1.0, 0.1], [0.9, 0.2], [0.1, 1.0], [0.2, 0.8]]
        >>> study = scorelens.Study.from_embeddings(vectors, ["ann", "ann", "bo", "bo"])
        >>> scorelens.inspect(study).table[["mated", "non_mated"]]
           mated  non_mated
        0      2          4
        """
        if isinstance(vectors, pd.DataFrame):
            subjects = _along(subjects, vectors.index)
            if ids is None and not vectors.index.equals(pd.RangeIndex(len(vectors))):
                ids = vectors.index.tolist()
        if covariates is None and (id_column is not None or join is not None):
            raise InputError("id_column and join are for a table of covariates, and none was given.")
        vectors = _matrix(vectors, "The vectors")
        keys = {"metric": metric, "probes": "rows", "feature_columns": f"1-{vectors.shape[1]}"}
        keys |= {"id": NO_COLUMN if ids is None else "ids", "subject": NO_COLUMN if subjects is None else "subjects"}
        part = ("the array", vectors, {"ids": ids, "subjects": subjects}, keys)
        return _of_arrays(algorithm, [part], covariates, id=id_column, join=join)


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


def _names(argument: str, given: Any) -> np.ndarray:
    if not isinstance(given, Iterable) or isinstance(given, str | pd.DataFrame):
        raise InputError(f"{argument} takes a sequence with a name for each sample, and not a {type(given).__name__}.")
    return pd.Series(list(given), dtype=object).to_numpy()


def _along(subjects: Any, axis: "pd.Index[Any]") -> Any:
    """A Series that is indexed by the axis's labels goes by those, and not by its order."""
    is_indexed = isinstance(subjects, pd.Series) and subjects.index.is_unique and axis.isin(subjects.index).all()
    return subjects.reindex(axis) if is_indexed else subjects


def _of_arrays(algorithm: str, parts: list[Any], covariates: loading.Inputs | None, **of_tables: Any) -> Study:
    """Each part has a name, an array, the vectors that describe it, and its keys."""
    with Folder.temporary(Path()) as folder:
        files = []
        for name, array, vectors, keys in parts:
            beside = {key: _names(key, own) for key, own in vectors.items() if own is not None}
            files.append({"file": folder.hold(name, array, **beside), "algorithm": algorithm, **keys})
        tables = [{"file": name, **of_tables} for name in loading.names_of(covariates, "covariates", folder)]
        return as_public(Reading(Files.checked("the arguments", scores=files, covariates=tables), folder).study())


def as_public(read: BareStudy) -> Study:
    """The study as the class that users get."""
    return Study(**{field.name: getattr(read, field.name) for field in fields(read)})
