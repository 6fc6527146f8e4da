"""Applying a mask, a trials key or a list of true pairs to scores."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ...arrays import Bools, Ints, Texts, factorize, positions_in, renumber
from ...errors import InputError
from ...wording import counted
from ..sources import Lines, Source, Truth
from ..symmetry import Symmetry, find_symmetry
from .implied import implied_subjects

MAX_LISTED_CELLS = 100_000_000


@dataclass(frozen=True, eq=False)
class Mask:
    name: str
    rows: Ints  # of the mated cells
    columns: Ints
    compared: Bools
    ids: tuple[Texts | None, Texts | None]


@dataclass(frozen=True, eq=False)
class Key:
    """Without `mated` it lists true pairs, and without ids a label for each line of the scores."""

    name: str
    probes: "pd.Series[str] | None"
    gallery: "pd.Series[str] | None"
    mated: Bools | None
    covariates: pd.DataFrame
    knows_sides: bool


Labels = Mask | Key


def with_labels(source: Source, labels: Labels | None) -> Source:
    """Embeddings are scored here, since a key may ask for only a few of their pairs."""
    if isinstance(labels, Key) and source.lines and not source.lines.has_ids:
        return _by_line(source, source.lines, labels)
    if isinstance(labels, Key):
        source, pairs = _aligned(source, labels)
        if labels.mated is not None:
            return _trials(source, labels, pairs, labels.mated)
    if source.embeddings:
        source = replace(source, values=source.embeddings.store(source.embeddings))
    if labels is None:
        return source
    source = _masked(source, labels) if isinstance(labels, Mask) else _true_pairs(source, labels, pairs)
    return source if source.lines or source.probe_subjects is not None or implied_subjects(source) else _as_list(source)


@dataclass(frozen=True, eq=False)
class _Pairs:
    """A key's pairs on the scores' axes, which end with the ids that only the key has."""

    rows: Ints
    columns: Ints
    probe_ids: Texts
    gallery_ids: Texts

    @classmethod
    def of(cls, source: Source, probes: "pd.Series[str]", gallery: "pd.Series[str]") -> "_Pairs":
        (rows, probe_ids), (columns, gallery_ids) = (
            _extended(source.probe_ids, probes),
            _extended(source.gallery_ids, gallery),
        )
        return cls(rows, columns, probe_ids, gallery_ids)

    def within(self, source: Source) -> Bools:
        return (self.rows < len(source.probe_ids)) & (self.columns < len(source.gallery_ids))

    def cells(self, rows: Ints, columns: Ints) -> Ints:
        return rows.astype(np.int64) * len(self.gallery_ids) + columns

    def found(self, source: Source) -> int:
        if source.lines is None:
            return int(self.within(source).sum())
        return int(
            pd.Index(self.cells(self.rows, self.columns))
            .isin(self.cells(source.lines.rows, source.lines.columns))
            .sum()
        )


def _extended(known: Texts, ids: "pd.Series[str]") -> tuple[Ints, Texts]:
    codes, distinct = factorize(ids)
    places = positions_in(known, distinct.to_numpy(dtype=object))
    new = distinct[places < 0].to_numpy(dtype=object)
    places[places < 0] = len(known) + np.arange(len(new))
    return places[codes], np.concatenate([known, new])


def _aligned(source: Source, key: Key) -> tuple[Source, _Pairs]:
    """Where the two name their sides in opposite orders, the one that does not know its sides is turned."""
    if key.probes is None or key.gallery is None:
        raise InputError(f"{key.name} has labels but no ids, so they cannot be matched to the pairs of {source.name}.")
    pairs = _Pairs.of(source, key.probes, key.gallery)
    found = pairs.found(source)
    if (
        found < len(key.probes)
        and (other := (turned := _Pairs.of(source, key.gallery, key.probes)).found(source)) > found
    ):
        pairs, found = turned, other
        if key.knows_sides and source.lines and not source.lines.knows_sides:
            lines = replace(source.lines, rows=source.lines.columns, columns=source.lines.rows)
            source = replace(source, probe_ids=source.gallery_ids, gallery_ids=source.probe_ids, lines=lines)
            pairs = _Pairs.of(source, key.probes, key.gallery)
    if not found:
        raise InputError(
            f"None of the pairs in {key.name}, such as '{key.probes.iloc[0]}' with '{key.gallery.iloc[0]}', is in "
            f"{source.name}, whose ids are like '{source.probe_ids[0]}' and '{source.gallery_ids[0]}'."
        )
    return source, pairs


def _by_line(source: Source, lines: Lines, key: Key) -> Source:
    if key.mated is None or len(key.mated) != len(source.values):
        raise InputError(
            f"{source.name} has {counted(len(source.values), 'score')} without ids, so {key.name} needs a label for "
            f"each, in their order. It has {0 if key.mated is None else len(key.mated):,}."
        )
    if key.probes is None or key.gallery is None:
        return replace(source, lines=replace(lines, mated=key.mated))
    (rows, probes), (columns, gallery) = factorize(key.probes), factorize(key.gallery)
    ids = {"probe_ids": probes.to_numpy(dtype=object), "gallery_ids": gallery.to_numpy(dtype=object)}
    return replace(source, lines=Lines(rows, columns, key.mated, key.covariates), **ids)  # type: ignore[arg-type]


def _trials(source: Source, key: Key, pairs: _Pairs, mated: Bools) -> Source:
    """The key says what was to be compared: a trial with no score failed, and a score with no trial is left out."""
    wanted = pairs.cells(pairs.rows, pairs.columns)
    both = wanted[~mated][pd.Index(wanted[~mated]).isin(wanted[mated])]
    if len(both):
        row, column = divmod(int(both[0]), len(pairs.gallery_ids))
        raise InputError(
            f"{key.name} calls '{pairs.probe_ids[row]}' with '{pairs.gallery_ids[column]}' both mated and non-mated."
        )
    covariates, notes = key.covariates, list(source.notes)
    if source.lines is None:
        scored = pairs.within(source)
        rows, columns = pairs.rows[scored], pairs.columns[scored]
        found = source.embeddings.at(rows, columns) if source.embeddings else source.values[rows, columns]
    else:
        listed = pd.Index(pairs.cells(source.lines.rows, source.lines.columns))
        lines = _lines_of(listed, pd.Index(wanted))
        scored = lines >= 0
        found = source.values[lines[scored]]
        own = source.lines.covariates.reindex(lines).reset_index(drop=True)
        covariates = pd.concat([covariates, own.drop(columns=covariates.columns, errors="ignore")], axis=1)
        if unused := int(np.count_nonzero(np.bincount(lines[scored], minlength=len(listed)) == 0)):
            notes.append(
                f"{source.name} has {counted(unused, 'score')} that {key.name} does not list. They are left out."
            )
    values = np.full(len(wanted), np.nan, np.result_type(found.dtype, np.float32))
    values[scored] = found
    if not scored.all():
        first = int(np.argmin(scored))
        notes.append(
            f"{key.name} lists {counted(int((~scored).sum()), 'trial')} with no score in {source.name}, starting with "
            f"'{pairs.probe_ids[pairs.rows[first]]}' and '{pairs.gallery_ids[pairs.columns[first]]}'. "
            "They count as failed."
        )
    used_rows, rows = renumber(pairs.rows, len(pairs.probe_ids))
    used_columns, columns = renumber(pairs.columns, len(pairs.gallery_ids))
    listed_source = replace(_on_axes(source, key, pairs, used_rows, used_columns), values=values, notes=tuple(notes))
    return replace(listed_source, lines=Lines(rows, columns, mated, covariates), embeddings=None, has_own_ids=True)


def _lines_of(listed: pd.Index, wanted: pd.Index) -> Ints:
    """A pair that is listed several times has its scores in the order of its trials, or else its one score for all."""
    if listed.is_unique:
        return listed.get_indexer(wanted)
    numbered = [
        pd.MultiIndex.from_arrays([cells, cells.to_series().groupby(level=0).cumcount()]) for cells in (listed, wanted)
    ]
    lines = numbered[0].get_indexer(numbered[1])
    firsts = numbered[0].get_indexer(pd.MultiIndex.from_arrays([wanted, np.zeros(len(wanted), int)]))
    return np.where(lines >= 0, lines, firsts)


def _on_axes(source: Source, key: Key, pairs: _Pairs, rows: Ints, columns: Ints) -> Source:
    subjects: list[Texts | None] = [None, None]
    if source.probe_subjects is not None and source.gallery_subjects is not None:
        sides = ((source.probe_subjects, pairs.probe_ids, rows), (source.gallery_subjects, pairs.gallery_ids, columns))
        for known, ids, used in sides:
            if used[-1] >= len(known):
                raise InputError(f"{key.name} has the id '{ids[used[-1]]}', whose subject {source.name} does not give.")
        subjects = [known[used] for known, _, used in sides]
    return replace(
        source,
        probe_ids=pairs.probe_ids[rows],
        gallery_ids=pairs.gallery_ids[columns],
        probe_subjects=subjects[0],
        gallery_subjects=subjects[1],
    )


def _true_pairs(source: Source, key: Key, pairs: _Pairs) -> Source:
    """A list of candidates may never name a probe's mate, which is then still in the gallery."""
    known = pairs.rows < len(source.probe_ids) if source.lines else pairs.within(source)
    if not known.all():
        source = replace(
            source,
            notes=(
                *source.notes,
                f"{key.name} has {counted(int((~known).sum()), 'pair')} whose ids are not in {source.name}.",
            ),
        )
    rows, columns = pairs.rows[known], pairs.columns[known]
    if source.lines is None:
        return replace(source, truth=Truth(key.name, rows, columns))
    gallery = np.union1d(np.arange(len(source.gallery_ids)), columns)
    is_true = np.isin(pairs.cells(source.lines.rows, source.lines.columns), pairs.cells(rows, columns))
    twins = positions_in(source.probe_ids, source.gallery_ids)
    truth = Truth(key.name, rows, np.searchsorted(gallery, columns))
    lines = source.lines
    if (twins >= 0).all() and len(twins) == len(source.probe_ids):  # all against all, where a pair has no order
        is_true |= np.isin(pairs.cells(twins[lines.columns], np.argsort(twins)[lines.rows]), pairs.cells(rows, columns))
    source = _on_axes(source, key, pairs, np.arange(len(source.probe_ids)), gallery)
    return replace(source, truth=truth, lines=replace(lines, mated=is_true))


def _masked(source: Source, mask: Mask) -> Source:
    if source.lines is not None:
        raise InputError(f"{mask.name} is a mask for a matrix, and {source.name} is a list. Give a trials key instead.")
    rows, columns, compared, ids = mask.rows, mask.columns, mask.compared, mask.ids
    if source.is_turned:
        rows, columns, compared, ids = columns, rows, compared.T, ids[::-1]
    if compared.shape != source.values.shape:
        sizes = [" × ".join(f"{side:,}" for side in shape) for shape in (compared.shape, source.values.shape)]
        raise InputError(f"{mask.name} has {sizes[0]} cells, but {source.name} has {sizes[1]}.")
    if source.has_own_ids and ids[0] is not None and ids[1] is not None:
        orders = [positions_in(ids[0], source.probe_ids), positions_in(ids[1], source.gallery_ids)]
        if any((order < 0).any() for order in orders):
            raise InputError(f"{mask.name} and {source.name} have different ids.")
        rows, columns, compared = np.argsort(orders[0])[rows], np.argsort(orders[1])[columns], compared[np.ix_(*orders)]
    is_all_against_all = (
        find_symmetry(source.values, positions_in(source.probe_ids, source.gallery_ids)) is not Symmetry.NONE
    )
    if not source.has_own_ids and not is_all_against_all:
        start = f"{source.partition} " if source.partition else ""
        probes, gallery = (
            np.array([f"{start}{side} {place + 1}" for place in range(size)], dtype=object)
            for side, size in zip(("probe", "gallery"), compared.shape, strict=True)
        )
        source = replace(source, probe_ids=probes, gallery_ids=gallery, has_own_ids=True)
    return replace(source, truth=Truth(mask.name, rows, columns), compared=None if compared.all() else compared)


def _as_list(source: Source) -> Source:
    """Labels that no grouping into subjects explains, such as a retrieval's relevance, belong to each pair."""
    assert source.truth
    compared = np.ones(source.values.shape, bool) if source.compared is None else source.compared
    if (cells := int(compared.sum())) > MAX_LISTED_CELLS:
        raise InputError(
            f"The mated pairs of {source.truth.name} do not fall into subjects, so each of its {cells:,} cells would "
            f"have to be listed. The limit for that is {MAX_LISTED_CELLS:,}."
        )
    mated = np.zeros(compared.shape, bool)
    mated[source.truth.rows, source.truth.columns] = True
    rows, columns = (side.astype(np.int32) for side in np.nonzero(compared))
    lines = Lines(rows, columns, mated[compared], pd.DataFrame(index=range(cells)))
    return replace(source, values=source.values[compared], lines=lines, truth=None, compared=None)
