"""Which column of a list says whether a pair is mated, and what its values mean."""

import pandas as pd

from ...names import SUBJECT_WORDS, vocabulary
from ...wording import listed
from ..formats.sheet import Sheet
from ..read.lists import label_key
from ..spec import NO_COLUMN, LabelFile, ScoreFile, named
from . import hints
from .decisions import Entry, Keys

MEANINGS = {
    "mated_label": vocabulary("1 true yes y target tgt genuine mated mate same match positive client"),
    "non_mated_label": vocabulary(
        "0 -1 false no n nontarget imp impostor imposter nonmated nonmate different diff nonmatch negative"
    ),
    "attack_label": {"spoof", "attack"},
}
LABEL_VALUES = set().union(*MEANINGS.values())
PLAIN_LABELS = vocabulary("nontarget impostor imposter nonmated genuine target mated")
TRUTH_WORDS = vocabulary("label labels lab mated genuine targettype issame truth gt")
LABEL_WORDS = TRUTH_WORDS | vocabulary("mate target same match key type class y actual actuals")
OUTPUT_WORDS = vocabulary("pred predicted prediction result output")
DECISION_WORDS = OUTPUT_WORDS | {"match", "decision"}  # which a matcher's own output may be called too
MOST_VALUES = 6


def holds_labels(sheet: Sheet, column: str, share: float = 1) -> bool:
    cells = sheet.cells(column)
    return sum(label_key(cell) in LABEL_VALUES for cell in cells) >= share * len(cells) > 0


def find_label_column(entry: Entry[LabelFile], has_other_truth: bool) -> None:
    """Find the column of labels. Where nothing else tells the mated pairs, one that seems to is used or asked about."""
    if entry.file.label_column or getattr(entry.file, "holds", None):
        return
    sheet, fillers = entry.sheet, SUBJECT_WORDS | {"is", "ground", "true", "pair"}
    known = LABEL_WORDS if has_other_truth else LABEL_WORDS | {"decision"}
    sure, possible = [], []
    for column in entry.free:
        said, values = hints.said_by(column), set(sheet.cells(column))
        if has_other_truth and said & OUTPUT_WORDS:
            continue
        is_plain = hints.is_made_of(column, fillers, known) or PLAIN_LABELS & set(map(label_key, values))
        is_likely = said & TRUTH_WORDS and not hints.side(column, loosely=True) and 0 < len(values) <= MOST_VALUES
        if is_plain and holds_labels(sheet, column):
            sure.append(column)
        elif is_likely and (not has_other_truth or holds_labels(sheet, column, 0.75)):
            possible.append(column)  # with other values: all of them, or a slip among the usual ones
    columns = sure or possible
    are_copies = all(sheet.texts(column).equals(sheet.texts(columns[0])) for column in columns[1:])
    entry.choose("label_column", "the truth of which pairs are mated", columns[:1] if are_copies else columns)


def decide_values(entry: Entry[LabelFile]) -> None:
    """A value means what the user says, or else what it usually does. Of two values, one tells the other."""
    if not named(entry.file.label_column):
        return
    column, file = str(entry.file.label_column), entry.file
    values = sorted({label_key(cell) for cell in entry.sheet.texts(column).unique()} - {""})
    told = {label_key(value): key for key in MEANINGS for value in getattr(file, key) or ()}
    usual = {value: key for key, known in MEANINGS.items() for value in known if not getattr(file, key)}
    meanings = {value: told.get(value) or usual.get(value) for value in values}
    unknown = [value for value in values if meanings[value] is None]
    missing = [key for key in ("mated_label", "non_mated_label") if key not in meanings.values()]
    if told and len(unknown) == len(missing) == 1 and not getattr(file, missing[0]):
        meanings[unknown.pop()] = missing[0]
    if unknown or (not told and {"0", "-1"} <= set(values)):
        answers: dict[str, Keys] = {
            f"'{value}' is mated": {"mated_label": value} for value in values if len(values) == 2
        }
        raise entry.question(
            f"In {entry.name}, it is not clear what the labels under '{column}' mean: {listed(values)}.",
            (answers or {"Name the labels": {"mated_label": ..., "non_mated_label": ..., "attack_label": ...}})
            | {"They are no labels": {"label_column": NO_COLUMN}},
        )
    meant = {key: tuple(value for value in values if meanings[value] == key) for key in MEANINGS}
    entry.file = file.changed(**{key: getattr(file, key) or meant[key] or None for key in MEANINGS})


def check_labels_are_no_decisions(entry: Entry[ScoreFile]) -> None:
    file, sheet = entry.file, entry.sheet
    column = file.label_column or ""
    if entry.given.label_column or file.probe_subject_column or not hints.said_by(column) & DECISION_WORDS:
        return
    labels = sheet.texts(column)
    ends = [pd.Series(sheet.numbers(name)).groupby(labels).agg(["min", "max"]) for name in named(file.score_column)]
    if all(len(end) == 2 and end["max"].min() < end["min"].max() for end in ends):
        raise entry.question(
            f"In {entry.name}, one threshold splits '{column}' exactly, so it may hold the matcher's decisions.",
            {"It is the truth": {"label_column": column}, "It is no label": {"label_column": NO_COLUMN}},
        )
    statement = f"In {entry.name}, '{column}' was taken as the truth, and not as a matcher's decisions"
    entry.assume(statement, {"label_column": ...})
