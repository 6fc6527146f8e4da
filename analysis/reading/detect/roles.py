"""What a file that was dropped, or came in an archive, looks like: scores, labels or covariates."""

from contextlib import suppress

from ...errors import InputError
from ...names import SCORE_WORDS, names_subject
from ..formats import bee, signature_sets
from ..formats.folder import Folder
from ..formats.sheet import Sheet
from ..spec import LabelFile, Role, ScoreFile
from . import hints
from .decisions import Entry, Log
from .label_values import holds_labels
from .opening import open_entry
from .recognisers import decide_layout
from .vectors import is_embeddings

SURELY_A_MATRIX = 40  # columns: no table of covariates that has nothing but numbers is this wide


def role_of(name: str, folder: Folder) -> Role:
    scores = open_entry(("scores", 0), ScoreFile(file=name), folder, Log())
    sheet = scores.sheet
    if sheet.format in (signature_sets.FORMAT, bee.MASK):
        return "labels" if sheet.format == bee.MASK else "covariates"
    if any(hints.is_made_of(column, SCORE_WORDS) for column in sheet.columns) or is_embeddings(scores):
        return "scores"
    if _is_table_of_samples(sheet):
        return "covariates"
    if not sheet.of_kind("fraction") and _is_labels(open_entry(("labels", 0), LabelFile(file=name), folder, Log())):
        return "labels"
    return "scores" if _is_scores(scores) else "covariates"


def _is_table_of_samples(sheet: Sheet) -> bool:
    """It has a column of subjects, or one of samples' ids and more text, so that it is no matrix."""
    texts = sheet.of_kind("text")
    ids = [name for name in sheet.columns if hints.names_sample(name) and hints.are_distinct(sheet.head(name))]
    has_subjects = any(map(names_subject, sheet.columns[1:])) and len(sheet.columns) <= SURELY_A_MATRIX
    return has_subjects or bool(ids and set(texts) - {ids[0]})


def _is_labels(entry: Entry[LabelFile]) -> bool:
    try:
        decide_layout(entry, has_other_truth=False)
    except InputError:
        return False
    file, sheet, is_named = entry.file, entry.sheet, hints.names_labels(entry.name)
    if file.layout == "matrix":
        return is_named or all(holds_labels(sheet, name) or not sheet.cells(name) for name in entry.free[:20])
    if file.label_column:
        return not set(entry.free) & set(sheet.of_kind("whole")) and bool(file.probe_column or not entry.free)
    if file.layout == "lfw" or not file.probe_column or entry.free:
        return file.layout == "lfw"
    is_named &= len(set(sheet.kinds.values())) == 1  # a number beside a path is the label of a sample
    return is_named or bool(hints.said_by(entry.name) & {"pairs", "true"}) or not entry.may_be_turned


def _is_scores(entry: Entry[ScoreFile]) -> bool:
    with suppress(InputError):
        decide_layout(entry, has_other_truth=False)
    file, sheet = entry.file, entry.sheet
    first = sheet.head(sheet.columns[0])
    if file.layout == "matrix":  # whose headers look like ids, and not like the names of covariates
        are_ids = [name in first or any(map(str.isdigit, name)) for name in entry.free]
        return len(are_ids) > SURELY_A_MATRIX or sum(are_ids) > max(1, 0.75 * len(are_ids))
    if file.layout != "list" or file.label_column or (file.probe_column and not entry.may_be_turned):
        return True
    if len(sheet.columns) < 3:  # scores alone, or the subjects of a matrix's rows
        return bool(hints.holds(entry.name) or (sheet.of_kind("fraction") and not sheet.of_kind("text")))
    return bool(sheet.of_kind("whole", "fraction")) and not (sheet.has_header and hints.are_distinct(first))
