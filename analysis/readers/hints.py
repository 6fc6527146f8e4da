"""What the names of files, variables and columns suggest."""

import re
from typing import Literal

from ..names import ID_WORDS, SCORE_WORDS, vocabulary, words
from ..study.sources import SIDES, Side
from .file import PART, base_name

Holds = Literal["mated", "non_mated"]

SURELY_PROBE = {"probe", "probes", "query", "queries"}
SURELY_GALLERY = vocabulary("gallery target targets reference references enrol enroll enrolment enrollment")
PROBE_WORDS = SURELY_PROBE | {"test", "com", "verif", "verification", "search"}
GALLERY_WORDS = SURELY_GALLERY | {"ref", "model", "candidate"}
SAMPLE_WORDS = ID_WORDS | vocabulary("file filename path image img sample templ template key utt segment bio")
EMBEDDING_WORDS = vocabulary(
    "emb embs embed embedding embeddings feat feats feature features vec vector vectors dim xvector ivector"
)
LABELS_WORDS = vocabulary("mask label labels key keys trials truth gt mates")

_NON_MATED = r"non[\W_]?(mated?|mates|match(es)?|targets?)|impost[eo]rs?|imp|false|neg|negatives?|diff|different|inter"
_MATED = r"mated?|mates|match(es)?|targets?|genuines?|gen|true|pos|positives?|same|intra|clients?|authentic"


def _word(pattern: str) -> re.Pattern[str]:
    return re.compile(f"(?i)(?<![a-z])({pattern})(?![a-z])")


HOLDS: dict[Holds, re.Pattern[str]] = {"non_mated": _word(_NON_MATED), "mated": _word(_MATED)}


def said_by(name: str) -> set[str]:
    return set(words(base_name(name)))


def holds(name: str) -> Holds | None:
    """For a file such as exp1_false.txt or genuineScores.csv."""
    spaced = " ".join(words(base_name(name)))
    return next((kind for kind, pattern in HOLDS.items() if pattern.search(spaced)), None)


def side(name: str, loosely: bool = False) -> Side | None:
    """`loosely` also takes words such as "test", which is safe only where the other side is named too."""
    vocabularies = (PROBE_WORDS, GALLERY_WORDS) if loosely else (SURELY_PROBE, SURELY_GALLERY)
    found = [side for side, known in zip(SIDES, vocabularies, strict=True) if said_by(name) & known]
    return found[0] if len(found) == 1 else None


def names_embeddings(name: str) -> bool:
    said = said_by(name) | (said_by(name.rpartition(PART)[0]) if PART in name else set())
    return bool(said & EMBEDDING_WORDS) and not said & (SCORE_WORDS | {"matrix", "distances", "similarities"})


def names_labels(name: str) -> bool:
    return bool(said_by(name) & LABELS_WORDS) and not said_by(name) & SCORE_WORDS


def without(pattern: str, name: str) -> str:
    """A name without one of its words."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", "\0", name)
    cut = re.sub(f"(?i)[\\W_]*(?<![a-z])({pattern})(?![a-z])", "", spaced, count=1)
    return cut.replace("\0", "").strip("_-. ")


def without_holds(name: str) -> str:
    return without(f"{_NON_MATED}|{_MATED}", name)


def without_side(name: str) -> str:
    return without("|".join(sorted(PROBE_WORDS | GALLERY_WORDS)), name)
