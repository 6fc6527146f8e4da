"""How each table joins: by which column, to samples or to subjects, and where it has their subjects."""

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
from ..spec import NO_COLUMN, named
from . import hints
from .decisions import TableEntry
from .opening import name_columns

NEARLY_AS_MANY = 0.9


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
    """The one that is called so, besides its id column. subject_id and subject_name say the same."""
    if entry.file.subject:
        return next(iter(named(entry.file.subject)), None)
    columns = [name for name in entry.free if names_subject(name)]
    columns = [name for name in columns if name.casefold().startswith("subj")] or columns
    if len({entry.sheet.texts(name).factorize()[0].tobytes() for name in columns}) > 1:
        raise entry.which("the subjects", "subject", columns)
    return columns[0] if columns else None


def check_subjects_are_given(entry: TableEntry) -> None:
    """Samples whose subject is NA would otherwise be one person's."""
    for column in named(entry.file.subject) if entry.file.missing is None else ():
        for cell in (cell for cell in entry.sheet.texts(column).unique() if cell and is_missing(cell)):
            raise entry.question(
                f"In {entry.name}, '{cell}' under '{column}' may be a subject, or mean that it is not known.",
                {"It is a subject": {"missing": ""}, "It is not known": {"missing": cell}},
            )


def key_column(entry: TableEntry, ids: pd.Index) -> tuple[str | None, int, bool]:
    """The column that holds most of the ids, how many it holds, and whether by their stems."""
    sheet, wanted = entry.sheet, ids.to_series()
    matches: dict[str, tuple[int, bool]] = {}
    for column in named(entry.file.id) if entry.file.id else sheet.of_kind("text", "whole", "fraction"):
        cells = as_ids(sheet.texts(column))
        # Ages and counts can equal numeric ids by chance, but repeat themselves.
        is_likely = column == entry.file.id or hints.names_sample(column)
        if not is_likely and cells.nunique() <= len(cells) * (0.5 if sheet.kinds[column] == "text" else 0.9):
            continue
        exact = 0 if entry.file.join == "stem" else int(is_among(wanted, cells).sum())
        matches[column] = exact, False
        may_be_files = entry.file.join != "id" and not names_subject(column) and sheet.kinds[column] != "fraction"
        if may_be_files and max(count for count, _ in matches.values()) < min(len(ids), len(cells)):
            short, keys = stems(wanted, cells)
            matches[column] = max(matches[column], (int(is_among(short, keys).sum()), True), key=lambda match: match[0])
    most = max((count for count, _ in matches.values()), default=0)
    best = [name for name, (count, _) in matches.items() if most and count >= NEARLY_AS_MANY * most]
    best = [name for name in best if not matches[name][1]] or best
    # Row numbers hold the same values as numeric ids do.
    best = [name for name in best if not hints.may_number_rows(sheet, name)] or best
    if any(not sheet.texts(name).equals(sheet.texts(best[0])) for name in best) and not matches[best[0]][1]:
        raise entry.which("the ids", "id", best)
    return (best[0], *matches[best[0]]) if best else (None, 0, False)


def join_to_samples(entry: TableEntry, ids: pd.Index) -> None:
    """For a table that may give the subjects, or is of one side. Any other must wait until the subjects are known."""
    if entry.file.describes:
        return
    if 2 * is_among(entry.sheet.columns, ids).sum() > len(entry.sheet.columns) > 2 and not entry.given.id:
        raise entry.question(
            f"The columns of {entry.name} are named for samples, so it looks like a matrix of scores.",
            {"It holds scores": {"role": "scores"}, "It holds covariates": {"id": entry.sheet.columns[0]}},
        )
    column, _, by_stem = key_column(entry, ids)
    if column and (entry.file.side in ("probes", "gallery") or not names_subject(column)):
        undecided = entry.file
        entry.know(id=column, join="stem" if by_stem else "id")
        if (subjects := subject_column(entry)) or entry.file.side in ("probes", "gallery"):
            entry.know(subject=subjects, describes="samples")
        else:
            entry.file = undecided


def join_to_either(entry: TableEntry, samples: Samples, ids: pd.Index) -> bool:
    """Subjects 1 to 60 are also among samples 1 to 240. A table describes whichever it covers more fully.

    False for an optional table that joins neither.
    """
    if entry.file.describes and (named(entry.file.id) or entry.file.join == "position"):
        return True
    of_subjects = key_column(entry, samples.subjects[: len(samples.subjects) * (entry.file.describes != "samples")])
    of_samples = key_column(entry, ids[: len(ids) * (entry.file.describes != "subjects")])
    is_by_subject = bool(of_subjects[0]) and names_subject(of_subjects[0] or "") and of_subjects[1] >= of_samples[1]
    is_by_subject |= of_subjects[1] / len(samples.subjects) > of_samples[1] / max(len(ids), 1)
    column, _, by_stem = of_subjects if is_by_subject else of_samples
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
    entry.know(id=column, join="stem" if by_stem else "id", describes="subjects" if is_by_subject else "samples")
    entry.know(subject=NO_COLUMN)
    return True
