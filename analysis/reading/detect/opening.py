"""What is decided alike for every file: its encoding, its header, and which columns its keys name."""

import codecs
import re
from dataclasses import replace
from typing import Any, TypeVar

from ...errors import InputError, spelled, unknown
from ...notes import Caveat, Note
from ...wording import counted, joined, listed
from ..formats import limits
from ..formats.cells import is_meant_as_number, is_missing, is_number, kind_of
from ..formats.folder import Folder
from ..formats.sheet import Sheet
from ..formats.text import TextSheet, open_text
from ..read.lists import label_key
from ..spec import NO_COLUMN, FileSpec, Place, is_column_key
from . import hints
from .decisions import Entry, Log
from .label_values import LABEL_VALUES

# Kaldi names a table for its two columns: utt2dur, spk2gender.
KALDI_NAME = re.compile(r"(?:^|[/:._-])(utt|spk|reco|seg)2([a-z_]+)(?: \(.*\))?(?:\.\w+)?(?:\.gz)?$")

# The keys that may name a variable beside an array, in place of a column.
VECTOR_KEYS = ("id", "subject", "probe_column", "gallery_column", "probe_subject_column", "gallery_subject_column")
JUDGED = 200  # columns

Opened = TypeVar("Opened", bound=FileSpec)


def open_entry(place: Place, file: Opened, folder: Folder, log: Log) -> Entry[Opened]:
    entry = Entry(place, file, file, folder.open(file.file), log)
    if place[0] == "covariates":
        limits.check_columns(entry.name, len(entry.sheet.header), limits.MAX_TABLE_COLUMNS)
    if isinstance(entry.sheet, TextSheet):
        text = _decoded(entry, entry.sheet)
        _decide_header(entry, text)
        entry.sheet = text.with_header(bool(entry.file.header))
    if file.missing:
        entry.sheet = replace(entry.sheet, missing=tuple(cell.lower() for cell in file.missing if not is_number(cell)))
    if entry.file.columns:
        name_columns(entry, *entry.file.columns)
    if len(entry.sheet.places) < len(titles := entry.sheet.titles):
        repeated = next(title for at, title in enumerate(titles) if entry.sheet.places[title] != at)
        raise InputError(f"In {entry.name}, more than one column is named '{repeated}'. Rename one of them.")
    entry.file = entry.file.changed(**{key: resolved(entry.sheet, key, value) for key, value in entry.file})
    return entry


def name_columns(entry: Entry[FileSpec], *names: str) -> None:
    if len(names) != len(entry.sheet.columns):
        raise InputError(f"{entry.name} has {counted(len(entry.sheet.columns), 'column')}, and not {len(names)}.")
    new = dict(zip(entry.sheet.columns, names, strict=True))
    header = [new.get(title, "") for title in entry.sheet.titles]
    entry.sheet = replace(entry.sheet, header=[re.sub(r"^column \d+$", "", name) for name in header])
    entry.know(columns=names)


def resolved(sheet: Sheet, key: str, value: Any) -> Any:
    """A key's value with each column as the sheet has it, where a user gave its number or another letter case."""
    vectors = sheet.vectors if key in VECTOR_KEYS else {}

    def title(name: str) -> str:
        if name in sheet.places or name in vectors or name == NO_COLUMN:
            return name
        number, counted_titles = name.removeprefix("column "), sheet.titles[sheet.index_columns :]
        if number.isdecimal() and 1 <= int(number) <= len(counted_titles):
            return counted_titles[int(number) - 1]
        if (name := spelled(name.removeprefix("#"), sheet.titles)) not in sheet.places:
            raise InputError(f"{sheet.name}: {unknown('column', name, [*sheet.columns, *vectors])}")
        return name

    def titles(name: str) -> list[str]:
        if "," in name and name not in sheet.places:
            return [each for part in name.split(",") for each in titles(part.strip())]
        span = re.fullmatch(r"(\d+)-(\d+)", name) if name not in sheet.places else None
        return sheet.titles[sheet.places[title(span[1])] : sheet.places[title(span[2])] + 1] if span else [title(name)]

    if key == "types":
        return {title(name): kind for name, kind in value.items()}
    if not is_column_key(key) or value is None:
        return value
    return title(value) if isinstance(value, str) else tuple(each for name in value for each in titles(name))


def _decoded(entry: Entry[FileSpec], sheet: TextSheet) -> TextSheet:
    file = entry.file
    try:
        wanted = codecs.lookup(file.encoding).name if file.encoding else None
    except LookupError:
        raise InputError(f"There is no encoding '{file.encoding}'. Give one such as windows-1251.") from None
    if wanted or file.comments is not None:
        sheet = open_text(sheet.file, sheet.format, wanted, file.comments)
    if not sheet.encoding.startswith("utf"):
        if wanted not in (None, sheet.encoding):
            raise InputError(f"{sheet.name} is neither UTF-8 nor {file.encoding}. Give another encoding.")
        name = sheet.encoding.replace("cp12", "Windows-12")
        entry.assume(f"{sheet.name} is not UTF-8, and was read as {name}", {"encoding": ...}, encoding=name)
    if titles := [cells for _, cells in sheet.layout.titles]:
        statement = f"{sheet.name}: skipped {counted(len(titles), 'line')} above the table"
        may_be_data = any(len(cells) == len(sheet.header) and all(cells) and is_number(cells[-1]) for cells in titles)
        kind = Caveat if may_be_data else Note
        entry.log.notes.append(kind(statement, " ".join(titles[0]).strip()[:60]))
    return sheet


def note_comments(entry: Entry[FileSpec]) -> None:
    """State which lines were skipped as comments, once the rows have been read."""
    if lines := sorted(entry.sheet.skipped):
        marks = joined(sorted(set(entry.sheet.skipped.values())), "or")
        entry.assume(
            f"{entry.name}: skipped {counted(len(lines), 'line')} starting with {marks}, as comments",
            {"comments": False},
            f"line {listed(lines, 3)}",
        )


def _decide_header(entry: Entry[FileSpec], sheet: TextSheet) -> None:
    """Decide whether the first row is a header, by whether its cells are unlike those below them."""
    first, bare = sheet.header[:JUDGED], sheet.with_header(False)
    if (kaldi := KALDI_NAME.search(entry.name)) and len(first) == 2 and not entry.file.header:
        entry.know(header=False, columns=kaldi.groups())
    if entry.file.header is not None:
        return
    columns = [[cell for cell in bare.head(title)[1:] if not is_missing(cell)] for title in bare.titles[:JUDGED]]
    marks = entry.file.missing or ()
    likeness = [None if cell in marks else _is_like(cell, cells) for cell, cells in zip(first, columns, strict=True)]
    unlike = [cell for cell, is_like in zip(first, likeness, strict=True) if is_like is False]
    if _holds_numbered_ids(first, columns):
        is_header, is_sure = True, not first[0] or hints.counts(first)
    elif unlike:
        has_known_word = any(hints.is_made_of(cell, hints.HEADER_WORDS) for cell in unlike)
        is_header, is_sure = True, has_known_word or not any(likeness)
    elif any(likeness):
        is_header, is_sure = False, True
    elif any(5 * len(set(cells)) <= len(cells) > 0 for cells in columns):  # levels, of which the first cell is none
        is_header, is_sure = True, True
    else:
        is_header, is_sure = entry.place[0] == "covariates" and len(first) > 1, False
    entry.know(header=is_header)
    if not is_sure:
        statement = f"The first row of {entry.name} was taken as {'its header' if is_header else 'data'}"
        entry.assume(statement, {"header": not is_header})


def _holds_numbered_ids(first: list[str], columns: list[list[str]]) -> bool:
    """Whether a row of numbers is a header: after an empty corner, above fractions, or as pandas numbers columns."""
    if is_missing(first[0]) and kind_of(columns[0]) in ("text", "whole"):
        return any(first[1:]) and (not first[0] or _are_numbered(first[1:]))
    if not _are_numbered(first):
        return False
    ids, kinds = list(filter(None, first)), [kind_of(cells) for cell, cells in zip(first, columns, strict=True) if cell]
    if ids[0] == "0" and hints.counts(ids) and {"fraction", "text"} & set(kinds):
        return True
    return len(ids) > 3 and set(kinds[1:]) == {"fraction"} and all(map(str.isdecimal, ids))


def _are_numbered(cells: list[str]) -> bool:
    ids = list(filter(None, cells))
    return kind_of(ids) == "whole" and all(map(is_number, ids)) and hints.are_distinct(ids)


def _is_like(first: str, cells: list[str]) -> bool | None:
    """Whether a column's first cell is like its others. None if nothing shows it."""
    if is_meant_as_number(first) or first in cells:
        return True
    if all(label_key(cell) in LABEL_VALUES for cell in (first, *cells)) and kind_of(cells) == "text":
        return True
    if is_missing(first) or first.casefold() in ("none", "true", "false"):
        return None
    if kind_of(cells) in ("whole", "fraction") or hints.is_made_of(first, hints.HEADER_WORDS):
        return False
    if re.search(r"[\d/]", first):
        is_like = "/" in first or _shape(first) in map(_shape, cells)
        return is_like if is_like or not cells else None
    return False if cells and all(re.search(r"[\d/]", cell) for cell in cells) else None


def _shape(cell: str) -> str:
    return re.sub(r"\d+", "9", re.sub(r"[^\W\d_]+", "a", cell))
