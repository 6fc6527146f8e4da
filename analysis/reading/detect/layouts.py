"""Everything about one file of scores or labels that the file alone decides."""

from typing import Any

from ...errors import InputError
from ..spec import LABEL_LAYOUTS, NO_COLUMN, SCORE_LAYOUTS, LabelFile, named
from . import hints, lists
from .decisions import Entry
from .label_values import check_labels_are_no_decisions, decide_values, find_label_column
from .matrices import decide_matrix
from .recognisers import recognise
from .vectors import decide_embeddings


def decide_layout(entry: Entry[Any], has_other_truth: bool) -> None:
    """`has_other_truth` says whether something outside the file may tell which of its pairs are mated."""
    of_embeddings = {key: getattr(entry.file, key) for key in ("id", "subject") if entry.place[0] == "scores"}
    entry.file = entry.file.changed(**dict.fromkeys(of_embeddings))
    recognise(entry)
    _check_layout(entry)
    if entry.file.layout == "matrix":
        decide_matrix(entry)
    elif entry.file.layout == "embeddings":
        entry.know(**of_embeddings)
        decide_embeddings(entry)
    elif entry.file.layout == "list":
        _decide_list(entry, has_other_truth)
    if entry.place[0] == "scores":
        lists.distances_by_header(entry)


def _check_layout(entry: Entry[Any]) -> None:
    """One that a user chose may lack what its recogniser would have found."""
    file, is_scored = entry.file, entry.place[0] == "scores"
    if file.layout not in (SCORE_LAYOUTS if is_scored else LABEL_LAYOUTS):
        raise InputError(f"{entry.name} holds {entry.place[0]}, so its layout cannot be '{file.layout}'.")
    probes, gallery, scores = (len(named(each)) for each in (file.probe_column, file.gallery_column, file.score_column))
    if file.layout == "candidates" and not (probes == 1 and gallery == scores > 0):
        raise entry.question(
            f"{entry.name} needs a probe column, and a gallery and a score column for each rank of candidates.",
            {"Name them": dict.fromkeys(("probe_column", "gallery_column", "score_column"), ...)},
        )
    if file.layout == "two_columns" and scores != 2:
        raise entry.question(
            f"{entry.name} needs two score columns: first the mated one, and then the non-mated one.",
            {"Name them": {"score_column": ...}},
        )


def _decide_list(entry: Entry[Any], has_other_truth: bool) -> None:
    """What the headers say comes first, and then what the cells show."""
    is_scored = entry.place[0] == "scores"
    if entry.file.probe_column == (NO_COLUMN,):
        entry.know(gallery_column=(NO_COLUMN,))
    if entry.sheet.has_header:
        lists.others_by_header(entry)
        if is_scored:
            lists.scores_by_header(entry)
        lists.sides_by_header(entry)
    find_label_column(entry, has_other_truth or _has_own_truth(entry))
    if not is_scored or not hints.has_names(entry.sheet):
        lists.label_by_place(entry, is_scored)
    decide_values(entry)
    if is_scored:
        lists.score_by_content(entry)
    entry.may_be_turned = lists.sides_by_content(entry)
    lists.check_distinct(entry)
    if is_scored:
        check_labels_are_no_decisions(entry)


def _has_own_truth(entry: Entry[LabelFile]) -> bool:
    """Columns of subjects, or the same id on both sides of some pair."""
    ids = named(entry.file.probe_column, entry.file.gallery_column)
    has_equal_ids = (
        len(ids) == 2 and entry.place[0] == "scores" and (entry.sheet.texts(ids[0]) == entry.sheet.texts(ids[1])).any()
    )
    return bool(entry.file.probe_subject_column or has_equal_ids)
