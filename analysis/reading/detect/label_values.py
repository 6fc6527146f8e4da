"""Which column of a list says whether a pair is mated, and what its values mean."""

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
    """Where nothing else tells the mated pairs, a column that seems to must be used or asked about."""
    sheet = entry.sheet
    free = [column for column in entry.free if not (has_other_truth and hints.said_by(column) & OUTPUT_WORDS)]
    if entry.file.label_column or getattr(entry.file, "holds", None):
        return
    known = LABEL_WORDS if has_other_truth else LABEL_WORDS | {"decision"}
    columns = [
        column
        for column in free
        if holds_labels(sheet, column)
        and (
            hints.is_made_of(column, SUBJECT_WORDS | {"is", "ground", "true", "pair"}, known)
            or PLAIN_LABELS & set(map(label_key, sheet.cells(column)))
        )
    ]
    if not columns:  # one that is called so, and has other values: all of them, or a slip among the usual ones
        columns = [column for column in free if hints.said_by(column) & TRUTH_WORDS and not hints.side(column, True)]
        columns = [
            column
            for column in columns
            if 0 < len(set(sheet.cells(column))) <= MOST_VALUES
            and (not has_other_truth or holds_labels(sheet, column, 0.75))
        ]
    if any(not sheet.texts(column).equals(sheet.texts(columns[0])) for column in columns):
        raise entry.which("the truth of which pairs are mated", "label_column", columns)
    entry.know(label_column=columns[0] if columns else None)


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
    entry.know(**{key: tuple(value for value in values if meanings[value] == key) or None for key in MEANINGS})


def check_labels_are_no_decisions(entry: Entry[ScoreFile]) -> None:
    file, sheet = entry.file, entry.sheet
    column = file.label_column or ""
    if entry.given.label_column or file.probe_subject_column or not hints.said_by(column) & DECISION_WORDS:
        return
    labels = sheet.texts(column).to_frame("label")
    ends = [
        labels.assign(score=sheet.numbers(name)).groupby("label").score.agg(["min", "max"])
        for name in named(file.score_column)
    ]
    if all(len(end) == 2 and end["max"].min() < end["min"].max() for end in ends):
        raise entry.question(
            f"In {entry.name}, one threshold splits '{column}' exactly, so it may hold the matcher's decisions.",
            {"It is the truth": {"label_column": column}, "It is no label": {"label_column": NO_COLUMN}},
        )
    entry.assume(
        f"In {entry.name}, '{column}' was taken as the truth, and not as a matcher's decisions", {"label_column": ...}
    )
