"""Giving ids to a matrix that has none, from tables whose rows are in the order of its own."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...errors import InputError
from ...names import ID_WORDS, names_subject, words
from ...wording import counted
from ..sources import SIDES, Source
from .table import ROW_NUMBERS, Table

MADE_ID = "position"
CLASS_NAMES = ("label", "labels", "class", "y", "target")


def positioned(sources: Sequence[Source], tables: Sequence[Table]) -> tuple[list[Source], list[Table]]:
    keyed: dict[Table, Table] = {}
    found = [_positioned(source, tables, keyed) for source in sources]
    return found, [keyed.get(table, table) for table in tables]


def _positioned(source: Source, tables: Sequence[Table], keyed: dict[Table, Table]) -> Source:
    needs_ids = not source.has_own_ids and source.probe_subjects is None
    named = [
        [table for table in tables if name and re.split("/|::", table.name.removesuffix(".gz"))[-1] == name]
        for name in source.described_in
    ]
    usable = [
        table
        for table in tables
        if table.applies_to(source.partition)
        and (
            table.join == "position"
            or (needs_ids and table.join != "stem")
            or _has_a_row_for_each_sample(table, source)
        )
    ]
    if source.lines is not None or not (usable or (needs_ids and all(named))):
        return source
    axes = named if all(named) else _tables_of_axes(source, usable)
    if axes is None:
        return source
    for found, size, side in zip(axes, source.values.shape, ("probe", "gallery sample"), strict=True):
        for table in found:
            if len(table.cells) != size:
                raise InputError(
                    f"{source.name} has {counted(size, side)} and no ids, so {table.name} needs a row for each, in "
                    f"their order. It has {len(table.cells):,}."
                )
    axes = [sorted(found, key=_lists_subjects) for found in axes]
    leads = [found[0] for found in axes]
    lists_subjects = any(map(_lists_subjects, leads))
    ids = []
    for lead, *others in axes:
        if lead not in keyed:
            keyed[lead] = _keyed(lead, lists_subjects)
        ids.append(keyed[lead].texts(keyed[lead].id_column or MADE_ID).to_numpy(dtype=object))
        for table in others:
            if _id_column(table) is None or table.join == "position":
                keyed[table] = replace(
                    table,
                    cells=table.cells.assign(**{MADE_ID: ids[-1]}),
                    id_column=MADE_ID,
                    join="position",
                    subject_column=table.cells.columns[0] if _lists_subjects(table) else table.subject_column,
                )
    is_one_table = leads[0].cells.equals(leads[1].cells)
    has_own_ids = keyed[leads[0]].id_column != MADE_ID
    return replace(
        source,
        probe_ids=ids[0],
        gallery_ids=ids[0] if is_one_table else ids[1],
        why_no_diagonal="",
        has_own_ids=has_own_ids or not is_one_table,
    )


def _has_a_row_for_each_sample(table: Table, source: Source) -> bool:
    """For a matrix that has subjects but no ids, where a table may as well have a row for each subject."""
    if source.has_own_ids or table.join or source.probe_subjects is None or source.gallery_subjects is None:
        return False
    return (
        len(set(source.probe_subjects)) < len(table.cells) == len(source.probe_subjects) == len(source.gallery_subjects)
    )


def _tables_of_axes(source: Source, tables: list[Table]) -> list[list[Table]] | None:
    """The tables of the probes and of the gallery: those that say so, else those with as many rows."""
    rows, columns = source.values.shape
    axes = [
        [table for table in tables if table.side == side]
        or [table for table in tables if table.side is None and len(table.cells) == size]
        for side, size in zip(SIDES, (rows, columns), strict=True)
    ]
    if not all(axes):
        missing = "probes" if not axes[0] else "gallery"
        sizes = ", ".join(f"{table.name} has {len(table.cells):,}" for table in tables)
        raise InputError(
            f"{source.name} has {rows:,} probes and {columns:,} gallery samples but no ids, so tables describe them by "
            f"position. None has a row for each of the {missing} ({sizes}). If its rows are embeddings, or its probes "
            "are the columns, say so."
        )
    for lead, *others in axes:
        for rival in others:
            is_alike = list(rival.cells.columns) == list(lead.cells.columns) and _lists_subjects(
                rival
            ) == _lists_subjects(lead)
            if is_alike and not rival.cells.equals(lead.cells):
                raise InputError(
                    f"Either {lead.name} or {rival.name} could describe the probes of {source.name}. "
                    "Say which side and partition each is for, on the Files page or as 'side' and 'partition' in a "
                    "study.toml."
                )
    return axes


def own_ids(table: Table) -> Table:
    """For the columns beside embeddings, where one called label or class holds the subjects."""
    labels = [name for name in table.cells if str(name).casefold() in CLASS_NAMES and not table.cells[name].is_unique]
    if labels and not any(names_subject(str(name)) for name in table.cells):
        table = replace(table, subject_column=str(labels[0]))
    return _keyed(replace(table, join="position"), _lists_subjects(table), False)


def _lists_subjects(table: Table) -> bool:
    return len(table.cells.columns) == 1 and not table.texts(table.cells.columns[0]).is_unique


def _keyed(table: Table, lists_subjects: bool, mates_by_position: bool = True) -> Table:
    table = _in_order(table)
    if len(table.cells.columns) == 1 and lists_subjects and not table.id_column:
        table = replace(table, subject_column=table.cells.columns[0])
    key, cells = _id_column(table), table.cells
    if key is None:
        numbers = [str(row + 1) for row in range(len(cells))]
        start = table.name.rpartition(".")[0] or table.name
        key, cells = MADE_ID, cells.assign(**{MADE_ID: [f"{start} {number}" for number in numbers]})
        if mates_by_position and not table.subjects_column(key):
            cells = cells.assign(subject=numbers)
    elif not (ids := table.texts(key)).is_unique:
        raise InputError(f"{table.name} has the id '{ids[ids.duplicated()].iloc[0]}' more than once under '{key}'.")
    return replace(table, cells=cells, id_column=key, join="position")


def _id_column(table: Table) -> str | None:
    """The first with a different value in each row that looks like a file name or a code, or is called an id."""

    def fits(name: str) -> bool:
        cells = table.texts(name)
        is_text = cells.str.contains(r"[\d./]").all() and not cells.str.fullmatch(r"[\d/:.,eET +-]+").all()
        is_subjects = names_subject(name) or name == table.subject_column
        is_called_id = bool(set(words(name)) & (ID_WORDS - {"label"})) or len(table.cells.columns) == 1
        return cells.is_unique and not (cells == "").any() and not is_subjects and (is_text or is_called_id)

    return table.id_column or next(filter(fits, table.cells.columns), None)


def _in_order(table: Table) -> Table:
    """A first column that numbers the rows out of order leaves two readings."""
    name = table.id_column or table.cells.columns[0]
    cells = table.texts(name)
    may_number = table.id_column or ROW_NUMBERS.fullmatch(name) or set(words(name)) & ID_WORDS
    if table.join == "position" or not may_number or not cells.str.fullmatch(r"\d{1,9}").all():
        return table
    numbers = cells.astype(int).to_numpy()
    counts_rows = numbers.min() <= 1 and np.array_equal(np.sort(numbers), numbers.min() + np.arange(len(numbers)))
    if not counts_rows or (np.diff(numbers) > 0).all():
        return table
    if table.join != "id":
        raise InputError(
            f"In {table.name}, '{name}' numbers the rows out of order, so either it or their order could be the "
            'matrix\'s. Choose how the table joins on the Files page, or as join = "id" or "position" in a study.toml.'
        )
    return replace(table, cells=table.cells.iloc[np.argsort(numbers)].reset_index(drop=True))
