"""Which column of a list holds what, by its header or else by what is in it."""

import re
from itertools import combinations, product
from typing import Any

import pandas as pd

from ...arrays import is_among
from ...errors import InputError
from ...names import DISTANCE_WORDS, SCORE_WORDS, SUBJECT_WORDS, words
from ...wording import joined, listed
from ..spec import NO_COLUMN, LabelFile, named
from . import hints
from .decisions import Entry, Keys, ScoreEntry
from .label_values import check_labels_are_no_decisions, decide_values, find_label_column, holds_labels

# The last words of two headers that name the two samples of a pair.
TWO_ENDS = (("1", "2"), ("a", "b"), ("x", "y"), ("left", "right"), ("first", "second"))
# A score or a distance that is called so is not that of a match.
NO_MATCH = {"quality", "det", "detection", "detector", "threshold", "eye", "eyes", "camera", "nfiq", "probe", "gallery"}
NAME_SIDES: Keys = {"probe_column": ..., "gallery_column": ...}
FEW_LEVELS = 10


def decide_list(entry: Entry[Any], has_other_truth: bool) -> None:
    """Give the columns their roles. What the headers say comes first, and then what the cells show."""
    is_scored = entry.place[0] == "scores"
    if entry.file.probe_column == (NO_COLUMN,):
        entry.know(gallery_column=NO_COLUMN)
    if entry.sheet.has_header:
        for column in entry.free:
            if (role := "_".join(words(column)).removeprefix("candidate_")) in ("algorithm", "partition", "rank"):
                entry.know(**{f"{role}_column": column})
        if is_scored:
            _scores_by_header(entry)
        _sides_by_header(entry)
    find_label_column(entry, has_other_truth or _has_own_truth(entry))
    if not is_scored or not hints.has_names(entry.sheet):
        _label_by_place(entry, is_scored)
    decide_values(entry)
    if is_scored and not entry.file.score_column:
        _score_by_content(entry)
    _sides_by_content(entry)
    _check_distinct(entry)
    if is_scored:
        check_labels_are_no_decisions(entry)


def _scores_by_header(entry: ScoreEntry) -> None:
    """A column that is called just "score" is the one. With none, each that is named for a score is an algorithm's."""
    said = {name: set(words(hints.without_digits(name))) for name in entry.left("whole", "fraction", "blank")}
    plain = [name for name in entry.free if hints.is_made_of(name, {"y", "match"}, SCORE_WORDS)]
    scores = [name for name in said if name in plain or (said[name] & SCORE_WORDS and not said[name] & NO_MATCH)]
    columns = [name for name in scores if name in plain] or plain or scores
    rivals = [name for name in (scores if plain else entry.left("fraction")) if name not in columns]
    if len(columns) > 1:
        statement = f"In {entry.name}, each of {listed(columns)} was taken as the score of an algorithm"
        entry.assume(statement, {"score_column": ...}, score_column=columns)
    elif columns and rivals:
        statement = f"In {entry.name}, '{columns[0]}' was taken as the score, and {listed(rivals)} as a covariate"
        entry.assume(statement, {"score_column": ...}, score_column=columns)
    entry.know(score_column=columns)


def _sides_by_header(entry: Entry[LabelFile]) -> None:
    """The ids and the subjects, under headers such as query_id and ref_subject, or img1 and img2."""
    sheet, pairs, sides = entry.sheet, _numbered_pairs(entry.free), (hints.PROBE_WORDS, hints.GALLERY_WORDS)
    ids = [[name for name in entry.free if hints.is_made_of(name, hints.SAMPLE_WORDS, own)] for own in sides]
    of_subjects = [name for name in entry.free if set(words(name)) & SUBJECT_WORDS]
    known = hints.SAMPLE_WORDS | SUBJECT_WORDS
    subjects = pairs.get("subjects") or [
        [name for name in of_subjects if hints.is_made_of(name, known, own)] for own in sides
    ]
    if not all(ids):
        ids = pairs.get("samples", ids)
    for side, samples, owners in zip(("probe", "gallery"), ids, subjects, strict=True):
        # Beside "gallery", a column "model" names the network.
        samples = [name for name in samples if not holds_labels(sheet, name)] or samples
        sure = [name for name in samples if hints.side(name)]
        varied = [name for name in samples if len(set(sheet.cells(name))) > 1]
        entry.choose(f"{side}_column", f"the {side}'s id", sure or varied or samples or owners[:1])
        if all(len(each) == 1 for each in subjects):
            entry.know(**{f"{side}_subject_column": owners[0]})


def _numbered_pairs(columns: list[str]) -> dict[str, list[list[str]]]:
    """Each side's column, where two are named like img1 and img2 for samples, or subject_a and subject_b."""
    said = {tuple(words(re.sub(r"(\d+)", r" \1 ", column))): column for column in columns}
    pairs: dict[str, list[list[str]]] = {}
    for (parts, column), (first, second) in product(said.items(), TWO_ENDS):
        stem, other = set(parts) - {first}, tuple(second if part == first else part for part in parts)
        if first in parts and other in said and stem and stem <= hints.SAMPLE_WORDS | SUBJECT_WORDS:
            pairs.setdefault("subjects" if stem & SUBJECT_WORDS else "samples", [[column], [said[other]]])
    return pairs


def _has_own_truth(entry: Entry[LabelFile]) -> bool:
    """Whether a list has columns of subjects, or the same id on both sides of some scored pair."""
    ids = named(entry.file.probe_column, entry.file.gallery_column)
    if len(ids) == 2 and entry.place[0] == "scores" and entry.sheet.texts(ids[0]).eq(entry.sheet.texts(ids[1])).any():
        return True
    return bool(entry.file.probe_subject_column)


def _open_sides(entry: Entry[LabelFile]) -> list[str]:
    return [key for key in NAME_SIDES if not getattr(entry.file, key)]


def _label_by_place(entry: Entry[LabelFile], is_scored: bool) -> None:
    """Without names, a column of 1 and 0 is the label if the others are enough for no ids or for two."""
    sheet, left = entry.sheet, entry.left("text", "whole", "fraction")
    needed = 2 if is_scored and not entry.file.score_column else 1  # for the label, and for the score
    ids = len(left) - needed + 2 - len(_open_sides(entry))
    if ids in (0, 2) and not entry.file.label_column and not getattr(entry.file, "holds", None):
        labels = [name for name in left if holds_labels(sheet, name) and sheet.texts(name).nunique() <= 3]
        entry.choose("label_column", "the labels", labels)


def _score_by_content(entry: ScoreEntry) -> None:
    """The one column of numbers that is not needed for an id. Among whole numbers that is the last."""
    numbers, fractions = entry.left("whole", "fraction"), entry.left("fraction")
    needed_for_ids = max(len(_open_sides(entry)) - len(entry.left("text")), 0)
    if len(numbers) not in (1, 1 + needed_for_ids) or len(fractions) > 1:
        answers: dict[str, Keys] = {column: {"score_column": column} for column in numbers}
        answers["Each is an algorithm's" if numbers else "Name it"] = {"score_column": tuple(numbers) or ...}
        raise entry.question(f"It is not clear which column of {entry.name} holds the scores. {_help(entry)}", answers)
    if len(numbers) > 1 and not fractions:
        entry.assume(f"In {entry.name}, '{numbers[-1]}' was taken as the score", {"score_column": ...})
    entry.know(score_column=(fractions or numbers)[-1])


def _sides_by_content(entry: Entry[LabelFile]) -> None:
    """The ids are the columns that are left.

    A list of scores with labels needs no ids, and has none if the pairs of those columns would mostly be repeats.
    """
    sheet, file, sides = entry.sheet, entry.file, _open_sides(entry)
    left, texts = entry.left("text", "whole"), entry.left("text")
    columns = texts if len(texts) == len(sides) else left
    is_labelled = bool(named(file.label_column) or getattr(file, "holds", None))
    may_lack_ids = "gallery_column" in sides and (is_labelled or len(left) < len(sides))
    if len(columns) == len(sides) == 2 and may_lack_ids and entry.place[0] == "scores":
        is_repeat = pd.DataFrame({name: sheet.texts(name) for name in columns}).duplicated()
        is_alike = not hints.has_names(sheet) or all(sheet.texts(name).nunique() > 2 for name in columns)
        columns = columns if is_repeat.mean() < 0.5 and is_alike else []
    if len(columns) == len(sides):
        # Kaldi's key has the enrolled side first.
        last = sheet.columns[-1]
        is_kaldi = not sheet.has_header and file.label_column == last and sheet.cells(last)[0].endswith("target")
        entry.know(**dict(zip(sides, columns[::-1] if is_kaldi or file.probes == "columns" else columns, strict=True)))
        entry.may_be_turned = len(sides) == 2 and not is_kaldi and not file.probes
    elif sides and (not may_lack_ids or sum(sheet.texts(name).nunique() > FEW_LEVELS for name in left) > 1):
        raise entry.question(
            f"It is not clear which columns of {entry.name} hold the probe and the gallery. {_help(entry)}",
            {"Name them": dict.fromkeys(sides, ...), "It has no ids": dict.fromkeys(NAME_SIDES, NO_COLUMN)},
        )


def _help(entry: Entry[LabelFile]) -> str:
    return f"Its columns are: {listed(entry.sheet.columns)}. If it describes samples or subjects, add it as covariates."


def _check_distinct(entry: Entry[LabelFile]) -> None:
    roles = {role: named(getattr(entry.file, f"{role}_column")) for role in ("probe", "gallery", "score", "label")}
    for one, other in combinations(roles, 2):
        if shared := set(roles[one]) & set(roles[other]):
            raise InputError(f"In {entry.name}, '{min(shared)}' cannot be both the {one} and the {other} column.")
    if roles["gallery"] and not roles["probe"]:
        raise InputError(f"{entry.name} has a gallery column alone. Name its probe column too.")


def distances_by_header(entry: ScoreEntry) -> None:
    said = {name: set(words(hints.without_digits(name))) for name in named(entry.file.score_column)}
    if entry.file.distance is None:
        entry.know(distance_columns=[name for name in said if said[name] & DISTANCE_WORDS])


def decide_trial_ids(scores: ScoreEntry, key: Entry[LabelFile]) -> None:
    """Scores and labels without pairs may have one id for each trial, which then stands as the probe's."""
    both: tuple[Entry[LabelFile], ...] = (scores, key)
    lack_pairs = all(entry.file.layout == "list" and not named(entry.file.gallery_column) for entry in both)
    if not lack_pairs or named(scores.given.probe_column):
        return
    own, other = map(_unique_columns, both)
    for one, another in product(own, other):
        if is_among(scores.sheet.texts(one), key.sheet.texts(another)).mean() > 0.5:
            scores.file, key.file = scores.file.changed(probe_column=(one,)), key.file.changed(probe_column=(another,))
            return
    for entry, name in (*product([scores], own), *product([key], other)):
        if not scores.given.probe_column and not hints.counts(entry.sheet.texts(name).tolist()):
            raise scores.question(
                f"'{name}' in {entry.name} may name or order the trials, but the other file has no such column.",
                {"Their lines are in the same order": {"probe_column": NO_COLUMN}},
            )


def _unique_columns(entry: Entry[LabelFile]) -> list[str]:
    return [name for name in entry.free if entry.sheet.kinds[name] != "fraction" and entry.sheet.texts(name).is_unique]


def assume_order(entry: Entry[LabelFile]) -> None:
    probe, gallery = (joined(named(columns)) for columns in (entry.file.probe_column, entry.file.gallery_column))
    entry.assume(f"In {entry.name}, '{probe}' was taken as the probe and '{gallery}' as the gallery sample", NAME_SIDES)
