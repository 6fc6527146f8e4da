"""The layouts that a file of scores or labels can have.

A recogniser says whether a file has its layout, and if so sets the keys for it. The first one that does decides.
"""

import re
from collections.abc import Callable
from typing import Any

from ...names import SCORE_WORDS, words
from ..formats.arrays import ArraySheet
from ..formats.text import TextSheet
from ..spec import LabelFile, ScoreFile, named
from . import hints, lists
from .decisions import Entry
from .label_values import LABEL_WORDS, holds_labels
from .matrices import is_matrix
from .vectors import is_embeddings


def _by_headers(entry: Entry[LabelFile], optional: str = "", **roles: str) -> bool:
    """For a program's own headers, in lower case. Where a role has several, the first that is there counts."""
    titles = {title.casefold(): title for title in entry.sheet.titles}
    found = {role: titles[name] for role, names in roles.items() for name in names.split()[::-1] if name in titles}
    if not found.keys() >= roles.keys() - set(optional.split()):
        return False
    several = ("probe", "gallery", "score")
    entry.know(
        layout="list", **{f"{role}_column": (name,) if role in several else name for role, name in found.items()}
    )
    return True


def frvt_verification(entry: Entry[ScoreFile]) -> bool:
    return _by_headers(entry, "error", probe="veriftempl", gallery="enrolltempl", score="simscore", error="returncode")


def frvt_identification(entry: Entry[ScoreFile]) -> bool:
    more = {"error": "searchretcode", "rank": "candidaterank", "assigned": "isassigned"}
    if is_log := _by_headers(entry, " ".join(more), probe="searchid", gallery="templateid", score="score", **more):
        entry.set_types(**{name: "unused" for name in entry.free if name.casefold() == "decision"})
    return is_log


def bob_csv(entry: Entry[ScoreFile]) -> bool:
    return _by_headers(
        entry,
        "probe_subject gallery_subject attack",
        probe="probe_template_id probe_key probe_reference_id",
        gallery="bio_ref_template_id bio_ref_reference_id bio_ref_key bio_ref_subject_id",
        score="score",
        probe_subject="probe_subject_id",
        gallery_subject="bio_ref_subject_id",
        attack="probe_attack_type",
    )


def nist_sre(entry: Entry[LabelFile]) -> bool:
    """The two sides of a telephone call are two probes."""
    titles = {title.casefold(): title for title in entry.sheet.titles}
    if titles.keys() >= {"modelid", "segmentid", "side"} and entry.sheet.texts(titles["side"]).nunique() > 1:
        entry.know(probe_column=(titles["segmentid"], titles["side"]))
    return _by_headers(entry, "score label", probe="segmentid", gallery="modelid", score="llr", label="targettype")


def bob_text(entry: Entry[ScoreFile]) -> bool:
    """The claimed subject, in 5 columns the model, the real subject, the probe, and the score."""
    sheet, (*ids, score) = entry.sheet, entry.sheet.columns
    is_text = isinstance(sheet, TextSheet) and not sheet.has_header
    if not is_text or len(ids) not in (3, 4) or entry.free != sheet.columns or sheet.kinds[score] == "text":
        return False
    kinds = {sheet.kinds[name] for name in ids}
    if "fraction" in kinds or ("text" not in kinds and sheet.kinds[score] != "fraction"):
        return False
    # Two ids and a label, as VoxCeleb and SpeechBrain have them, are not three ids.
    is_labelled = any(holds_labels(sheet, name) and sheet.texts(name).nunique() == 2 for name in (ids[0], ids[-1]))
    if (is_labelled and not holds_labels(sheet, ids[-2])) or (sheet.texts(ids[0]) != sheet.texts(ids[-2])).all():
        return False
    entry.assume(
        f"{entry.name} was read as bob's columns: the claimed subject, {'the model, ' * (len(ids) == 4)}the real "
        "subject, the probe and the score",
        {"probe_column": ..., "gallery_column": ...},
        layout="list",
    )
    entry.know(gallery_subject_column=ids[0], probe_subject_column=ids[-2])
    return entry.know(gallery_column=(ids[-3],), probe_column=(ids[-1],), score_column=(score,))


def wide_candidates(entry: Entry[ScoreFile]) -> bool:
    """A probe, then candidate_1, score_1, candidate_2, score_2 and so on."""
    columns = hints.without_index(entry.sheet, entry.sheet.columns)
    if not any(SCORE_WORDS & set(words(hints.without_digits(name))) for name in (*columns[:3], *columns[-3:])):
        return False
    ids: dict[int, str] = {}
    scores: dict[int, str] = {}
    for column in columns:
        if entry.sheet.is_named(column) and (rank := re.search(r"\d+", column)):
            is_score = hints.is_made_of(hints.without_digits(column), {"rank", "top"}, SCORE_WORDS)
            (scores if is_score else ids).setdefault(int(rank[0]), column)
    others = [column for column in columns if column not in (*ids.values(), *scores.values())]
    if (
        len(ids) < 2
        or ids.keys() != scores.keys()
        or len(others) != 1
        or not hints.are_distinct(entry.sheet.head(others[0]))
    ):
        return False
    entry.know(probe_column=tuple(others), gallery_column=tuple(ids.values()))
    return entry.know(layout="candidates", score_column=tuple(scores[rank] for rank in ids))


def mated_beside_non_mated(entry: Entry[ScoreFile]) -> bool:
    """Two columns such as genuine and impostor."""
    numbers = hints.without_index(entry.sheet, entry.sheet.of_kind("whole", "fraction"))
    columns = {hints.holds(name): name for name in numbers} if len(numbers) == 2 else {}
    is_pair = columns.keys() == {"mated", "non_mated"}
    return is_pair and entry.know(layout="two_columns", score_column=(columns["mated"], columns["non_mated"]))


def one_row(entry: Entry[ScoreFile]) -> bool:
    sheet = entry.sheet
    is_row = not sheet.has_header and len(sheet.head(sheet.columns[0])) == 1 and not sheet.of_kind("text")
    return is_row and not entry.file.probes and entry.know(layout="one_row")


def lfw_pairs(entry: Entry[LabelFile]) -> bool:
    """A name and two numbers for a mated pair, and two names with a number each for a non-mated one."""
    rows = entry.sheet.layout.head[1:] if isinstance(entry.sheet, TextSheet) else []
    shapes = {"".join("9" if cell.isdecimal() else "a" for cell in row if cell) for row in rows}
    if "a99" not in shapes or not shapes <= {"a99", "a9a9"} or not isinstance(entry.sheet, TextSheet):
        return False
    return any(len(list(filter(None, row))) == 4 for row in entry.sheet.all_rows()) and entry.know(layout="lfw")


def told_list(entry: Entry[LabelFile]) -> bool:
    file = entry.file
    columns = named(file.score_column, file.label_column, file.gallery_column)
    is_told = set(columns) & set(entry.sheet.places) or getattr(file, "holds", None)
    return bool(is_told) and entry.know(layout="list")


def headed_list(entry: Entry[LabelFile]) -> bool:
    """The headers name a score, or both samples."""
    columns = entry.sheet.columns
    if not entry.sheet.has_header or len(columns) > lists.WIDEST_LIST:
        return False
    sides = {hints.side(name, loosely=True) for name in columns if hints.is_made_of(name, hints.HEADER_WORDS)}
    is_scored = any(SCORE_WORDS & set(words(name)) for name in entry.sheet.of_kind("whole", "fraction", "blank"))
    # The ids of a matrix may have such words in them too.
    is_scored &= (
        len(columns) < 4 or entry.sheet.of_kind("fraction") != columns[1:] or holds_labels(entry.sheet, columns[0])
    )
    return (sides >= {"probes", "gallery"} or (is_scored and not is_embeddings(entry))) and entry.know(layout="list")


def shaped_like_a_list(entry: Entry[LabelFile]) -> bool:
    """One column, two of text, a label with a score, or a few of which the first repeats."""
    sheet = entry.sheet
    columns = hints.without_index(sheet, sheet.columns)
    whole = [name for name in columns if sheet.kinds[name] != "fraction"]
    is_narrow = len(whole) + 1 >= len(columns) <= 4 and len(sheet.head(sheet.columns[0])) > len(columns)
    repeats = len(columns) > 2 and bool(whole) and not hints.are_distinct(sheet.head(whole[0]))
    repeats |= len(columns) > 2 and bool(set(columns[1:]) & set(sheet.of_kind("text"))) and not hints.has_names(sheet)
    labels = [name for name in whole if not hints.has_names(sheet) or hints.said_by(name) & LABEL_WORDS]
    is_list = is_narrow and (repeats or any(holds_labels(sheet, name) for name in labels))
    is_list = (
        is_list
        or len(columns) == 1
        or (len(sheet.of_kind("text")) > 1 and len(columns) < 3 * len(sheet.of_kind("text")))
    )
    return is_list and entry.know(layout="list")


def embeddings(entry: Entry[ScoreFile]) -> bool:
    return not entry.file.probes and is_embeddings(entry) and entry.know(layout="embeddings")


def told_embeddings(entry: Entry[ScoreFile]) -> bool:
    return bool(entry.file.metric or entry.file.feature_columns or entry.file.side) and entry.know(layout="embeddings")


def mask(entry: Entry[LabelFile]) -> bool:
    """A wide array, or a table with nothing but labels beside its first column."""
    sheet = entry.sheet
    is_flags = all(holds_labels(sheet, name) or sheet.kinds[name] == "blank" for name in sheet.columns[1:20])
    is_array = isinstance(sheet, ArraySheet) and len(sheet.columns) > 3
    is_mask = is_array or (is_flags and len(sheet.columns) > 1 + bool(sheet.has_header))
    return is_mask and entry.know(layout="matrix")


def matrix(entry: Entry[LabelFile]) -> bool:
    return is_matrix(entry.sheet) and entry.know(layout="matrix")


def any_list(entry: Entry[LabelFile]) -> bool:
    return entry.know(layout="list")


Recogniser = Callable[[Entry[Any]], bool]

OF_SCORES: tuple[Recogniser, ...] = (
    told_embeddings,
    frvt_verification,
    frvt_identification,
    bob_csv,
    nist_sre,
    told_list,
    wide_candidates,
    mated_beside_non_mated,
    headed_list,
    embeddings,
    one_row,
    bob_text,
    shaped_like_a_list,
    matrix,
    any_list,
)
OF_LABELS: tuple[Recogniser, ...] = (nist_sre, told_list, lfw_pairs, headed_list, mask, any_list)


def recognise(entry: Entry[Any]) -> None:
    if entry.file.layout is None:
        next(filter(lambda recogniser: recogniser(entry), OF_SCORES if entry.place[0] == "scores" else OF_LABELS))
