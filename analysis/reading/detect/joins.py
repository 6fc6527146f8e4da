"""How each table joins: by which column, to samples or to subjects, and where it has their subjects."""

from typing import NamedTuple

import pandas as pd

from ...arrays import is_among
from ...names import names_subject
from ...notes import Caveat
from ...wording import listed
from ..formats.cells import is_missing
from ..formats.file import stem
from ..formats.signature_sets import FORMAT, STORAGE_COLUMNS
from ..read.subjects import Samples
from ..read.tables import stems
from ..read.values import as_ids
from ..spec import NO_COLUMN, SIDES, Join, named
from . import hints
from .decisions import TableEntry
from .opening import name_columns

NEARLY_AS_MANY = 0.9


class Key(NamedTuple):
    """A column by which a table may join, how many of the ids it holds, and how they match."""

    column: str | None
    matches: int = 0
    join: Join = "id"


def prepare_table(entry: TableEntry) -> None:
    """A file of one or two columns with no header names its covariate: a list of ids, and gender.txt."""
    sheet = entry.sheet
    is_classes = len(sheet.columns) == 1 and hints.is_made_of(stem(entry.name), hints.CLASS_WORDS)  # targets.npy
    entry.know(side=None if is_classes else hints.side(entry.name))
    if sheet.format == FORMAT:
        entry.set_types(**{name: "unused" for name in STORAGE_COLUMNS if name in sheet.places})
    if not sheet.has_header and not entry.file.columns and len(sheet.columns) == 2 and entry.free == sheet.columns:
        names = ["id", stem(entry.name) if stem(entry.name) != "id" else "value"]
        is_turned = not sheet.texts(sheet.columns[0]).is_unique and sheet.texts(sheet.columns[1]).is_unique
        name_columns(entry, *(names[::-1] if is_turned else names))


def subject_column(entry: TableEntry) -> str | None:
    """Settle and return the column of subjects: the one that is called so, besides the id column."""
    columns = [name for name in entry.free if names_subject(name)]
    columns = [name for name in columns if name.casefold().startswith("subj")] or columns
    entry.choose("subject", "the subjects", entry.distinct(columns))
    return None if entry.file.subject == NO_COLUMN else entry.file.subject


def check_subjects_are_given(entry: TableEntry) -> None:
    """Samples whose subject is NA would otherwise be one person's."""
    for column in named(entry.file.subject):
        cell = next((cell for cell in entry.sheet.texts(column).unique() if cell and is_missing(cell)), None)
        if cell and entry.file.missing is None:
            raise entry.question(
                f"In {entry.name}, '{cell}' under '{column}' may be a subject, or mean that it is not known.",
                {"It is a subject": {"missing": ""}, "It is not known": {"missing": cell}},
            )


def key_column(entry: TableEntry, ids: pd.Index) -> Key:
    """The column that holds most of the ids, as they are or by their stems."""
    sheet, wanted = entry.sheet, ids.to_series()
    keys: dict[str, Key] = {}
    for column in named(entry.file.id) if entry.file.id else sheet.of_kind("text", "whole", "fraction"):
        cells = as_ids(sheet.texts(column))
        # Ages and counts can equal numeric ids by chance, but repeat themselves.
        is_likely = column == entry.file.id or hints.names_sample(column)
        if not is_likely and cells.nunique() <= len(cells) * (0.5 if sheet.kinds[column] == "text" else 0.9):
            continue
        keys[column] = Key(column, 0 if entry.file.join == "stem" else int(is_among(wanted, cells).sum()))
        may_be_files = entry.file.join != "id" and not names_subject(column) and sheet.kinds[column] != "fraction"
        if may_be_files and max(key.matches for key in keys.values()) < min(len(ids), len(cells)):
            by_stem = Key(column, int(is_among(*stems(wanted, cells)).sum()), "stem")
            keys[column] = max(keys[column], by_stem, key=lambda key: key.matches)
    if not (most := max((key.matches for key in keys.values()), default=0)):
        return Key(None)
    best = [name for name, key in keys.items() if key.matches >= NEARLY_AS_MANY * most]
    best = [name for name in best if keys[name].join == "id"] or best
    # Row numbers hold the same values as numeric ids do.
    best = [name for name in best if not hints.may_number_rows(sheet, name)] or best
    if keys[best[0]].join == "id" and any(not sheet.texts(name).equals(sheet.texts(best[0])) for name in best[1:]):
        entry.choose("id", "the ids", best)
    return keys[best[0]]


def join_to_samples(entry: TableEntry, ids: pd.Index) -> None:
    """For a table that may give the subjects, or is of one side. Any other must wait until the subjects are known."""
    if entry.file.describes:
        return
    if 2 * is_among(entry.sheet.columns, ids).sum() > len(entry.sheet.columns) > 2 and not entry.given.id:
        raise entry.question(
            f"The columns of {entry.name} are named for samples, so it looks like a matrix of scores.",
            {"It holds scores": {"role": "scores"}, "It holds covariates": {"id": entry.sheet.columns[0]}},
        )
    column, _, join = key_column(entry, ids)
    if column and (entry.file.side in SIDES or not names_subject(column)):
        undecided = entry.file
        entry.know(id=column, join=join)
        if subject_column(entry) or entry.file.side in SIDES:
            entry.know(describes="samples")
        else:
            entry.file = undecided


def join_to_either(entry: TableEntry, samples: Samples, ids: pd.Index) -> bool:
    """Subjects 1 to 60 are also among samples 1 to 240. A table describes whichever it covers more fully.

    False for an optional table that joins neither.
    """
    if entry.file.describes and (named(entry.file.id) or entry.file.join == "position"):
        return True
    of_subjects = Key(None) if entry.file.describes == "samples" else key_column(entry, samples.subjects)
    of_samples = Key(None) if entry.file.describes == "subjects" else key_column(entry, ids)
    is_by_subject = of_subjects.matches / len(samples.subjects) > of_samples.matches / max(len(ids), 1)
    if of_subjects.column and names_subject(of_subjects.column) and of_subjects.matches >= of_samples.matches:
        is_by_subject = True
    column, _, join = of_subjects if is_by_subject else of_samples
    if column is None and entry.file.optional:
        entry.log.notes.append(Caveat(f"{entry.name} has none of the scores' ids, and is not used"))
        entry.log.unjoined.append(entry.name)
        return False
    if column is None:
        example = f"such as '{ids[0]}'" if len(ids) else "and the scores have none"
        raise entry.question(
            f"{entry.name} does not join the scores: none of its columns ({listed(entry.sheet.columns)}) has their "
            f"ids, {example}. If it has a row for each subject, give a subject pattern.",
            {
                "Name its id column": {"id": ...},
                "It is in a matrix's order": {"join": "position"},
                "Leave it out": {"optional": True},
            },
        )
    entry.know(id=column, join=join, describes="subjects" if is_by_subject else "samples", subject=NO_COLUMN)
    return True
