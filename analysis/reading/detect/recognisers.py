"""The layouts that a file of scores or labels can have.

A recogniser says whether a file has its layout, and if so may set keys for it. The first one that does decides.
"""

import re
from collections.abc import Callable
from typing import Any

from ...errors import InputError
from ...names import SCORE_WORDS, words
from ..formats.arrays import ArraySheet
from ..formats.text import TextSheet
from ..spec import LABEL_LAYOUTS, SCORE_LAYOUTS, LabelFile, Layout, named
from . import hints, lists
from .decisions import Entry, ScoreEntry
from .label_values import LABEL_WORDS, holds_labels
from .matrices import decide_matrix, is_matrix
from .vectors import decide_embeddings, is_embeddings

WIDEST_LIST = 200


def _by_headers(entry: Entry[LabelFile], needed: dict[str, str], **optional: str) -> bool:
    """Know a program's file by its headers, in lower case. Where a role has several, the first that is there counts."""
    titles = {title.casefold(): title for title in entry.sheet.titles}
    columns = {
        role: next((titles[name] for name in names.split() if name in titles), None)
        for role, names in (needed | optional).items()
    }
    if not all(columns[role] for role in needed):
        return False
    entry.know(**{f"{role}_column": column for role, column in columns.items()})
    return True


def frvt_verification(entry: ScoreEntry) -> bool:
    return _by_headers(
        entry, {"probe": "veriftempl", "gallery": "enrolltempl", "score": "simscore"}, error="returncode"
    )


def frvt_identification(entry: ScoreEntry) -> bool:
    needed = {"probe": "searchid", "gallery": "templateid", "score": "score"}
    if is_log := _by_headers(entry, needed, error="searchretcode", rank="candidaterank", assigned="isassigned"):
        entry.set_types(**{name: "unused" for name in entry.free if name.casefold() == "decision"})
    return is_log


def bob_csv(entry: ScoreEntry) -> bool:
    probe = "probe_template_id probe_key probe_reference_id"
    gallery = "bio_ref_template_id bio_ref_reference_id bio_ref_key bio_ref_subject_id"
    subjects = {"probe_subject": "probe_subject_id", "gallery_subject": "bio_ref_subject_id"}
    return _by_headers(
        entry, {"probe": probe, "gallery": gallery, "score": "score"}, **subjects, attack="probe_attack_type"
    )


def nist_sre(entry: Entry[LabelFile]) -> bool:
    """NIST SRE's key or output, in which the two sides of a telephone call are two probes."""
    titles = {title.casefold(): title for title in entry.sheet.titles}
    if titles.keys() >= {"modelid", "segmentid", "side"} and entry.sheet.texts(titles["side"]).nunique() > 1:
        entry.know(probe_column=(titles["segmentid"], titles["side"]))
    return _by_headers(entry, {"probe": "segmentid", "gallery": "modelid"}, score="llr", label="targettype")


def bob_text(entry: ScoreEntry) -> bool:
    """The claimed subject, in 5 columns the model, the real subject, the probe, and the score."""
    sheet, (*ids, score) = entry.sheet, entry.sheet.columns
    if not isinstance(sheet, TextSheet) or sheet.has_header or len(ids) not in (3, 4) or entry.free != sheet.columns:
        return False
    kinds = {sheet.kinds[name] for name in ids}
    ends_in_score = sheet.kinds[score] != "text" if "text" in kinds else sheet.kinds[score] == "fraction"
    if "fraction" in kinds or not ends_in_score:
        return False
    claimed, model, real, probe = ids[0], ids[-3], ids[-2], ids[-1]
    # Two ids and a label, as VoxCeleb and SpeechBrain have them, are not three ids.
    is_labelled = any(holds_labels(sheet, name) and sheet.texts(name).nunique() == 2 for name in (claimed, probe))
    if (is_labelled and not holds_labels(sheet, real)) or (sheet.texts(claimed) != sheet.texts(real)).all():
        return False
    first = "the claimed subject, the model" if len(ids) == 4 else "the claimed subject"
    statement = f"{entry.name} was read as bob's columns: {first}, the real subject, the probe and the score"
    entry.assume(statement, lists.NAME_SIDES, probe_column=probe, gallery_column=model, score_column=score)
    entry.know(gallery_subject_column=claimed, probe_subject_column=real)
    return True


def wide_candidates(entry: ScoreEntry) -> bool:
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
    has_one_probe = len(others) == 1 and hints.are_distinct(entry.sheet.head(others[0]))
    if len(ids) < 2 or ids.keys() != scores.keys() or not has_one_probe:
        return False
    entry.know(probe_column=others, gallery_column=list(ids.values()), score_column=[scores[rank] for rank in ids])
    return True


def mated_beside_non_mated(entry: ScoreEntry) -> bool:
    """Two columns such as genuine and impostor."""
    numbers = entry.left("whole", "fraction")
    columns = {hints.holds(name): name for name in numbers} if len(numbers) == 2 else {}
    if is_pair := columns.keys() == {"mated", "non_mated"}:
        entry.know(score_column=(columns["mated"], columns["non_mated"]))
    return is_pair


def one_row(entry: ScoreEntry) -> bool:
    sheet = entry.sheet
    is_row = not sheet.has_header and len(sheet.head(sheet.columns[0])) == 1
    return is_row and not sheet.of_kind("text") and not entry.file.probes


def lfw_pairs(entry: Entry[LabelFile]) -> bool:
    """A name and two numbers for a mated pair, and two names with a number each for a non-mated one."""
    if not isinstance(sheet := entry.sheet, TextSheet):
        return False
    shapes = {"".join("9" if cell.isdecimal() else "a" for cell in row if cell) for row in sheet.layout.head[1:]}
    return shapes - {"a9a9"} == {"a99"} and any(len(list(filter(None, row))) == 4 for row in sheet.all_rows())


def told_embeddings(entry: ScoreEntry) -> bool:
    return bool(entry.file.metric or entry.file.feature_columns or entry.file.side)


def told_list(entry: Entry[LabelFile]) -> bool:
    columns = named(entry.file.score_column, entry.file.label_column, entry.file.gallery_column)
    return bool(set(columns) & set(entry.sheet.places) or getattr(entry.file, "holds", None))


def headed_list(entry: Entry[LabelFile]) -> bool:
    """The headers name both samples, or a score."""
    sheet, columns = entry.sheet, entry.sheet.columns
    if not sheet.has_header or len(columns) > WIDEST_LIST:
        return False
    sides = {hints.side(name, loosely=True) for name in columns if hints.is_made_of(name, hints.HEADER_WORDS)}
    if sides >= {"probes", "gallery"}:
        return True
    if len(columns) >= 4 and sheet.of_kind("fraction") == columns[1:] and not holds_labels(sheet, columns[0]):
        return False  # a matrix, whose ids may have a word such as "sim" in them
    is_scored = any(SCORE_WORDS & set(words(name)) for name in sheet.of_kind("whole", "fraction", "blank"))
    return is_scored and not is_embeddings(entry)


def shaped_like_a_list(entry: ScoreEntry) -> bool:
    """One column, two of text, a label with a score, or a few of which the first repeats."""
    sheet = entry.sheet
    columns, texts = hints.without_index(sheet, sheet.columns), sheet.of_kind("text")
    if len(columns) == 1 or (len(texts) > 1 and len(columns) < 3 * len(texts)):
        return True
    others = [name for name in columns if sheet.kinds[name] != "fraction"]
    if not others or len(columns) > min(4, len(others) + 1) or len(sheet.head(columns[0])) <= len(columns):
        return False
    has_names = hints.has_names(sheet)
    if any(holds_labels(sheet, name) for name in others if not has_names or hints.said_by(name) & LABEL_WORDS):
        return True
    has_later_text = not has_names and any(name in texts for name in columns[1:])
    return len(columns) > 2 and (has_later_text or not hints.are_distinct(sheet.head(others[0])))


def mask(entry: Entry[LabelFile]) -> bool:
    """A wide array, or a table with nothing but labels beside its first column."""
    sheet = entry.sheet
    if isinstance(sheet, ArraySheet) and len(sheet.columns) > 3:
        return True
    is_flags = all(holds_labels(sheet, name) or sheet.kinds[name] == "blank" for name in sheet.columns[1:20])
    return is_flags and len(sheet.columns) > (2 if sheet.has_header else 1)


Recognisers = dict[Callable[[Entry[Any]], bool], Layout]

OF_SCORES: Recognisers = {
    told_embeddings: "embeddings",
    frvt_verification: "list",
    frvt_identification: "list",
    bob_csv: "list",
    nist_sre: "list",
    told_list: "list",
    wide_candidates: "candidates",
    mated_beside_non_mated: "two_columns",
    headed_list: "list",
    is_embeddings: "embeddings",
    one_row: "one_row",
    bob_text: "list",
    shaped_like_a_list: "list",
    is_matrix: "matrix",
}
OF_LABELS: Recognisers = {nist_sre: "list", told_list: "list", lfw_pairs: "lfw", headed_list: "list", mask: "matrix"}


def decide_layout(entry: Entry[Any], has_other_truth: bool) -> None:
    """Decide all that a file alone shows. `has_other_truth` is whether something else may tell its mated pairs."""
    is_scored, for_embeddings = entry.place[0] == "scores", {}
    if is_scored:  # in any other layout, the columns that these keys name are still free
        for_embeddings = {"id": entry.file.id, "subject": entry.file.subject}
        entry.file = entry.file.changed(id=None, subject=None)
    if entry.file.layout is None:
        recognisers = OF_SCORES if is_scored else OF_LABELS
        entry.know(layout=next((layout for fits, layout in recognisers.items() if fits(entry)), "list"))
    _check_layout(entry)
    if entry.file.layout == "matrix":
        decide_matrix(entry)
    elif entry.file.layout == "embeddings":
        entry.know(**for_embeddings)
        decide_embeddings(entry)
    elif entry.file.layout == "list":
        lists.decide_list(entry, has_other_truth)
    if is_scored:
        lists.distances_by_header(entry)


def _check_layout(entry: Entry[Any]) -> None:
    """Refuse a layout that a user chose, where the file lacks what its recogniser would have found."""
    file = entry.file
    if file.layout not in (SCORE_LAYOUTS if entry.place[0] == "scores" else LABEL_LAYOUTS):
        raise InputError(f"{entry.name} holds {entry.place[0]}, so its layout cannot be '{file.layout}'.")
    probes, gallery, scores = (len(named(each)) for each in (file.probe_column, file.gallery_column, file.score_column))
    if file.layout == "candidates" and not (probes == 1 and gallery == scores > 0):
        text = f"{entry.name} needs a probe column, and a gallery and a score column for each rank of candidates."
        raise entry.question(text, {"Name them": lists.NAME_SIDES | {"score_column": ...}})
    if file.layout == "two_columns" and scores != 2:
        text = f"{entry.name} needs two score columns: first the mated one, and then the non-mated one."
        raise entry.question(text, {"Name them": {"score_column": ...}})
