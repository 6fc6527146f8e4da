"""What the names of files, variables and columns suggest."""

import re
from typing import Literal

from ...names import ID_WORDS, SCORE_WORDS, SUBJECT_WORDS, names_subject, vocabulary, words
from ..formats.file import PART, base_name
from ..formats.sheet import Sheet
from ..spec import SIDES, Side

SURELY_PROBE = {"probe", "probes", "query", "queries"}
SURELY_GALLERY = vocabulary("gallery target targets reference references enrol enroll enrolment enrollment")
PROBE_WORDS = SURELY_PROBE | {"test", "com", "verif", "verification", "search"}
GALLERY_WORDS = SURELY_GALLERY | {"ref", "model", "candidate"}
SAMPLE_WORDS = ID_WORDS | vocabulary(
    "file filename path image img sample templ template key utt utterance segment bio photo audio wav face "
    "names files filenames paths images samples keys utts list"
)
CLASS_WORDS = vocabulary("label labels y gnd class classes target targets subjects speakers identities pid pids")
EMBEDDING_WORDS = vocabulary(
    "emb embs embed embedding embeddings feat feats feature features vec vector vectors dim xvector ivector"
)
LABELS_WORDS = vocabulary("mask label labels key keys trials truth gt mates")
HEADER_WORDS = PROBE_WORDS | GALLERY_WORDS | SAMPLE_WORDS | SCORE_WORDS | SUBJECT_WORDS

ROW_NUMBERS = re.compile(r"(?i)unnamed: \d+|index|row|x|#")

NON_MATED = (
    r"non[\W_]?(mated?|mates|match(es)?|targets?)|impost[eo]rs?|imp|false|neg|negatives?|diff|different|inter|non"
)
MATED = r"mated?|mates|match(es)?|targets?|genuines?|gen|true|pos|positives?|same|intra|tar|clients?|authentic"


def said_by(name: str) -> set[str]:
    return set(words(base_name(name)))


def is_made_of(name: str, known: set[str], needed: set[str] | None = None) -> bool:
    """Whether all the words of a header are `known`, and one of them `needed`."""
    said = set(words(name))
    return bool(said & (needed or known)) and said <= known | (needed or known)


def names_sample(column: str) -> bool:
    return is_made_of(column, SAMPLE_WORDS - {"label", "code"}) or names_subject(column)


def holds(name: str) -> Literal["mated", "non_mated"] | None:
    """For a file such as exp1_false.txt or genuineScores.csv."""
    said = " ".join(words(base_name(name)))
    if re.search(rf"\b({NON_MATED})\b", said):
        return "non_mated"
    return "mated" if re.search(rf"\b({MATED})\b", said) else None


def side(name: str, loosely: bool = False) -> Side | None:
    """`loosely` also takes words such as "test", which is safe only where the other side is named too."""
    vocabularies = (PROBE_WORDS, GALLERY_WORDS) if loosely else (SURELY_PROBE, SURELY_GALLERY)
    sides = [side for side, known in zip(SIDES, vocabularies, strict=True) if said_by(name) & known]
    return sides[0] if len(sides) == 1 else None


def names_embeddings(name: str) -> bool:
    said = said_by(name) | said_by(name.rpartition(PART)[0])
    return bool(said & EMBEDDING_WORDS) and not said & (SCORE_WORDS | {"matrix"})


def names_labels(name: str) -> bool:
    return bool(said_by(name) & LABELS_WORDS) and not said_by(name) & SCORE_WORDS


def without(pattern: str, name: str) -> str:
    """A name without one of its words."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", "\0", name)
    cut = re.sub(f"(?i)[\\W_]*(?<![a-z])({pattern})(?![a-z])", "", spaced, count=1)
    return cut.replace("\0", "").strip("_-. ")


def counts(cells: list[str]) -> bool:
    """Whether these are 0, 1, 2 or 1, 2, 3, as programs number what has no names."""
    return any(cells == list(map(str, range(start, start + len(cells)))) for start in (0, 1)) and bool(cells)


def is_index(sheet: Sheet, column: str) -> bool:
    """The row numbers that pandas and R write in front."""
    if not sheet.has_header or sheet.kinds[column] != "whole":
        return False
    return re.fullmatch(r"|Unnamed: \d+|index|X|#", sheet.header[sheet.places[column]]) is not None


def without_index(sheet: Sheet, columns: list[str]) -> list[str]:
    return [column for column in columns if not is_index(sheet, column)]


def may_number_rows(sheet: Sheet, column: str) -> bool:
    return is_index(sheet, column) or ROW_NUMBERS.fullmatch(column) is not None


def are_distinct(cells: list[str]) -> bool:
    return len(set(cells)) == len(cells)


def has_names(sheet: Sheet) -> bool:
    """False also for the 0, 1, 2 or V1, V2, V3 that pandas and R write in their place."""
    names = [name.removeprefix("V") for name in sheet.header if name]
    return bool(sheet.has_header) and not (counts(names) and (names[0] == "0" or "V1" in sheet.header))


def without_digits(name: str) -> str:
    return re.sub(r"\d+", " ", name)
