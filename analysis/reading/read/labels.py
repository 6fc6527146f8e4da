"""Applying a mask, a trials key or a list of true pairs to scores."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ...arrays import Bools, Ints, Texts, positions_in, renumber
from ...errors import InputError
from ...lazy import cached_property
from ...notes import Caveat
from ...wording import counted
from .matrices import scored
from .sources import Lines, Source, Truth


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
    def has_score(self) -> Bools:
        if self.source.lines:
            return self.places >= 0
        return (self.rows < self.source.shape[0]) & (self.columns < self.source.shape[1])

    @cached_property
    def places(self) -> Ints:
        """Each pair's line in a list of scores, or -1.

        A pair that is listed several times has its scores in the order of its trials, or else its one score for all.
        """
        assert self.source.lines
        listed = self.cells(self.source.lines.rows, self.source.lines.columns)
        wanted = self.cells(self.rows, self.columns)
        if listed.is_unique:
            return listed.get_indexer(wanted)
        own, other = (
            pd.MultiIndex.from_arrays([cells, cells.to_series().groupby(level=0).cumcount()])
            for cells in (listed, wanted)
        )
        places = own.get_indexer(other)
        firsts = own.get_indexer(pd.MultiIndex.from_arrays([wanted, np.zeros(len(wanted), int)]))
        return np.where(places >= 0, places, firsts)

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
        if len(unknown := np.concatenate(ids)[np.concatenate(places) < 0]):
            raise InputError(f"{self.key.name} has the id '{unknown[0]}', whose subject {owner.name} does not give.")
        return replace(source, ids=ids, subjects=(owner.subjects[0][places[0]], owner.subjects[1][places[1]]))


def by_line(source: Source, key: Source) -> Source:
    """Scores without ids, with the labels of a key that is in their order."""
    if (labels := 0 if key.mated is None else len(key.mated)) != len(source.values):
        raise InputError(
            f"{source.name} has {counted(len(source.values), 'score')} without ids, so {key.name} needs a label for "
            f"each, in their order. It has {labels:,}."
        )
    lines = _joint_lines(source, key, np.arange(labels))
    return replace(source, ids=key.ids, has_ids=key.has_ids, subjects=key.subjects, lines=lines)


def by_pair(pairs: KeyPairs, notes: list[str]) -> Source:
    """Scores with the labels of a trials key, or of a list of true pairs."""
    source, key = pairs.source, pairs.key
    if not pairs.has_score.any():
        raise InputError(
            f"None of the pairs in {key.name}, such as {pairs.named(0)}, is in {source.name}, whose ids are "
            f"like '{source.ids[0][0]}' and '{source.ids[1][0]}'."
        )
    return _true_pairs(scored(source), pairs, notes) if key.mated is None else _trials(pairs, key.mated, notes)


def _joint_lines(source: Source, key: Source, places: Ints) -> Lines:
    """A key's lines with what the scores' own list says of them. `places` has -1 for one that it lacks."""
    own, lines = source.lines, key.lines
    assert own and lines
    if own.mated is not None and (own.mated[places] != lines.mated)[places >= 0].any():
        raise InputError(f"The labels in {source.name} contradict those in {key.name}. Give only the right ones.")
    more = own.covariates.reindex(places).reset_index(drop=True).drop(columns=lines.covariates.columns, errors="ignore")
    return replace(lines, covariates=pd.concat([lines.covariates, more], axis=1))


def _trials(pairs: KeyPairs, mated: Bools, notes: list[str]) -> Source:
    """The key says what was to be compared: a trial with no score failed, and a score with no trial is left out."""
    source, key, has_score, wanted = pairs.source, pairs.key, pairs.has_score, pairs.cells(pairs.rows, pairs.columns)
    assert key.lines
    if (is_both := ~mated & wanted.isin(wanted[mated])).any():
        raise InputError(
            f"{key.name} calls {pairs.named(int(is_both.argmax()))} both mated and non-mated. If a further column "
            "tells them apart, name it too as a probe column."
        )
    if source.lines:
        lines, places = _joint_lines(source, key, pairs.places), pairs.places[has_score]
        scores = source.values[places]
        unused = int(np.count_nonzero(np.bincount(places, minlength=len(source.values)) == 0))
    else:
        lines, rows, columns = key.lines, pairs.rows[has_score], pairs.columns[has_score]
        scores = source.embeddings.at(rows, columns) if source.embeddings else source.values[rows, columns]
        unused = 0 if source.embeddings else source.values.size - wanted[has_score].nunique()
    if unused:
        statement = f"{source.name} has {counted(unused, 'score')} that {key.name} does not list"
        notes.append(Caveat(statement, advice="They are left out."))
    values = np.full(len(wanted), np.nan, np.result_type(scores.dtype, np.float32))
    values[has_score] = scores
    if missing := int((~has_score).sum()):
        statement = f"{key.name} lists {counted(missing, 'trial')} with no score in {source.name}"
        notes.append(Caveat(statement, f"such as {pairs.named(int(has_score.argmin()))}", "They count as failed."))
    used_rows, rows = renumber(pairs.rows, len(pairs.ids[0]))
    used_columns, columns = renumber(pairs.columns, len(pairs.ids[1]))
    source = replace(source, values=values, lines=replace(lines, rows=rows, columns=columns), embeddings=None)
    return replace(pairs.on_axes(source, used_rows, used_columns), has_ids=key.has_ids)


def _true_pairs(source: Source, pairs: KeyPairs, notes: list[str]) -> Source:
    """A list of candidates may never name a probe's mate, which is then still in the gallery."""
    known = pairs.rows < source.shape[0] if source.lines else pairs.has_score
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


def masked(source: Source, mask: Source) -> Source:
    """A matrix with the labels of a mask, which goes by its ids if both have them."""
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
    return replace(scored(source), truth=truth, compared=None if compared.all() else compared)
