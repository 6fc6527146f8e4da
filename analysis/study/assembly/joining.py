"""Finding each sample's subject and covariates, from tables and from patterns in the ids."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
import pandas as pd
import regex

from ...arrays import Ints, Texts, factorize
from ...errors import InputError
from ...names import names_subject
from ...wording import counted
from ..covariates import Band, Covariates
from ..sources import SIDES, Source
from .implied import implied_subjects
from .keys import GALLERY_MARK
from .table import Table
from .table_join import TableJoin, excused

PATTERN_SECONDS, PATTERN_SECONDS_PER_ID = 2, 1e-4


@dataclass(frozen=True, eq=False)
class Joined:
    subjects: Texts
    # Per source: the probes' subjects, the gallery's, and whether its ids name samples and not subjects.
    subject_codes: list[tuple[Ints, Ints, bool]]
    covariates: Covariates
    notes: tuple[str, ...]


def join(sources: Sequence[Source], tables: Sequence[Table], bands: Sequence[Band]) -> Joined:
    axes = [axis for source in sources for axis in (source.probe_ids, source.gallery_ids)]
    sample_codes, ids = factorize(np.concatenate(axes))
    places = np.split(sample_codes, np.cumsum([len(axis) for axis in axes])[:-1])
    notes = [note for source in sources for note in source.notes]
    positional = any(not source.has_own_ids and source.probe_subjects is not None for source in sources)

    keys = [table.joining_column(ids) for table in tables]
    is_per_sample = [matches > 0 and not names_subject(key) and not positional for key, matches in keys]
    sample_tables = [(table, key) for table, (key, _) in compress(zip(tables, keys, strict=True), is_per_sample)]
    from_patterns = _match_patterns(sources, places, ids)
    known = _subjects_of_ids(ids, from_patterns.pop("subject"), sample_tables, sources)

    names_subjects = any(table.subjects_column(key) for table, key in sample_tables)
    given = [subjects for source in sources for subjects in _own_subjects(source, names_subjects, notes)]
    per_axis = [known[place] if subjects is None else subjects for place, subjects in zip(places, given, strict=True)]
    codes, subjects = factorize(np.concatenate(per_axis), sort=True)
    subject_of_sample = np.empty(len(ids), np.intp)
    subject_of_sample[sample_codes] = codes

    # Subjects 1 to 60 are also among samples 1 to 240. Such a table describes whichever it covers more fully.
    for index, (table, (key, matches)) in enumerate(zip(tables, keys, strict=True)):
        if is_per_sample[index] and not table.subjects_column(key):
            is_per_sample[index] = matches / len(ids) >= subjects.isin(table.texts(key)).mean()
    sample_tables = [(table, key) for table, (key, _) in compress(zip(tables, keys, strict=True), is_per_sample)]
    per_sample = [
        from_patterns.astype("category"),
        *(_typed_rows(*pair, ids, notes) for pair in sample_tables),
    ]
    subject_tables = [
        (table, _subject_key(table, subjects, ids))
        for table, chosen in zip(tables, is_per_sample, strict=True)
        if not chosen
    ]
    per_subject = [_typed_rows(*pair, subjects, notes) for pair in subject_tables]
    covariates = _merge_levels(_merge(per_subject, subjects), _merge(per_sample, ids), subject_of_sample, bands)
    of_sides: dict[str, pd.Index] = {
        side: ids[np.unique(np.concatenate(places[start::2]))] for start, side in enumerate(SIDES)
    }
    joins = [
        *(TableJoin.of(table, key, of_sides.get(table.side or "", ids), "sample") for table, key in sample_tables),
        *(TableJoin.of(table, key, subjects, "subject") for table, key in subject_tables),
    ]
    joins = excused(joins)
    notes += [found.gap for found in joins if len(found.without_row)]
    axis_codes = np.split(codes, np.cumsum([len(axis) for axis in axes])[:-1])
    subject_codes = [
        (probes, gallery, _ids_name_samples(source, probes, gallery))
        for source, probes, gallery in zip(sources, axis_codes[::2], axis_codes[1::2], strict=True)
    ]
    return Joined(subjects.to_numpy(dtype=object), subject_codes, replace(covariates, joins=tuple(joins)), tuple(notes))


def _own_subjects(source: Source, table_names_them: bool, notes: list[str]) -> tuple[Texts | None, Texts | None]:
    """Those that its file gives or, where nothing else does, that its labels imply."""
    is_open = source.probe_subjects is None and not source.subject_pattern and not table_names_them
    if not is_open or (implied := implied_subjects(source)) is None:
        return source.probe_subjects, source.gallery_subjects
    note = f"The subjects, such as '{implied[1][0]}', are those that the labels imply."
    if alone := int(((implied[0] == source.probe_ids) & ~pd.Index(implied[0]).isin(implied[1])).sum()):
        note += f" Each of {counted(alone, 'probe')} with no mate counts as a subject of its own."
    notes += [note] * (note not in notes)
    return implied


def _ids_name_samples(source: Source, probes: Ints, gallery: Ints) -> bool:
    """Whether some subject goes by more than one id."""
    if not source.has_own_ids:
        return len(np.unique(probes)) < len(probes) or len(np.unique(gallery)) < len(gallery)
    ids = pd.unique(np.concatenate([source.probe_ids, source.gallery_ids]))
    return len(np.union1d(probes, gallery)) < len(ids)


def _match_patterns(sources: Sequence[Source], places: list[Ints], ids: pd.Index) -> pd.DataFrame:
    """The subject and the other named groups of each id that a pattern applies to."""
    found = pd.DataFrame({"subject": None}, index=ids, dtype=object)
    for pattern in dict.fromkeys(source.subject_pattern for source in sources if source.subject_pattern):
        chosen = [place for index, place in enumerate(places) if sources[index // 2].subject_pattern == pattern]
        rows = np.unique(np.concatenate(chosen))
        for name, values in _match(pattern, ids[rows].tolist()).items():
            column = found[name].to_numpy(copy=True) if name in found else np.full(len(ids), None)
            column[rows] = values
            found[name] = column
    return found


def _match(text: str, ids: list[str]) -> dict[str, list[str | None]]:
    try:
        pattern = regex.compile(text)
    except (regex.error, OverflowError, RecursionError) as error:
        raise InputError(f"The subject pattern '{text}' is not a regular expression: {error}.") from None
    subject_group = pattern.groupindex.get("subject", min(pattern.groups, 1))
    ids = [name.removesuffix(GALLERY_MARK) for name in ids]
    deadline = time.monotonic() + PATTERN_SECONDS + len(ids) * PATTERN_SECONDS_PER_ID
    try:
        found = [pattern.search(name, timeout=max(deadline - time.monotonic(), 1e-6)) for name in ids]
    except TimeoutError:
        raise InputError(
            f"The subject pattern '{text}' takes too long. Avoid a repetition within a repetition."
        ) from None
    matches = [match for match in found if match and match[subject_group]]
    if len(matches) < len(ids):
        matched = {match.string for match in matches}
        raise InputError(
            f"The subject pattern '{text}' finds no subject in {counted(len(ids) - len(matches), 'id')}, "
            f"starting with '{next(name for name in ids if name not in matched)}'."
        )
    groups = {name: group for name, group in pattern.groupindex.items() if group != subject_group}
    return {name: [match[group] for match in matches] for name, group in {"subject": subject_group, **groups}.items()}


def _subjects_of_ids(
    ids: pd.Index, from_patterns: "pd.Series", tables: list[tuple[Table, str]], sources: Sequence[Source]
) -> Texts:
    """From a pattern where there is one, else from a table. With neither, an id is its own subject."""
    naming = [(table, key, column) for table, key in tables if (column := table.subjects_column(key))]
    given = [
        Table(table.name, table.cells.assign(**{column: table.texts(column)})).rows_by(key, ids)[[column]]
        .set_axis(["subject"], axis=1).replace("", None)
        for table, key, column in naming
    ]  # fmt: skip
    if not given or all(source.probe_subjects is not None for source in sources):
        return np.where(from_patterns.notna(), from_patterns.to_numpy(), ids.to_numpy(dtype=object))
    subjects = from_patterns.fillna(_merge(given, ids)["subject"].astype(object))
    missing = ids[subjects.isna().to_numpy()]
    if len(missing):
        table, key, column = naming[0]
        raise InputError(
            f"{counted(len(missing), 'id')} of the scores {'has' if len(missing) == 1 else 'have'} no row with a "
            f"subject in {table.name}, starting with '{missing[0]}'. Add the rows, or choose other columns than "
            f"'{key}' and '{column}'."
        )
    return subjects.to_numpy(dtype=object)


def _subject_key(table: Table, subjects: pd.Index, ids: pd.Index) -> str:
    key, matches = table.joining_column(subjects)
    if not matches:
        example = f"'{key}' starts with '{table.texts(key).iloc[0]}'" if len(table.cells) else "it has no rows"
        raise InputError(
            f"{table.name} does not join the scores: none of its rows has one of their ids, such as '{ids[0]}' "
            f"({example}). Choose its id column or, if it has a row for each subject, give a subject pattern."
        )
    return key


def _typed_rows(table: Table, key: str, ids: pd.Index, notes: list[str]) -> pd.DataFrame:
    rows = table.rows_by(key, ids)
    columns = {}
    for name in rows.columns.drop([key, table.subjects_column(key)], errors="ignore"):
        column, remarks = table.typed(rows[name])
        notes += [f"{table.name}: {remark}" for remark in remarks]
        if column is not None:
            columns[name] = column
    return pd.DataFrame(columns, index=rows.index)


def _merge(frames: Sequence[pd.DataFrame], ids: pd.Index) -> pd.DataFrame:
    """Tables may each hold some of the columns or some of the rows, but must agree where they overlap."""
    merged: dict[str, pd.Series] = {}
    for frame in frames:
        for name in frame.columns:
            column = frame[name].reindex(ids)
            merged[name] = _fill_in(merged[name], column) if name in merged else column
    return pd.DataFrame(merged, index=ids)


def _fill_in(earlier: "pd.Series", later: "pd.Series") -> "pd.Series":
    one, other = earlier.astype(object), later.astype(object)
    differ = one.notna() & other.notna() & (one != other)
    if differ.any():
        first = str(differ.idxmax())
        raise InputError(f"Two tables disagree on '{earlier.name}' of '{first}': '{one[first]}' and '{other[first]}'.")
    filled = one.where(one.notna(), other).infer_objects()
    return filled if filled.dtype.kind in "iufM" else filled.map(str, na_action="ignore").astype("category")


def _merge_levels(
    per_subject: pd.DataFrame, per_sample: pd.DataFrame, subjects: Ints, bands: Sequence[Band]
) -> Covariates:
    """A column given for both subjects and samples is one covariate."""
    for name in per_subject.columns.intersection(per_sample.columns):
        per_sample[name] = _fill_in(per_sample[name], per_subject.pop(name).iloc[subjects].set_axis(per_sample.index))
    return Covariates.sort_out(per_subject.reset_index(drop=True), per_sample, subjects, bands)
