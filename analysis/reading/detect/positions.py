"""Which tables are in the order of a matrix that has no ids. One that can join by its ids never does so by position."""

from collections.abc import Sequence
from itertools import product

import pandas as pd

from ...arrays import is_among
from ...names import names_subject
from ...wording import joined, listed
from ..formats.file import cited_name
from ..formats.signature_sets import FORMAT
from ..read.sources import Source
from ..read.tables import Table, row_numbers
from ..read.values import as_ids
from ..spec import NO_COLUMN, SIDES, ScoreFile, Side, named, used_columns
from . import hints
from .decisions import Entry, Keys, TableEntry
from .joins import subject_column


def decide_positions(scores: Entry[ScoreFile], source: Source, tables: Sequence[TableEntry]) -> None:
    """Find the tables that are in the order of a matrix's rows or columns, with their ids and subjects."""
    if source.lines:
        return
    tables = [table for table in tables if Table(table.sheet, table.file).applies_to(source)]
    rows, columns = source.shape
    sets = scores.sheet.described_in[:: -1 if scores.file.probes == "columns" else 1]
    for table in tables:
        if (name := cited_name(table.name)) in sets:
            if sets[0] == sets[1]:
                table.file = table.file.changed(side="both")
            table.know(join="position", side=SIDES[sets.index(name)], describes="samples")
        elif table.file.join == "position" and source.has_ids:
            side = "probes" if table.sheet.row_count == rows else "gallery"
            table.know(side="both" if rows == columns else side, describes="samples")
    if source.has_ids:
        return
    _check_no_ids_go_unused(scores, source, tables)
    if source.subjects:
        subjects = pd.Index([*source.subjects[0], *source.subjects[1]]).unique()
        tables = [table for table in tables if table.file.join == "position" or not _column_with(table, subjects)]
    tables = [table for table in tables if table.file.join != "stem" and table.file.describes != "subjects"]
    axes = [_fitting(tables, side, size) for side, size in zip(SIDES, source.shape, strict=True)]
    if not all(axes) and not source.subjects and not all(table.file.optional for table in tables):
        sizes = listed(f"{table.name} has {table.sheet.row_count:,}" for table in tables)
        raise scores.question(
            f"{source.name} has {rows:,} probes and {columns:,} gallery samples but no ids, so tables describe them by "
            f"position. None has a row for each of the {'gallery' if axes[0] else 'probes'} ({sizes}).",
            {"Its rows are embeddings": {"metric": "cosine"}, "Its probes are the columns": {"probes": "columns"}},
        )
    # If one side's bare list repeats itself, both sides' lists are of subjects.
    lists = [table.sheet.texts(table.sheet.columns[0]) for table in tables if len(table.sheet.columns) == 1]
    lists_subjects = axes[0] != axes[1] and not all(cells.is_unique for cells in lists)
    for side, fitting in zip(SIDES, axes, strict=True):
        ordered = _in_order(source, fitting, lists_subjects)
        for table in ordered:
            table.know(side="both" if table in axes[0] and table in axes[1] else side, describes="samples")
        if not (source.subjects or scores.file.subject_pattern or scores.file.labels):
            _find_subjects(ordered)


def _check_no_ids_go_unused(scores: Entry[ScoreFile], source: Source, tables: Sequence[TableEntry]) -> None:
    """A variable or a column beside the scores that has a table's values may be their ids."""
    sheet, used = scores.sheet, used_columns(scores.file)
    names = [name for name, vector in sheet.vectors.items() if len(vector) in source.shape]
    if source.embeddings:
        names += [name for name in scores.free if sheet.kinds[name] in ("text", "whole")]
    names = [name for name in names if name not in used and sheet.texts(name).is_unique]
    for name, table in product(names, tables):
        if table.given.join != "position" and _column_with(table, sheet.texts(name)):
            keys: Keys = {"id": name} if source.embeddings else {"probe_column": name, "gallery_column": ...}
            raise scores.question(
                f"{source.name} has no ids, but its '{name}' has values that {table.name} has too. To join by "
                "position all the same, choose that for the table (--join position).",
                {"They are the ids": keys},
            )


def _fitting(tables: Sequence[TableEntry], side: Side, size: int) -> list[TableEntry]:
    """Those that are said to be of this side, and those that have as many rows. Beside the first, others join by id."""
    own = [table for table in tables if table.file.side == side]
    return own or [table for table in tables if table.file.side in (None, "both") and table.sheet.row_count == size]


def _column_with(table: TableEntry, ids: "pd.Index | pd.Series[str]") -> str | None:
    """The column that has a different value in each row, most of which are these ids."""
    for name in table.sheet.of_kind("text", "whole"):
        if (cells := as_ids(table.sheet.texts(name))).is_unique and is_among(cells, ids).mean() > 0.5:
            return name
    return None


def _in_order(source: Source, tables: list[TableEntry], lists_subjects: bool) -> list[TableEntry]:
    """The tables of one axis that join by position. A bare list of ids gives the order to those that have more."""
    ids = {table: _id_column(table, lists_subjects) for table in tables}

    def claim_to_lead(table: TableEntry) -> tuple[bool, ...]:
        has_subjects = bool(named(table.file.subject)) or any(map(names_subject, table.free))
        return table.file.join == "position", bool(ids[table]), len(table.sheet.columns) == 1, has_subjects

    ordered: list[TableEntry] = []
    for table in sorted(tables, key=claim_to_lead, reverse=True):
        if ordered and _joins_by_id(source, ordered[0], table):
            continue
        if table.file.join in (None, "id"):
            _decide_order(source, table, ids[table])
        table.know(id=ids[table] or NO_COLUMN)
        subject_column(table)
        ordered.append(table)
    return ordered


def _joins_by_id(source: Source, lead: TableEntry, table: TableEntry) -> bool:
    """Whether a further table joins the one that gives the order, instead of being in that order itself."""
    known = [as_ids(lead.sheet.texts(name)) for name in named(lead.file.id, lead.file.subject)]
    links = [(cells, as_ids(table.sheet.texts(name))) for cells in known if (name := _column_with(table, cells))]
    is_reordered = any(theirs.is_unique and not theirs.equals(own) for theirs, own in links)
    if table.file.join == "row_number" or (table.file.join == "position" and not is_reordered):
        return False
    is_lead = lead.given.join == "position" or (len(lead.sheet.columns) == 1 < len(table.sheet.columns))
    if links and table.file.join != "position" and (is_lead or not is_reordered):
        return True
    is_rival = links or (table.sheet.columns == lead.sheet.columns and table.sheet.has_header)
    if is_rival or (named(lead.file.id) and _id_column(table, False)) or table.file.join == "id":
        raise table.question(
            f"Either {lead.name} or {table.name} could be in the order of {source.name}, and they "
            f"{'differ' if is_rival else 'have no id in common'}.",
            {f"{table.name} is of the {side}": {"side": side} for side in SIDES if not source.embeddings}
            | ({} if table.file.join else {"It is in that order": {"join": "position"}})
            | {"It is of another partition": {"partition": ...}},
        )
    return False


def _id_column(table: TableEntry, lists_subjects: bool) -> str | None:
    """The first with a different value in each row that looks like a file name or a code, or is called an id."""
    sheet = table.sheet
    if table.file.id or sheet.format == FORMAT:
        return next(iter(named(table.file.id or sheet.columns[0])), None)
    is_bare_list = len(sheet.columns) == 1 and not lists_subjects and not hints.said_by(table.name) & hints.CLASS_WORDS
    for name in table.free:
        cells, kind = sheet.texts(name), sheet.kinds[name]
        is_of_subjects = names_subject(name) or hints.is_made_of(name, hints.CLASS_WORDS)
        if is_of_subjects or not cells.is_unique or (cells == "").any():
            continue
        is_called_id = hints.names_sample(name) and not hints.ROW_NUMBERS.fullmatch(name)
        is_listed = is_bare_list and (kind == "text" or (kind == "whole" and not sheet.has_header))
        is_code = cells.str.contains(r"[\d./]").all() and not cells.str.fullmatch(r"[\d/:.,eET +-]+").all()
        if is_called_id or is_listed or (is_code and len(sheet.columns) > 1):
            return name
    return None


def _decide_order(source: Source, table: TableEntry, ids: str | None) -> None:
    """Assume that a table's rows are in the scores' order, unless a column numbers them otherwise."""
    sheet, is_by_id = table.sheet, table.file.join == "id"
    columns = [name for name in sheet.columns if is_by_id or name == ids or hints.may_number_rows(sheet, name)]
    for column in named(table.file.id) or columns:
        if (numbers := row_numbers(sheet.texts(column))) is None:
            continue
        if is_by_id:
            table.file = table.file.changed(join="row_number", id=column)
            return
        if (numbers[1:] < numbers[:-1]).any() and len(sheet.columns) > 1:
            by_numbers = {"join": "row_number", "id": column}
            raise table.question(
                f"In {table.name}, '{column}' numbers the rows out of order, so either it or their order could be "
                f"that of {source.name}.",
                {"The rows' order": {"join": "position"}, f"The numbers in '{column}'": by_numbers},
            )
    if is_by_id:
        text = f"{source.name} has no ids by which {table.name} could join, and no column numbers its rows."
        raise table.question(text, {"Its rows are in the order of the scores": {"join": "position"}})
    statement = f"The rows of {table.name} were taken to be in the order of {source.name}, which has no ids"
    table.assume(statement, {"join": "row_number"}, join="position")


def _find_subjects(tables: list[TableEntry]) -> None:
    """Where no column is called the subject, take one that is called label or class, or a list without a header."""
    if any(named(table.file.subject) for table in tables):
        return
    tables = [table for table in tables if not table.file.subject]
    named_so = [(table, name) for table in tables for name in table.free if hints.is_made_of(name, hints.CLASS_WORDS)]
    lists = [(table, table.free[0]) for table in tables if not table.sheet.has_header and len(table.free) == 1]
    likely = [(table, name) for table, name in lists if hints.said_by(table.name) & hints.CLASS_WORDS]
    options = named_so or likely or [(table, name) for table, name in lists if table.sheet.kinds[name] != "fraction"]
    if not options:
        return
    table, name = options[0]
    if len(options) > 1:
        rivals = joined([f"'{column}' in {rival.name}" for rival, column in options], "or")
        answers = {name: {"subject": name}, "Another": {"subject": NO_COLUMN}}
        raise table.question(f"Either {rivals} could hold the subjects.", answers)
    table.assume(f"In {table.name}, '{name}' was taken as the subject", {"subject": NO_COLUMN}, subject=name)
