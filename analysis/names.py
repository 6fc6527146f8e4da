"""Labels as people write them."""

import re
from collections.abc import Iterable
from typing import TypeVar

Named = TypeVar("Named")

FILE_ENDINGS = r"(\.[A-Za-z][A-Za-z0-9]{1,7})+$"


def as_text(value: object) -> str:
    """A label as text, with 7.0 written as 7, so that a subject is the same in an array of either type."""
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)


def words(header: str) -> list[str]:
    """The lower-case words of a header, however they were joined: subject_id, Subject ID and subjectId agree."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header).casefold())


def without_endings(name: str) -> str:
    return re.sub(FILE_ENDINGS, "", name.replace("\\", "/"))


def sample_stem(name: str) -> str:
    """What a sample's file is called, whatever its folder and its format."""
    return without_endings(name).rpartition("/")[2]


def unambiguous(names: Iterable[tuple[str, Named]]) -> dict[str, Named]:
    """The names that stand for only one thing."""
    meanings: dict[str, set[Named]] = {}
    for name, meaning in names:
        meanings.setdefault(name, set()).add(meaning)
    return {name: things.pop() for name, things in meanings.items() if len(things) == 1}


def vocabulary(text: str) -> set[str]:
    return set(text.split())


SUBJECT_WORDS = vocabulary("subject subj person speaker spk identity client participant individual user")
ID_WORDS = {"id", "ids", "name", "no", "number", "label", "code"}
DISTANCE_WORDS = {"distance", "distances", "dist", "dissimilarity"}
SCORE_WORDS = DISTANCE_WORDS | {"score", "scores", "sc", "similarity", "similarities", "sim", "llr", "cosine"}


def names_subject(header: str) -> bool:
    """Whether a header names the subject, as "subject" and "Speaker ID" do and "subject_age" does not."""
    stem = "".join(word for word in words(header) if word not in ID_WORDS)
    return stem in SUBJECT_WORDS or stem.removesuffix("id") in SUBJECT_WORDS
