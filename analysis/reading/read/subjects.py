"""Whose each sample is: by its own file, a pattern in its id, a table, or else the id itself."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...arrays import Ints, factorize
from ...errors import InputError
from ...notes import Caveat
from ...study.covariates import merged
from ...study.scores import Axis
from ...wording import counted
from ..spec import named
from .patterns import match_pattern
from .sources import GALLERY_MARK, Source
from .tables import Table


@dataclass(frozen=True, eq=False)
class Samples:
    ids: pd.Index
    subjects: pd.Index
    subject_of: Ints  # for each id
    places: list[Ints]  # among the ids: of the first source's probes, its gallery, the second's probes, and so on
    axes: list[tuple[Axis, Axis]]  # of each source
    covariates: pd.DataFrame  # from the patterns' other named groups


def all_ids(sources: Sequence[Source]) -> tuple[list[Ints], pd.Index]:
    """The places of each axis's ids among the distinct ones, and those."""
    axes = [axis for source in sources for axis in source.ids]
    codes, ids = factorize(np.concatenate(axes or [np.empty(0, object)]))
    return np.split(codes, np.cumsum([len(axis) for axis in axes])[:-1]), ids


def find_subjects(
    sources: Sequence[Source], patterns: Sequence[str | None], tables: Sequence[Table], notes: list[str]
) -> Samples:
    """`patterns` has one for each source, and `tables` are those that describe samples."""
    places, ids = all_ids(sources)
    plain = ids.str.removesuffix(GALLERY_MARK)
    matched = pd.DataFrame({"subject": None}, index=range(len(ids)), dtype=object)
    # New searches have no known subjects. A probe that is in a gallery too is no such search.
    probes = np.unique(np.concatenate(places[::2]))
    probes = probes[:0] if np.isin(probes, np.concatenate(places[1::2])).any() else probes
    for pattern in dict.fromkeys(filter(None, patterns)):
        rows = np.unique(np.concatenate([own for at, own in enumerate(places) if patterns[at // 2] == pattern]))
        groups = pd.DataFrame(
            match_pattern(pattern, plain[rows].tolist(), set(plain[probes])), index=rows, dtype=object
        )
        matched = matched.combine_first(groups) if matched["subject"].notna().any() else groups.reindex(matched.index)
    tables = [table for table in tables if named(table.file.subject)]
    given = {table.name: table.cells[["subject"]].reindex(table.rows_of(ids)).set_axis(ids) for table in tables}
    listed = merged({name: cells.where(cells != "") for name, cells in given.items()}, ids).get("subject")
    stated = matched.pop("subject").set_axis(ids).fillna({} if listed is None else listed.astype(object))
    are_new = np.array_equal(np.flatnonzero(stated.isna()), probes) and len(probes) > 0
    if are_new and not any(source.subjects for source in sources):
        advice = "They are taken as new searches, whose mates are unknown."
        notes.append(
            Caveat("Only the gallery's subjects are given, and no probe's", f"such as '{ids[probes[0]]}'", advice)
        )
    known = (stated.fillna(plain.to_series(ids)) if are_new or listed is None else stated).to_numpy()
    of_files = [own for source in sources for own in source.subjects or (None, None)]
    owners = [known[rows] if own is None else own for rows, own in zip(places, of_files, strict=True)]
    codes, subjects = factorize(np.concatenate(owners), sort=True)
    if len(missing := ids[np.unique(np.concatenate(places)[codes < 0])]):
        raise InputError(
            f"{counted(len(missing), 'id')} of the scores {'has' if len(missing) == 1 else 'have'} no row with a "
            f"subject in {tables[0].name}, starting with '{missing[0]}'. Add the rows, or choose other columns than "
            f"'{tables[0].file.id}' and '{tables[0].file.subject}'."
        )
    subject_of = np.empty(len(ids), np.intp)
    subject_of[np.concatenate(places)] = codes
    if listed is not None:
        pairs = pd.DataFrame({"listed": listed, "used": subject_of}).dropna().drop_duplicates()
        if not (pairs["listed"].is_unique and pairs["used"].is_unique):
            statement = f"{tables[0].name} groups the samples into other subjects than the scores or the pattern do"
            notes.append(Caveat(statement, advice="Its subjects are not used."))
    sides = iter(np.split(codes, np.cumsum([len(own) for own in places])[:-1]))
    axes = [(Axis(source.ids[0], next(sides)), Axis(source.ids[1], next(sides))) for source in sources]
    return Samples(ids, subjects, subject_of, places, axes, matched.set_axis(ids).astype("category"))
