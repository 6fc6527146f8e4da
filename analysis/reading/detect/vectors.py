"""Embeddings: knowing them from a matrix of scores, and telling a vector's numbers from the columns beside it."""

import re
from collections import Counter
from typing import Any

from ...names import FILE_ENDINGS, SCORE_WORDS, names_subject, words
from ...wording import listed
from ..formats.arrays import ArraySheet
from ..spec import NO_COLUMN, ScoreFile, named
from . import hints
from .decisions import Entry, Keys
from .matrices import choose_variables

JUDGED = 50  # columns, that are enough to show how all are named


def is_embeddings(entry: Entry[Any]) -> bool:
    """Whether the file or its columns are called so, or only its rows have ids and it is not square."""
    if entry.file.probes:
        return False
    sheet = entry.sheet
    numbers = hints.without_index(sheet, sheet.of_kind("whole", "fraction"))
    texts = sheet.of_kind("text")
    if sheet.of_kind("vectors") or len(_named_features(numbers[:JUDGED])) > 1 or _brackets(entry):
        return True
    if len(sheet.of_kind("fraction")) < 2 and not hints.names_embeddings(sheet.name):
        return False
    # Headers that could be the ids of a gallery are never those of features.
    is_numbered = hints.counts([re.sub(r"\D", "", name) for name in numbers[:JUDGED]]) and not (
        texts and numbers[0] in sheet.head(texts[0])
    )
    if hints.names_embeddings(sheet.name):
        return len(numbers) > 1 and (not sheet.has_header or is_numbered)
    lengths = list(map(len, sheet.vectors.values()))
    has_row_ids = len(texts) == 1 or (
        bool(lengths) and len(numbers) not in lengths and not hints.said_by(sheet.name) & SCORE_WORDS
    )
    return has_row_ids and not hints.has_names(sheet) and sheet.row_count != len(numbers)


def _named_features(columns: list[str]) -> list[str]:
    numbered = (name for name in columns if len(re.findall(r"\d+", name)) == 1 and not re.search(FILE_ENDINGS, name))
    return [name for name in numbered if set(words(hints.without_digits(name))) & hints.EMBEDDING_WORDS]


def _brackets(entry: Entry[Any]) -> list[str]:
    """Kaldi writes a vector between two such columns."""
    return [name for name in entry.sheet.of_kind("text") if set(entry.sheet.head(name)) <= {"[", "]"}]


def decide_embeddings(entry: Entry[ScoreFile]) -> None:
    sheet = entry.sheet
    if isinstance(sheet, ArraySheet) and sheet.beside:
        choose_variables(entry, entry.file.side, "id", "subject")
        texts = [name for name, vector in sheet.vectors.items() if vector.dtype.kind in "US"]
        texts = [
            name for name in texts if name != entry.file.subject and sheet.texts(name).nunique() == sheet.row_count
        ]
        if len(texts) == 1 and not entry.file.side:
            entry.know(id=texts[0])
        lengths = {len(sheet.texts(name)) for name in named(entry.file.id, entry.file.subject)}
        if lengths == {sheet.values.shape[1]} != {len(sheet.values)}:  # MATLAB's users keep a sample in each column
            entry.know(probes="columns")
    entry.set_types(**dict.fromkeys(_brackets(entry), "unused"))
    _decide_ids(entry)
    _decide_features(entry)
    features, given = named(entry.file.feature_columns), entry.given
    is_told = given.metric or given.side or given.feature_columns
    is_evident = hints.side(given.file) or _named_features(features) or _brackets(entry)
    if not is_told and not is_evident and sheet.row_count == len(features):
        raise entry.question(
            f"{entry.name} is square, so it may hold embeddings or scores.",
            {"Embeddings": {"metric": "cosine"}, "Scores": {"probes": "rows"}},
        )
    statement = f"{entry.name} was read as embeddings, and compared by cosine"
    entry.assume(statement, {"metric": "euclidean"}, metric="cosine")


def _decide_ids(entry: Entry[ScoreFile]) -> None:
    sheet = entry.sheet
    columns = [name for name in entry.free if sheet.kinds[name] in ("text", "whole")]
    subjects = [name for name in columns if names_subject(name)]
    classes = [name for name in columns if hints.is_made_of(name, hints.CLASS_WORDS)]
    entry.choose("subject", "the subjects", subjects or classes)
    fractions = sheet.of_kind("fraction")
    for column in (name for name in columns if name in entry.free):
        cells = sheet.head(column)
        is_at_an_end = not hints.has_names(sheet) and column in (sheet.columns[0], sheet.columns[-1])
        is_called_id = hints.names_sample(column) or (hints.is_index(sheet, column) and not hints.counts(cells))
        is_apart = is_at_an_end and len(fractions) > max(2, len(sheet.columns) - 3) and len(set(cells)) > 1
        if hints.are_distinct(cells) and (is_called_id or sheet.kinds[column] == "text"):
            entry.know(id=column)
        elif is_apart or (is_called_id and not entry.file.subject) or (is_at_an_end and sheet.kinds[column] == "text"):
            key, what = ("id", "ids") if hints.are_distinct(cells) else ("subject", "subjects")
            entry.assume(f"In {entry.name}, '{column}' was taken as the {what}", {key: NO_COLUMN}, **{key: column})
    entry.set_types(**{name: "unused" for name in entry.free if hints.is_index(sheet, name)})


def _decide_features(entry: Entry[ScoreFile]) -> None:
    """Every column of numbers, unless some are unlike the rest: not numbered, or whole beside fractions."""
    sheet, vectors = entry.sheet, entry.sheet.of_kind("vectors")
    entry.choose("feature_columns", "the embeddings", list(filter(hints.names_embeddings, vectors)) or vectors)
    if entry.file.feature_columns:
        return
    untyped = [name for name in entry.free if name not in entry.file.types]
    numbers = [name for name in untyped if sheet.kinds[name] != "text"]
    families = Counter(map(hints.without_digits, numbers))
    fewest = max(3, max(families.values(), default=0) / 2)
    # A column of text among numbered features has a bad cell, which must be reported.
    numbered = [name for name in untyped if families[hints.without_digits(name)] >= fewest]
    numbered = [name for name in numbered if sheet.is_named(name) or sheet.kinds[name] != "text"]
    fractions = [name for name in numbers if sheet.kinds[name] != "whole"]
    features = _named_features(numbered) or numbered or (fractions if 2 * len(fractions) > len(numbers) else numbers)
    if len(features) < 2:
        text = f"{entry.name} has no columns of numbers to compare."
        raise entry.question(text, {"Name them": {"feature_columns": ...}})
    if others := sorted(set(numbers) - set(features), key=sheet.places.__getitem__):
        every: Keys = {"feature_columns": tuple(numbers)}
        if _named_features(features) != features:
            raise entry.question(
                f"In {entry.name}, {listed(others)} may be part of the vectors or only describe the samples.",
                {f"Compare all {len(numbers):,}": every, "Compare without them": {"feature_columns": tuple(features)}},
            )
        entry.assume(f"In {entry.name}, {listed(others)} was taken to describe the samples, and is not compared", every)
    entry.know(feature_columns=features)
