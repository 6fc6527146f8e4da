"""A first guess at what a file is, for the user to confirm or change."""

import re
from pathlib import Path

from ..errors import InputError
from ..names import words
from ..study.study import GBU_ORDER
from .loading import stem
from .matrix import is_matrix
from .pair_list import ListColumns, find_columns, names_distance, says_mated
from .sheet import Sheet
from .spec import CovariateFile, ScoreFile, StudySpec
from .values import is_number

# No covariate table of numbers alone is this wide.
SURELY_A_MATRIX = 40
FOLDER_PATTERN = "^([^/]+)/"


def with_file(spec: StudySpec, path: Path) -> StudySpec:
    """The study with one more file, as scores or as covariates. A file that is no table is refused."""
    sheet = Sheet.open(path)
    try:
        listed = find_columns(sheet, ScoreFile(file=path.name))
    except InputError:  # a list whose score column has yet to be chosen
        return as_scores(spec, path.name)
    if listed and not spec.subject_pattern and _folders_name_subjects(*listed):
        spec = spec.model_copy(update={"subject_pattern": FOLDER_PATTERN})
    if listed:
        return as_scores(spec, path.name, names_distance(*listed))
    return as_scores(spec, path.name) if _is_score_matrix(sheet) else as_covariates(spec, path.name)


def as_scores(spec: StudySpec, name: str, distance: bool | None = None) -> StudySpec:
    """A file such as vendor_good.csv is the algorithm "vendor" on the partition "Good"."""
    partitions = [word for word in words(stem(name)) if word in GBU_ORDER]
    algorithm, partition = stem(name), None
    if len(partitions) == 1:
        algorithm, partition = (
            re.sub(f"(?i)[\\W_]*{partitions[0]}", "", algorithm).strip("_- ") or "scores",
            partitions[0].title(),
        )
    file = ScoreFile(file=name, algorithm=algorithm, partition=partition, distance=distance)
    return spec.model_copy(update={"name": spec.name or algorithm, "scores": (*spec.scores, file)})


def as_covariates(spec: StudySpec, name: str) -> StudySpec:
    return spec.model_copy(update={"covariates": (*spec.covariates, CovariateFile(file=name))})


def _folders_name_subjects(sheet: Sheet, columns: ListColumns) -> bool:
    """Whether the list's own labels show that the subject is the first folder of an id, as in VoxCeleb."""
    if columns.label is None or columns.probe_subject is not None:
        return False
    rows = [
        (row[columns.probe], row[columns.gallery], row[columns.label])
        for row in sheet.head
        if len(row) == len(sheet.header)
    ]
    return all(
        "/" in probe and (probe.split("/")[0] == gallery.split("/")[0]) == says_mated(label)
        for probe, gallery, label in rows
    )


def _is_score_matrix(sheet: Sheet) -> bool:
    """A table of numbers is a matrix if its headers look like its row ids, and not like the names of covariates."""
    if not is_matrix(sheet):
        return False
    headers = [sheet.header[column] for column in sheet.columns[1:]]
    row_ids = sheet.cells(sheet.columns[0])
    like_ids = [is_number(name) or name in row_ids or re.search(r"\d", name) is not None for name in headers]
    return len(headers) >= SURELY_A_MATRIX or (len(headers) > 1 and all(like_ids))
