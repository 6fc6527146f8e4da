"""A list of scored pairs as sources."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..arrays import Bools, Ints, Texts, factorize
from ..errors import InputError
from ..study.sources import Lines, Source
from ..wording import counted
from .hints import Holds
from .list_columns import MATED, NON_MATED, Listing, label_key
from .values import typed

NEVER_BLANK = ("probe", "gallery", "label", "probe_subject", "gallery_subject", "algorithm", "partition")


@dataclass(frozen=True, eq=False)
class ListedPairs:
    """A list as it was read."""

    name: str
    roles: pd.DataFrame
    covariates: pd.DataFrame
    notes: tuple[str, ...]


def read_rows(listing: Listing, holds: Holds | None = None) -> ListedPairs:
    sheet, roles = listing.sheet, listing.columns.roles
    numbers = [roles["score"]] if "score" in roles else []
    texts = [column for column in sheet.columns if column not in numbers]
    frame = sheet.read(texts, numbers)
    found = pd.DataFrame({role: frame[sheet.title(column)] for role, column in roles.items()})
    notes: list[str] = []
    if "assigned" in found:
        found["assigned"] = ~found["assigned"].str.casefold().isin(["0", "false"])
    for role in filter(roles.__contains__, NEVER_BLANK):
        is_blank = (found[role] == "") & (found.get("assigned", True) if role == "gallery" else True)
        if is_blank.any():
            raise InputError(
                f"Pair {int(is_blank.argmax()) + 1:,} of {sheet.name} has nothing under '{sheet.title(roles[role])}'."
            )
    if "error" in found and "score" in found:
        found["score"] = found["score"].where(found["error"].isin(["0", ""]))
    if holds or "label" in found:
        found["label"] = holds == "mated" if holds else _labels(sheet.name, found["label"])
    covariates = {}
    for column in texts:
        if column not in roles.values() and sheet.header[column]:
            values, remarks = typed(frame[sheet.title(column)], sheet.locale)
            notes += [f"{sheet.name}: {remark}" for remark in remarks]
            if values is not None:
                covariates[sheet.title(column)] = values
    return ListedPairs(sheet.name, found, pd.DataFrame(covariates, index=frame.index), tuple(notes))


def stacked(parts: Sequence[ListedPairs]) -> ListedPairs:
    """The mated and the non-mated pairs of one algorithm, which came in separate files."""
    if len(parts) == 1:
        return parts[0]
    if len({"probe" in part.roles for part in parts}) > 1:
        raise InputError(f"Of {parts[0].name} and {parts[1].name}, only one has ids. Give them in both, or in neither.")
    roles = pd.concat([part.roles for part in parts], join="inner", ignore_index=True)
    covariates = pd.concat([part.covariates for part in parts], ignore_index=True)
    categories = {name: "category" for name, column in covariates.items() if column.dtype.kind == "O"}
    return ListedPairs(parts[0].name, roles, covariates.astype(categories), sum((part.notes for part in parts), ()))


def sources_of(rows: ListedPairs, knows_sides: bool) -> Iterator[Source]:
    """One for each algorithm and partition that the list names."""
    splits = [role for role in ("algorithm", "partition") if role in rows.roles]
    for key, part in rows.roles.groupby(splits, sort=False) if splits else [((), rows.roles)]:
        source = _source(rows, part, knows_sides)
        named = dict(zip(splits, map(str, key), strict=True))
        yield replace(source, algorithm=named.get("algorithm"), partition=named.get("partition"))


def _source(listed: ListedPairs, part: pd.DataFrame, knows_sides: bool) -> Source:
    name, notes = listed.name, list(listed.notes)
    # Probes come first, so that a search with no candidate at all still counts as a search.
    rows, probe_ids, probe_subjects, renamed = _samples(name, part, "probe")
    if "assigned" in part:
        rows, part = rows[part["assigned"]], part[part["assigned"]]
        if failed := len(probe_ids) - len(np.unique(rows)):
            notes.append(f"{name}: {counted(failed, 'search', 'searches')} gave no candidate.")
        if part.empty:
            raise InputError(f"In {name}, no search has a candidate.")
    columns, gallery_ids, gallery_subjects, _ = _samples(name, part, "gallery")
    left_out = ~part["attack"].str.casefold().isin(["", "none", "nan"]).to_numpy() if "attack" in part else None
    if left_out is not None and left_out.any():
        notes.append(f"{name}: {counted(int(left_out.sum()), 'attack')} count as neither mated nor non-mated.")
    lines = Lines(
        rows,
        columns,
        part["label"].to_numpy(bool) if "label" in part else None,
        listed.covariates.loc[part.index].reset_index(drop=True),
        left_out,
        has_ids="probe" in part,
        knows_sides=knows_sides,
        ranked="rank" in part,
    )
    return Source(
        name,
        part["score"].to_numpy(),
        probe_ids,
        gallery_ids,
        lines=lines,
        probe_subjects=probe_subjects,
        gallery_subjects=gallery_subjects,
        diagonal="mated" if renamed else None,
        notes=tuple(notes),
    )


def _samples(name: str, part: pd.DataFrame, side: str) -> tuple[Ints, Texts, Texts | None, bool]:
    """Each line's sample, the samples' ids and subjects, and whether the subjects had to go into the ids."""
    if side not in part:
        return np.zeros(len(part), np.int8), np.array([f"(no {side} id)"], dtype=object), None, False
    codes, ids = factorize(part[side])
    if f"{side}_subject" not in part:
        return codes, ids.to_numpy(dtype=object), None, False
    subject_codes, subjects = factorize(part[f"{side}_subject"])
    # bob's files may label every probe "x", or number each subject's samples from 1.
    if renamed := len(ids) < len(subjects):
        codes, ids = factorize(part[f"{side}_subject"] + "/" + part[side])
    owners = np.empty(len(ids), np.intp)
    owners[codes] = subject_codes
    if (wrong := np.flatnonzero(owners[codes] != subject_codes)).size:
        raise InputError(f"In {name}, the {side} '{ids[codes[wrong[0]]]}' belongs to more than one subject.")
    return codes, ids.to_numpy(dtype=object), subjects.to_numpy(dtype=object)[owners], renamed


def _labels(name: str, column: "pd.Series[str]") -> Bools:
    codes, found = factorize(column)
    for cell in found:
        if label_key(cell) not in MATED | NON_MATED:
            raise InputError(
                f"In {name}, the label '{cell}' says neither mated (1, target) nor non-mated (0, nontarget)."
            )
    mated: Bools = np.array([label_key(cell) in MATED for cell in found])[codes]
    return mated
