"""Lists that no known program wrote: which column holds what, by its header or else by what is in it."""

import re
from itertools import combinations, product

import pandas as pd

from ...arrays import is_among
from ...errors import InputError
from ...names import DISTANCE_WORDS, SCORE_WORDS, SUBJECT_WORDS, words
from ...wording import joined, listed
from ..spec import NO_COLUMN, LabelFile, ScoreFile, named
from . import hints
from .decisions import Entry, Keys
from .label_values import holds_labels

WIDEST_LIST = 200
# The last words of two headers that name the two samples of a pair.
TWO_ENDS = (("1", "2"), ("a", "b"), ("x", "y"), ("left", "right"), ("first", "second"))
# A score or a distance that is called so is not that of a match.
NO_MATCH = {"quality", "det", "detection", "detector", "threshold", "eye", "eyes", "camera", "nfiq", "probe", "gallery"}
SIDE_KEYS = ("probe_column", "gallery_column")
FEW_LEVELS = 10


def sides_by_header(entry: Entry[LabelFile]) -> None:
    def only(known: set[str], needed: set[str]) -> list[str]:
        return [column for column in entry.free if hints.is_made_of(column, known, needed)]

    sides = {"probe": hints.PROBE_WORDS, "gallery": hints.GALLERY_WORDS}
    pairs = _numbered_pairs(entry.free)
    subjects = [
        [name for name in only(hints.SAMPLE_WORDS | SUBJECT_WORDS, known) if set(words(name)) & SUBJECT_WORDS]
        for known in sides.values()
    ]
    subjects = [[name] for name in pairs.get("subjects", ())] or subjects
    ids = [only(hints.SAMPLE_WORDS, known) for known in sides.values()]
    if "samples" in pairs and not all(ids):
        ids = [[name] for name in pairs["samples"]]
    for side, samples, owners in zip(sides, ids, subjects, strict=True):
        # Beside "gallery", a column "model" names the network.
        samples = [name for name in samples if not holds_labels(entry.sheet, name)] or samples
        sure = [name for name in samples if hints.side(name)]
        samples = sure or [name for name in samples if len(set(entry.sheet.cells(name))) > 1] or samples
        if len(samples) > 1 and not getattr(entry.file, f"{side}_column"):
            raise entry.which(f"the {side}'s id", f"{side}_column", samples)
        entry.know(**{f"{side}_column": tuple(samples or owners[:1]) or None})
        entry.know(**{f"{side}_subject_column": owners[0] if all(len(each) == 1 for each in subjects) else None})


def _numbered_pairs(columns: list[str]) -> dict[str, tuple[str, str]]:
    """Such as img1 and img2 for the samples, or subject_a and subject_b for the subjects."""
    said = {tuple(words(re.sub(r"(\d+)", r" \1 ", column))): column for column in columns}
    pairs: dict[str, tuple[str, str]] = {}
    for parts, column in said.items():
        for first, second in TWO_ENDS:
            stem, other = set(parts) - {first}, tuple(second if part == first else part for part in parts)
            if first in parts and other in said and stem and stem <= hints.SAMPLE_WORDS | SUBJECT_WORDS:
                pairs.setdefault("subjects" if stem & SUBJECT_WORDS else "samples", (column, said[other]))
    return pairs


def others_by_header(entry: Entry[LabelFile]) -> None:
    for column in entry.free:
        if (role := "_".join(words(column)).removeprefix("candidate_")) in ("algorithm", "partition", "rank"):
            entry.know(**{f"{role}_column": column})


def scores_by_header(entry: Entry[ScoreFile]) -> None:
    """A column that is called just "score" is the one. With none, each that is named for a score is an algorithm's."""
    said = {name: set(words(hints.without_digits(name))) for name in entry.free}
    numbers = [name for name in entry.free if entry.sheet.kinds[name] not in ("text", "vectors")]
    plain = [name for name in entry.free if hints.is_made_of(name, {"y", "match"}, SCORE_WORDS)]
    plain = [name for name in plain if name in numbers] or plain
    others = [name for name in numbers if name not in plain and said[name] & SCORE_WORDS and not said[name] & NO_MATCH]
    columns, instead = tuple(plain or others), {"score_column": ...}
    if plain and others:
        statement = f"In {entry.name}, {listed(plain)} was taken as the score, and {listed(others)} as a covariate"
        entry.assume(statement, instead, score_column=columns)
    elif len(columns) == 1 and not plain and len(_left(entry, "fraction")) > 1:
        entry.assume(f"In {entry.name}, '{columns[0]}' was taken as the score", instead, score_column=columns)
    elif len(columns) > 1:
        statement = f"In {entry.name}, each of {listed(columns)} was taken as the score of an algorithm"
        entry.assume(statement, instead, score_column=columns)
    entry.know(score_column=columns or None)


def distances_by_header(entry: Entry[ScoreFile]) -> None:
    columns = [
        name for name in named(entry.file.score_column) if DISTANCE_WORDS & set(words(hints.without_digits(name)))
    ]
    if entry.file.distance is None:
        entry.know(distance_columns=tuple(columns) or None)


def _left(entry: Entry[LabelFile], *kinds: str) -> list[str]:
    """The columns of these kinds that have no role yet, without row numbers."""
    return hints.without_index(entry.sheet, [name for name in entry.free if entry.sheet.kinds[name] in kinds])


def _open_sides(entry: Entry[LabelFile]) -> list[str]:
    return [key for key in SIDE_KEYS if not getattr(entry.file, key)]


def label_by_place(entry: Entry[LabelFile], is_scored: bool) -> None:
    """Without names, a column of 1 and 0 is the label if the others are enough for no ids or for two."""
    sheet, left = entry.sheet, _left(entry, "text", "whole", "fraction")
    ids = len(left) - 1 - (is_scored and not entry.file.score_column) + 2 - len(_open_sides(entry))
    labels = [name for name in left if holds_labels(sheet, name) and sheet.texts(name).nunique() <= 3]
    if ids in (0, 2) and labels and not entry.file.label_column and not getattr(entry.file, "holds", None):
        if len(labels) > 1:
            raise entry.which("the labels", "label_column", labels)
        entry.know(label_column=labels[0])


def score_by_content(entry: Entry[ScoreFile]) -> None:
    """The one column of numbers that is not needed for an id. Among whole numbers that is the last."""
    if entry.file.score_column:
        return
    numbers, fractions = _left(entry, "whole", "fraction"), _left(entry, "fraction")
    needed_for_ids = max(len(_open_sides(entry)) - len(_left(entry, "text")), 0)
    if len(numbers) not in (1, 1 + needed_for_ids) or len(fractions) > 1:
        answers: dict[str, Keys] = {column: {"score_column": column} for column in numbers}
        answers |= (
            {"Each is an algorithm's": {"score_column": tuple(numbers)}}
            if numbers
            else {"Name it": {"score_column": ...}}
        )
        raise entry.question(f"It is not clear which column of {entry.name} holds the scores. {_help(entry)}", answers)
    if len(numbers) > 1 and not fractions:
        entry.assume(f"In {entry.name}, '{numbers[-1]}' was taken as the score", {"score_column": ...})
    entry.know(score_column=((fractions or numbers)[-1],))


def sides_by_content(entry: Entry[LabelFile]) -> bool:
    """The ids are the columns that are left. Returns whether nothing says which of them is the probe.

    A list of scores with labels needs no ids, and has none if the pairs of those columns would mostly be repeats.
    """
    sheet, file, sides = entry.sheet, entry.file, _open_sides(entry)
    left, texts = _left(entry, "text", "whole"), _left(entry, "text")
    columns = texts if len(texts) == len(sides) else left
    may_lack_ids = "gallery_column" in sides and bool(
        named(file.label_column) or getattr(file, "holds", None) or len(left) < len(sides)
    )
    if len(columns) == len(sides) == 2 and may_lack_ids and entry.place[0] == "scores":
        is_repeat = pd.DataFrame({name: sheet.texts(name) for name in columns}).duplicated()
        is_alike = not hints.has_names(sheet) or all(sheet.texts(name).nunique() > 2 for name in columns)
        columns = columns if is_repeat.mean() < 0.5 and is_alike else []
    if len(columns) == len(sides):
        # Kaldi's key has the enrolled side first.
        last = sheet.columns[-1]
        is_kaldi = not sheet.has_header and file.label_column == last and sheet.cells(last)[0].endswith("target")
        order = columns[::-1] if is_kaldi or file.probes == "columns" else columns
        entry.know(**{key: (column,) for key, column in zip(sides, order, strict=True)})
        return len(sides) == 2 and not is_kaldi and not file.probes
    if sides and (not may_lack_ids or sum(sheet.texts(name).nunique() > FEW_LEVELS for name in left) > 1):
        raise entry.question(
            f"It is not clear which columns of {entry.name} hold the probe and the gallery. {_help(entry)}",
            {"Name them": dict.fromkeys(sides, ...), "It has no ids": dict.fromkeys(SIDE_KEYS, NO_COLUMN)},
        )
    return False


def _help(entry: Entry[LabelFile]) -> str:
    return f"Its columns are: {listed(entry.sheet.columns)}. If it describes samples or subjects, add it as covariates."


def check_distinct(entry: Entry[LabelFile]) -> None:
    roles = {role: named(getattr(entry.file, f"{role}_column")) for role in ("probe", "gallery", "score", "label")}
    for one, other in combinations(roles, 2):
        for column in set(roles[one]) & set(roles[other]):
            raise InputError(f"In {entry.name}, '{column}' cannot be both the {one} and the {other} column.")
    if roles["gallery"] and not roles["probe"]:
        raise InputError(f"{entry.name} has a gallery column alone. Name its probe column too.")


def decide_trial_ids(scores: Entry[ScoreFile], key: Entry[LabelFile]) -> None:
    """Scores and labels without pairs may have one id for each trial, which then stands as the probe's."""
    both: tuple[Entry[LabelFile], ...] = (scores, key)
    if any(entry.file.layout != "list" or named(entry.file.gallery_column) for entry in both):
        return
    if named(scores.given.probe_column):
        return
    own, other = (
        {
            name: cells
            for name in entry.free
            if entry.sheet.kinds[name] != "fraction" and (cells := entry.sheet.texts(name)).is_unique
        }
        for entry in both
    )
    for one, another in product(own, other):
        if is_among(own[one], other[another]).mean() > 0.5:
            scores.file, key.file = scores.file.changed(probe_column=(one,)), key.file.changed(probe_column=(another,))
            return
    if scores.given.probe_column:  # the user says that there is none
        return
    for entry, columns in zip(both, (own, other), strict=True):
        for name in (name for name, cells in columns.items() if not hints.counts(cells.tolist())):
            raise scores.question(
                f"'{name}' in {entry.name} may name or order the trials, but the other file has no such column.",
                {"Their lines are in the same order": {"probe_column": NO_COLUMN}},
            )


def assume_order(entry: Entry[LabelFile]) -> None:
    probe, gallery = (joined(named(columns)) for columns in (entry.file.probe_column, entry.file.gallery_column))
    statement = f"In {entry.name}, '{probe}' was taken as the probe and '{gallery}' as the gallery sample"
    entry.assume(statement, {"probe_column": ..., "gallery_column": ...})
