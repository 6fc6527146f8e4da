"""Decisions on searches as they happen: from plain arrays, with no study and no ground truth."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..errors import InputError, blaming
from ..study.scores import BLOCK_CELLS, Candidates
from .distributions import BOUNDED, fit_tails
from .searches import Columns, stacked
from .settings import TailSettings
from .tails import Tails, tail_size


@dataclass(frozen=True, eq=False)
class Decision:
    """Whether to trust a search's top match. For a batch, all but `notes` are arrays with a value for each search.

    Attributes
    ----------
    top_match : object
        The best candidate's subject, or None if the search has no score. Of those that tie it is the first by name.
    trusted : bool
        If not, the search should go to a person.
    probability : float or None
        From a learned predictor: the chance that the top match is right.
    log_hazard : float or None
        From a tail's fit: how far the top score stands out, or NaN if nothing could be fitted.
    notes : tuple of str
        What the decision assumes and promises, and why any search was not judged by its chance.

    Examples
    --------
    >>> decision = scorelens.decide([0.31, 0.93, 0.28, 0.35, 0.22, 0.30], ["ann", "bo", "cy", "di", "ed", "flo"])
    >>> decision.top_match, decision.trusted
    ('bo', True)
    """

    top_match: Any
    trusted: Any
    probability: Any = None
    log_hazard: Any = None
    notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, decided: Columns, is_batch: bool, notes: tuple[str, ...] = ()) -> "Decision":
        """Make one from a column for each attribute."""
        return cls(**{name: values if is_batch else values.item() for name, values in decided.items()}, notes=notes)


class Lineup:
    """Whose each score of a search is. A subject with several gallery samples has the best of their scores."""

    def __init__(self, ids: list[Any], owners: Sequence[Any]) -> None:
        self.ids, self.subjects, self._order = ids, owners, None
        if len(set(owners)) < len(owners):
            codes, subjects = pd.factorize(np.fromiter(owners, object), use_na_sentinel=False)
            self.subjects, self._order = subjects.tolist(), np.argsort(codes)
            self._starts = np.searchsorted(codes[self._order], np.arange(len(subjects)))
        self._codes = np.arange(len(self.subjects))[None]

    def search(self, scores: Floats, distance: bool) -> Candidates:
        similarities = np.fmax(-scores if distance else scores, -np.inf, dtype=float, order="C")
        if self._order is not None:
            similarities = np.maximum.reduceat(similarities.take(self._order, axis=1), self._starts, axis=1)
        codes = self._codes if len(scores) == 1 else np.broadcast_to(self._codes, similarities.shape)
        return Candidates(slice(None), similarities, codes)

    def top_matches(self, search: Candidates, tails: Tails) -> np.ndarray:
        matches = np.full(len(tails.top), None, object)
        rows, codes = np.nonzero(search.scores == tails.top[:, None])
        for row, code in zip(rows.tolist(), codes.tolist(), strict=True):
            subject = self.subjects[code]
            if tails.top[row] > -np.inf and (matches[row] is None or str(subject) < str(matches[row])):
                matches[row] = subject
        return matches


class Lineups:
    """Makes a lineup of gallery ids. It keeps the last, since a gallery seldom changes between two searches."""

    def __init__(self, subjects_of: Callable[[list[Any]], Sequence[Any]] | None = None) -> None:
        self._subjects_of, self._last = subjects_of, Lineup([], [])
        self._last_index: tuple[object, list[Any]] = None, []

    def blocks(self, scores: Floats, gallery_ids: Any) -> Iterator[tuple[slice, Lineup]]:
        """The rows of scores that can be judged together, with their lineup."""
        ids = self._listed(gallery_ids)
        if not ids or not isinstance(ids[0], list | tuple | np.ndarray):
            lineup, step = self._of(ids, scores), max(BLOCK_CELLS // scores.shape[1], 1)
            return ((slice(start, start + step), lineup) for start in range(0, len(scores), step))
        if len(ids) != len(scores):
            raise InputError(f"The scores have {len(scores):,} rows, and gallery_ids has {len(ids):,}.")
        return ((slice(row, row + 1), self._of(self._listed(own), scores)) for row, own in enumerate(ids))

    def _of(self, ids: list[Any], scores: Floats) -> Lineup:
        if len(ids) != scores.shape[1]:
            raise InputError(f"A search has {scores.shape[1]:,} scores, and gallery_ids names {len(ids):,}.")
        lineup = self._last
        try:
            if ids != lineup.ids or type(ids[0]) is not type(lineup.ids[0]):
                self._last = lineup = Lineup(ids, self._subjects_of(ids) if self._subjects_of else ids)
        except (TypeError, ValueError):
            raise InputError("gallery_ids takes a name or a number for each score.") from None
        return lineup

    def _listed(self, ids: Any) -> list[Any]:
        if isinstance(ids, pd.Index):  # which is slow to list, but cannot change
            if (last := self._last_index)[0] is not ids:
                self._last_index = last = ids, ids.tolist()
            return last[1]
        if isinstance(ids, np.ndarray | pd.Series | pd.api.extensions.ExtensionArray) and ids.ndim:
            return ids.tolist()
        if isinstance(ids, str | bytes) or not isinstance(ids, Sequence):
            raise InputError(f"gallery_ids takes a sequence with an id for each score, and not a {type(ids).__name__}.")
        return list(ids)


def as_rows(scores: Any, name: str = "scores") -> tuple[Floats, bool]:
    """The scores with a row for each search, and whether they came as a batch."""
    try:
        array = np.ma.filled(scores.astype(float), np.nan) if np.ma.isMaskedArray(scores) else np.asarray(scores)
        array = array if array.dtype.kind == "f" else array.astype(float)
    except (ValueError, TypeError):
        raise InputError(f"{name} takes numbers: those of one search, or a row of one length for each.") from None
    if array.ndim not in (1, 2) or not array.size:
        raise InputError(f"{name} takes one search, or a row for each search, but has the shape {array.shape}.")
    return array.reshape(-1, array.shape[-1]), array.ndim == 2


def named_values(given: Any, argument: str, needed: Sequence[str]) -> Mapping[str, Any]:
    """A mapping that has each of the needed names."""
    given = {} if given is None else given
    if not isinstance(given, Mapping | pd.DataFrame | pd.Series):
        raise InputError(f"{argument} takes a dict by name, and not a {type(given).__name__}.")
    for name in needed:
        if name not in given:
            raise InputError(f"The predictor also learned from {name}. Give {argument}={{'{name}': ...}}.")
    return {name: given[name] for name in needed}


_LINEUPS = Lineups()


def by_fit(scores: Any, gallery_ids: Any, distance: bool, settings: TailSettings) -> Decision:
    """Algorithm 1 of the paper."""
    (rows, is_batch), decided = as_rows(scores), []
    with blaming("bound"):
        if settings.distribution == BOUNDED and settings.bound is None:
            raise InputError("A reversed Weibull needs its bound, which one search cannot show. Give bound=.")
    for block, lineup in _LINEUPS.blocks(rows, gallery_ids):
        search = lineup.search(rows[block], distance)
        tails = Tails.of(search.scores, tail_size(settings.tail, len(lineup.subjects)), settings.rank)
        log_hazard = fit_tails(settings, distance, tails).log_hazard(tails.top[:, None])[:, 0]
        matches = lineup.top_matches(search, tails)
        decided.append({"top_match": matches, "trusted": log_hazard > settings.decision, "log_hazard": log_hazard})
    return Decision.of(stacked(decided), is_batch)
