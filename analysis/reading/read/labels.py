"""Applying a mask, a trials key or a list of true pairs to scores."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from ...arrays import Bools, Ints, Texts, positions_in, renumber
from ...errors import InputError
from ...notes import Caveat
from ...wording import counted
from .sources import Lines, Source, Truth


def with_labels(source: Source, labels: Source | None, notes: list[str]) -> Source:
    """Embeddings are scored here, since a key may ask for only a few of their pairs."""
    if labels and labels.lines:
        if source.lines and not source.has_ids and source.shape == (1, 1):
            return _by_line(source, source.lines, labels, labels.lines)
        pairs = KeyPairs.of(source, labels)
        if not pairs.scored.any():
            raise InputError(
                f"None of the pairs in {labels.name}, such as {pairs.named(0)}, is in {source.name}, whose ids are "
                f"like '{source.ids[0][0]}' and '{source.ids[1][0]}'."
            )
        if labels.lines.mated is not None:
            return _trials(pairs, labels.lines, labels.lines.mated, notes)
        return _true_pairs(_scored(source), pairs, notes)
    return _masked(_scored(source), labels) if labels else _scored(source)


def _scored(source: Source) -> Source:
    return replace(source, values=source.embeddings.store(source.embeddings)) if source.embeddings else source


@dataclass(frozen=True, eq=False)
class KeyPairs:
    """A key's pairs on the scores' axes, which end with the ids that only the key has."""

    source: Source
    key: Source
    rows: Ints
    columns: Ints
    ids: tuple[Texts, Texts]

    @classmethod
    def of(cls, source: Source, key: Source) -> "KeyPairs":
        if (not key.has_ids and key.shape == (1, 1)) or key.lines is None:
            raise InputError(f"{key.name} has labels but no ids, so they cannot be matched to those of {source.name}.")
        ids = [pd.unique(np.concatenate(both)) for both in zip(source.ids, key.ids, strict=True)]
        rows, columns = (positions_in(*both) for both in zip(ids, key.ids, strict=True))
        return cls(source, key, rows[key.lines.rows], columns[key.lines.columns], (ids[0], ids[1]))

    @cached_property
    def scored(self) -> Bools:
        if (lines := self.source.lines) is None:
            return (self.rows < self.source.shape[0]) & (self.columns < self.source.shape[1])
        return self.cells(self.rows, self.columns).isin(self.cells(lines.rows, lines.columns))

    def cells(self, rows: Ints, columns: Ints) -> "pd.Index[int]":
        keys: Ints = rows.astype(np.int64) * len(self.ids[1]) + columns
        return pd.Index(keys)

    def named(self, pair: int) -> str:
        return f"'{self.ids[0][self.rows[pair]]}' with '{self.ids[1][self.columns[pair]]}'"

    def on_axes(self, source: Source, rows: Ints, columns: Ints) -> Source:
        """The scores with just these samples, whose subjects come from their own file or else from the key."""
        ids, owner = (self.ids[0][rows], self.ids[1][columns]), source if source.subjects else self.key
        if owner.subjects is None:
            return replace(source, ids=ids)
        places = [positions_in(*both) for both in zip(owner.ids, ids, strict=True)]
        for unknown in np.concatenate(ids)[np.concatenate(places) < 0]:
            raise InputError(f"{self.key.name} has the id '{unknown}', whose subject {owner.name} does not give.")
        return replace(source, ids=ids, subjects=(owner.subjects[0][places[0]], owner.subjects[1][places[1]]))


def _by_line(source: Source, own: Lines, key: Source, lines: Lines) -> Source:
    if lines.mated is None or len(lines.mated) != len(source.values):
        raise InputError(
            f"{source.name} has {counted(len(source.values), 'score')} without ids, so {key.name} needs a label for "
            f"each, in their order. It has {0 if lines.mated is None else len(lines.mated):,}."
        )
    lines = _with_own(source, key, lines, own, np.arange(len(source.values)))
    return replace(source, ids=key.ids, has_ids=key.has_ids, subjects=key.subjects, lines=lines)


def _with_own(source: Source, key: Source, lines: Lines, own: Lines, places: Ints) -> Lines:
    """A key's lines with what the scores' own list says of them. `places` has -1 for one that it lacks."""
    if own.mated is not None and (own.mated[places] != lines.mated)[places >= 0].any():
        raise InputError(f"The labels in {source.name} contradict those in {key.name}. Give only the right ones.")
    more = own.covariates.reindex(places).reset_index(drop=True).drop(columns=lines.covariates.columns, errors="ignore")
    return replace(lines, covariates=pd.concat([lines.covariates, more], axis=1))


def _trials(pairs: KeyPairs, lines: Lines, mated: Bools, notes: list[str]) -> Source:
    """The key says what was to be compared: a trial with no score failed, and a score with no trial is left out."""
    source, key, wanted = pairs.source, pairs.key, pairs.cells(pairs.rows, pairs.columns)
    if (is_both := ~mated & wanted.isin(wanted[mated])).any():
        raise InputError(
            f"{key.name} calls {pairs.named(int(is_both.argmax()))} both mated and non-mated. If a further column "
            "tells them apart, name it too as a probe column."
        )
    if source.lines is None:
        scored = pairs.scored
        rows, columns = pairs.rows[scored], pairs.columns[scored]
        scores = source.embeddings.at(rows, columns) if source.embeddings else source.values[rows, columns]
        unused = 0 if source.embeddings else source.values.size - wanted[scored].nunique()
    else:
        places = _lines_of(pairs.cells(source.lines.rows, source.lines.columns), wanted)
        scored, lines = places >= 0, _with_own(source, key, lines, source.lines, places)
        scores = source.values[places[scored]]
        unused = int(np.count_nonzero(np.bincount(places[scored], minlength=len(source.values)) == 0))
    if unused:
        statement = f"{source.name} has {counted(unused, 'score')} that {key.name} does not list"
        notes.append(Caveat(statement, advice="They are left out."))
    values = np.full(len(wanted), np.nan, np.result_type(scores.dtype, np.float32))
    values[scored] = scores
    if missing := int((~scored).sum()):
        statement = f"{key.name} lists {counted(missing, 'trial')} with no score in {source.name}"
        notes.append(Caveat(statement, f"such as {pairs.named(int(scored.argmin()))}", "They count as failed."))
    used_rows, rows = renumber(pairs.rows, len(pairs.ids[0]))
    used_columns, columns = renumber(pairs.columns, len(pairs.ids[1]))
    source = replace(source, values=values, lines=replace(lines, rows=rows, columns=columns), embeddings=None)
    return replace(pairs.on_axes(source, used_rows, used_columns), has_ids=key.has_ids)


def _lines_of(listed: pd.Index, wanted: pd.Index) -> Ints:
    """A pair that is listed several times has its scores in the order of its trials, or else its one score for all."""
    if listed.is_unique:
        return listed.get_indexer(wanted)
    copies = [
        pd.MultiIndex.from_arrays([cells, cells.to_series().groupby(level=0).cumcount()]) for cells in (listed, wanted)
    ]
    lines = copies[0].get_indexer(copies[1])
    firsts = copies[0].get_indexer(pd.MultiIndex.from_arrays([wanted, np.zeros(len(wanted), int)]))
    return np.where(lines >= 0, lines, firsts)


def _true_pairs(source: Source, pairs: KeyPairs, notes: list[str]) -> Source:
    """A list of candidates may never name a probe's mate, which is then still in the gallery."""
    known = pairs.rows < source.shape[0] if source.lines else pairs.scored
    if unknown := int((~known).sum()):
        statement = f"{pairs.key.name} has {counted(unknown, 'pair')} whose ids are not in {source.name}"
        notes.append(Caveat(statement, f"such as {pairs.named(int(known.argmin()))}", "They are left out."))
    rows, columns = pairs.rows[known], pairs.columns[known]
    if (lines := source.lines) is None:
        return replace(source, truth=Truth(rows, columns))
    gallery, twins = np.union1d(np.arange(source.shape[1]), columns), positions_in(*source.ids)
    is_true = pairs.cells(lines.rows, lines.columns).isin(pairs.cells(rows, columns))
    if (twins >= 0).all() and len(twins) == source.shape[0]:  # all against all, where a pair has no order
        is_true |= pairs.cells(twins[lines.columns], np.argsort(twins)[lines.rows]).isin(pairs.cells(rows, columns))
    source = pairs.on_axes(source, np.arange(source.shape[0]), gallery)
    return replace(source, truth=Truth(rows, np.searchsorted(gallery, columns)), lines=replace(lines, mated=is_true))


def _masked(source: Source, mask: Source) -> Source:
    assert mask.truth and mask.compared is not None
    if source.lines is not None:
        raise InputError(f"{mask.name} is a mask for a matrix, and {source.name} is a list. Give a trials key instead.")
    if mask.shape != source.shape:
        sizes = [f"{rows:,} × {columns:,}" for rows, columns in (mask.shape, source.shape)]
        raise InputError(f"{mask.name} has {sizes[0]} cells, but {source.name} has {sizes[1]}.")
    truth, compared = mask.truth, mask.compared
    if source.has_ids and mask.has_ids:
        rows, columns = (positions_in(*both) for both in zip(mask.ids, source.ids, strict=True))
        if (rows < 0).any() or (columns < 0).any():
            raise InputError(f"{mask.name} and {source.name} have different ids.")
        truth = Truth(np.argsort(rows)[truth.rows], np.argsort(columns)[truth.columns])
        compared = compared[np.ix_(rows, columns)]
    return replace(source, truth=truth, compared=None if compared.all() else compared)
