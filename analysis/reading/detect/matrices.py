"""Where a matrix has its ids: in its first row and column, or in variables beside it."""

import re

from ...names import names_subject, words
from ...wording import listed
from ..formats.arrays import ArraySheet
from ..formats.cells import kind_of
from ..formats.sheet import Sheet
from ..spec import NO_COLUMN, SIDES, LabelFile, Side, named, used_columns
from . import hints
from .decisions import Entry
from .opening import name_columns

AXIS_WORDS = {
    "probes": hints.PROBE_WORDS | {"row", "rows", "rownames", "q", "p"},
    "gallery": hints.GALLERY_WORDS | {"col", "cols", "column", "columns", "colnames", "g"},
}
SUMMARIES = r"(?i)mean|average|avg|total|all|sum|median|std"


def is_matrix(entry: Entry[LabelFile]) -> bool:
    sheet = entry.sheet
    return len(sheet.columns) > 1 and 2 * len(sheet.of_kind("text", "vectors")) <= len(sheet.columns)


def decide_matrix(entry: Entry[LabelFile]) -> None:
    """Find the ids. `probe_column` has the rows'. The columns' are in the header, unless `gallery_column` is set."""
    sheet = entry.sheet
    if isinstance(sheet, ArraySheet):
        _ids_from_variables(entry)
        return
    first, *rest = sheet.columns
    ids = _id_column(sheet)
    index = [first] if hints.is_index(sheet, first) else []
    counts_rows = index == [ids] and hints.counts(sheet.head(first)) and not entry.file.probe_column
    # 0, 1, 2 along one axis are ids only if the other has numbers for ids.
    has_numbered_rows = bool(ids and sheet.kinds[ids] == "whole" and not counts_rows)
    has_header = hints.has_names(sheet) or bool(sheet.has_header and has_numbered_rows and "V1" not in rest)
    if counts_rows and not (has_header and kind_of(rest) == "whole"):
        ids = None
    if bool(ids) != has_header and entry.place[0] == "scores":
        statement = f"{entry.name} has ids along one axis alone, and the other was taken to be in the same order"
        entry.assume(statement, {"metric": "cosine"} if ids else {"labels": ...})
    if ids and all(re.match(r"X\d", name) for name in rest) and all(cell[:1].isdigit() for cell in sheet.head(ids)):
        name_columns(entry, first, *(name[1:] for name in rest))  # R puts the X before a column's name, and not a row's
    entry.know(probe_column=ids or NO_COLUMN, gallery_column=None if has_header else NO_COLUMN)
    entry.set_types(**{name: "unused" for name in index if name not in named(entry.file.probe_column)})
    _check_columns_hold_scores(entry)


def _id_column(sheet: Sheet) -> str | None:
    """One that is called so, else the first unless it only counts the rows, else one of text."""
    first, *rest = sheet.columns
    texts = sheet.of_kind("text")
    called_so = [name for name in sheet.of_kind("text", "whole") if hints.is_made_of(name, hints.HEADER_WORDS)]
    called_so += [first] if hints.is_made_of(first, hints.HEADER_WORDS) else []
    # A first column of whole numbers that is headed like the others holds scores.
    is_like_others = hints.without_digits(first) in (
        hints.without_digits(name) for name in rest[:20] if sheet.kinds[name] == "whole"
    )
    may_be_first = first in texts or (sheet.kinds[first] == "whole" and bool(sheet.has_header) and not is_like_others)
    options = [name for name in called_so if name in texts] + called_so
    if may_be_first and not hints.counts(sheet.head(first)):
        options.append(first)
    options += [name for name in texts if hints.are_distinct(sheet.head(name))]
    return options[0] if options else first if may_be_first else None


def _check_columns_hold_scores(entry: Entry[LabelFile]) -> None:
    sheet, columns = entry.sheet, [name for name in entry.free if name not in entry.file.types]
    rows = {cell for name in named(entry.file.probe_column) for cell in sheet.head(name)}
    plain = [name for name in columns if not re.search(r"\d", name) and name not in rows]
    odd = [name for name in columns if sheet.kinds[name] in ("text", "vectors") or re.fullmatch(SUMMARIES, name)]
    odd += [name for name in columns if sheet.has_header and not sheet.is_named(name)]
    odd = odd or (plain if 2 * len(plain) < len(columns) and all(re.search(r"\d", cell) for cell in rows) else [])
    if odd:
        raise entry.question(
            f"In {entry.name}, {listed(odd)} is unlike the matrix's other columns, and may hold no scores.",
            {"Leave out": {"types": dict.fromkeys(odd, "unused")}, "Scores": {"types": dict.fromkeys(odd, "number")}},
        )


def _ids_from_variables(entry: Entry[LabelFile]) -> None:
    """Vectors such as probe_ids and gallery_labels describe one axis, and ids or labels alone every axis they fit."""
    choose_variables(entry, "probes", "probe_column", "probe_subject_column")
    choose_variables(entry, "gallery", "gallery_column", "gallery_subject_column")
    entry.know(probe_column=NO_COLUMN, gallery_column=NO_COLUMN)
    file = entry.file
    for name in named(file.probe_column, file.probe_subject_column):
        if name in named(file.gallery_column, file.gallery_subject_column) and name not in used_columns(entry.given):
            statement = f"'{name}' was taken to describe both the rows and the columns of {entry.name}"
            entry.assume(statement, {"gallery_subject_column": ...})


def choose_variables(entry: Entry[LabelFile], side: Side | None, id_key: str, subject_key: str) -> None:
    """Set two keys to the variables beside an array that give the ids and the subjects of one side."""
    ids: dict[bytes, str] = {}
    subjects = []
    for name, vector in entry.sheet.vectors.items():
        said = set(words(name))
        if side and [each for each in SIDES if said & AXIS_WORDS[each]] not in ([side], []):
            continue
        rest = said - AXIS_WORDS["probes"] - AXIS_WORDS["gallery"]
        if names_subject("_".join(sorted(rest))) or rest & hints.CLASS_WORDS:
            subjects.append(name)
        elif rest <= hints.SAMPLE_WORDS:
            ids.setdefault(vector.tobytes(), name)
    entry.choose(id_key, f"the ids of the {side or 'rows'}", list(ids.values()))
    entry.choose(subject_key, f"the subjects of the {side or 'rows'}", entry.distinct(subjects))
