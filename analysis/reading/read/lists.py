"""Lists of pairs, in their several layouts, as sources."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ...arrays import Ints, Texts, factorize
from ...errors import InputError
from ...notes import Caveat
from ...study.study import check_counts
from ...wording import counted
from ..formats.cells import is_number, value_of
from ..formats.sheet import Sheet
from ..formats.text import TextSheet
from ..spec import LabelFile, named
from .sources import Lines, Source
from .values import as_ids, covariates

TEXT_ROLES = ("probe", "gallery", "label", "probe_subject", "gallery_subject", "algorithm", "partition")
NON_MATED, MATED, ATTACK = range(3)


def label_key(cell: str) -> str:
    """What all spellings of a label have in common."""
    if is_number(cell):
        return f"{value_of(cell):g}"
    return re.sub("[-_ ]", "", cell.casefold()) or cell


def read_list(sheet: Sheet, file: LabelFile, notes: list[str]) -> Iterator[Source]:
    """One source for each score column, and for each algorithm and partition that the list names."""
    pairs, scores = LAYOUTS[file.layout or "list"](sheet, file)
    if holds := getattr(file, "holds", None):
        pairs["label"] = np.int8(MATED if holds == "mated" else NON_MATED)
    described = covariates(sheet, file, notes) if file.layout == "list" else pd.DataFrame()
    splits = [role for role in ("algorithm", "partition") if role in pairs]
    parts: Any = pairs.groupby(splits, sort=False) if splits else [((), pairs)]
    algorithms, partitions = (pairs[role].nunique() if role in pairs else 1 for role in ("algorithm", "partition"))
    check_counts(sheet.name, algorithms * len(scores), partitions, (parts.ngroups if splits else 1) * len(scores))
    for key, part in parts:
        source, kept = _source(sheet.name, part, described, notes)
        source = replace(source, **dict(zip(splits, map(str, key), strict=True)))  # type: ignore[arg-type]
        for column, values in (scores or {"": np.full(len(pairs), np.nan)}).items():
            yield replace(source, values=values if len(kept) == len(values) else values[kept], column=column)


# The role of each line's cells, and the scores by their column.
Listing = tuple[pd.DataFrame, dict[str, np.ndarray]]


def _row_for_each_pair(sheet: Sheet, file: LabelFile) -> Listing:
    check_counts(sheet.name, len(named(file.score_column)), 1, 1)
    scores = {column: sheet.numbers(column) for column in named(file.score_column)}
    pairs = pd.DataFrame(index=range(len(next(iter(scores.values())) if scores else sheet.texts(sheet.columns[0]))))
    for column in named(file.assigned_column):
        pairs["assigned"] = ~as_ids(sheet.texts(column)).str.lower().isin(["0", "false"])
    for role in TEXT_ROLES:
        for column in named(getattr(file, f"{role}_column")):
            cells = as_ids(sheet.texts(column))
            if (is_blank := (cells == "") & (pairs.get("assigned", True) if role == "gallery" else True)).any():
                raise InputError(f"Pair {int(is_blank.argmax()) + 1:,} of {sheet.name} has nothing under '{column}'.")
            pairs[role] = pairs[role] + ":" + cells if role in pairs else cells
    if "label" in pairs:
        labels = (file.non_mated_label, file.mated_label, file.attack_label)
        meanings = {label_key(value): meaning for meaning, values in enumerate(labels) for value in values or ()}
        codes, values = factorize(pairs["label"])
        pairs["label"] = np.array([meanings[label_key(value)] for value in values], np.int8)[codes]
    for column in named(file.attack_column):
        pairs["attack"] = ~sheet.texts(column).str.casefold().isin(["", "none", "nan"])
    for column in named(file.error_column):
        has_worked = as_ids(sheet.texts(column)).isin(["0", ""]).to_numpy()
        scores = {name: np.where(has_worked, values, np.nan) for name, values in scores.items()}
    return pairs.assign(ranked=True) if named(file.rank_column) else pairs, scores


def _candidates(sheet: Sheet, file: LabelFile) -> Listing:
    """A row for each search, with a candidate and a score for each rank."""
    gallery = np.column_stack([as_ids(sheet.texts(column)) for column in named(file.gallery_column)])
    scores = np.column_stack([sheet.numbers(column) for column in named(file.score_column)]).ravel()
    probes = as_ids(sheet.texts(named(file.probe_column)[0])).repeat(gallery.shape[1]).to_numpy()
    pairs = pd.DataFrame({"probe": probes, "gallery": gallery.ravel(), "ranked": True})
    pairs["assigned"] = ~(pairs["gallery"].isin(["", "NA"]) & np.isnan(scores))
    return pairs, {named(file.score_column)[0]: scores}


def _two_columns(sheet: Sheet, file: LabelFile) -> Listing:
    """The mated scores beside the non-mated ones. The shorter column ends in blanks."""
    columns = [pd.Series(sheet.numbers(column)) for column in named(file.score_column)]
    mated, non_mated = (column.loc[: column.last_valid_index()] for column in columns)
    labels = np.repeat([MATED, NON_MATED], [len(mated), len(non_mated)])
    return pd.DataFrame({"label": labels}), {"": np.concatenate([mated, non_mated])}


def _one_row(sheet: Sheet, file: LabelFile) -> Listing:
    scores = sheet.grid([], sheet.columns)[0].ravel()
    return pd.DataFrame(index=range(len(scores))), {"": scores}


def _lfw(sheet: Sheet, file: LabelFile) -> Listing:
    """Its pictures are named like Ann_Lee_0001. The first line counts the folds and their pairs."""
    pairs = []
    for row in sheet.all_rows() if isinstance(sheet, TextSheet) else ():
        cells = list(filter(None, row))
        if len(cells) in (3, 4):
            one, other = cells[0], cells[0 if len(cells) == 3 else 2]
            pairs.append((f"{one}_{cells[1]:0>4}", f"{other}_{cells[-1]:0>4}", one, other, int(len(cells) == 3)))
        elif pairs:
            raise InputError(f"{sheet.name} has a row that starts with '{cells[0]}', and is no pair of LFW's.")
    if not pairs:
        raise InputError(f"{sheet.name} has no pairs as LFW writes them.")
    return pd.DataFrame(pairs, columns=["probe", "gallery", "probe_subject", "gallery_subject", "label"]), {}


LAYOUTS = {
    "list": _row_for_each_pair,
    "candidates": _candidates,
    "two_columns": _two_columns,
    "one_row": _one_row,
    "lfw": _lfw,
}


def _source(name: str, pairs: pd.DataFrame, described: pd.DataFrame, notes: list[str]) -> tuple[Source, Ints]:
    """Still without its scores, and the lines that it keeps."""
    # Probes come first, so that a search with no candidate at all still counts as a search.
    rows, probe_ids, probe_subjects = samples_of(name, pairs, "probe")
    if "assigned" in pairs:
        rows, pairs = rows[pairs["assigned"]], pairs[pairs["assigned"]]
        if pairs.empty:
            raise InputError(f"In {name}, no search has a candidate.")
        if failed := len(probe_ids) - len(np.unique(rows)):
            notes.append(Caveat(f"In {name}, {counted(failed, 'search', 'searches')} gave no candidate"))
    columns, gallery_ids, gallery_subjects = samples_of(name, pairs, "gallery")
    labels = pairs["label"].to_numpy() if "label" in pairs else None
    is_attack = np.zeros(len(pairs), bool) if labels is None else labels == ATTACK
    if "attack" in pairs:
        is_attack |= pairs["attack"].to_numpy()
    if attacks := int(is_attack.sum()):
        notes.append(Caveat(f"{name} has {counted(attacks, 'attack')}, left out as neither mated nor non-mated"))
    described = described.reindex(pairs.index).reset_index(drop=True)
    mated = None if labels is None else labels == MATED
    lines = Lines(rows, columns, mated, described, is_attack if attacks else None, "ranked" in pairs)
    subjects = None if probe_subjects is None or gallery_subjects is None else (probe_subjects, gallery_subjects)
    ids, kept = (probe_ids, gallery_ids), pairs.index.to_numpy()
    return Source(name, np.empty(0), ids, has_ids="gallery" in pairs, subjects=subjects, lines=lines), kept


def samples_of(name: str, pairs: pd.DataFrame, side: str) -> tuple[Ints, Texts, Texts | None]:
    """Each line's sample, and the samples' ids and subjects."""
    if side not in pairs:
        return np.zeros(len(pairs), np.int8), np.array([f"(no {side} id)"], dtype=object), None
    codes, ids = factorize(pairs[side])
    if f"{side}_subject" not in pairs:
        return codes, ids.to_numpy(dtype=object), None
    subject_codes, subjects = factorize(pairs[f"{side}_subject"])
    # bob's files may label every probe "x", or number each subject's samples from 1.
    if len(ids) < len(subjects):
        codes, ids = factorize(pairs[f"{side}_subject"] + f"/{side} " + pairs[side])
    owners = np.empty(len(ids), np.intp)
    owners[codes] = subject_codes
    if (wrong := np.flatnonzero(owners[codes] != subject_codes)).size:
        raise InputError(f"In {name}, the {side} '{ids[codes[wrong[0]]]}' belongs to more than one subject.")
    return codes, ids.to_numpy(dtype=object), subjects.to_numpy(dtype=object)[owners]
