"""The best candidates of each search, and what any distribution that is fitted to them offers."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Floats, Texts
from ..lazy import cached_property

DEFAULT_SHARE = 0.15
DEFAULT_LIMITS = (5, 200)
FITTED, NO_SPREAD, TOO_FEW = "ok", "no spread", "too few scores"


def tail_size(tail: int | None, candidates: int) -> int:
    """How many of the best candidates are used, the top one included."""
    if tail is None:
        return min(max(round(DEFAULT_SHARE * candidates), DEFAULT_LIMITS[0]), DEFAULT_LIMITS[1])
    return min(tail, max(candidates, DEFAULT_LIMITS[0]))


@dataclass(frozen=True, eq=False)
class Tails:
    top: Floats  # s₁
    rest: Floats  # the scores to fit, falling, and −∞ where a search has no more

    @classmethod
    def of(cls, scores: Floats, size: int, rank: int = 1) -> "Tails":
        """Take each row's best scores. At rank K any of the top K may be the mate, so the tail starts below them."""
        best = np.full((len(scores), size + rank - 1), -np.inf)
        kept = min(best.shape[1], scores.shape[1])
        best[:, :kept] = np.sort(np.partition(scores, -kept, axis=1)[:, -kept:], axis=1)[:, ::-1]
        return cls(best[:, 0], best[:, rank:])

    @classmethod
    def joined(cls, parts: Sequence["Tails"]) -> "Tails":
        return cls(np.concatenate([part.top for part in parts]), np.concatenate([part.rest for part in parts]))

    def shortened(self, size: int) -> "Tails":
        return self if size > self.rest.shape[1] else Tails(self.top, self.rest[:, : size - 1])

    @cached_property
    def gap(self) -> Floats:
        with np.errstate(invalid="ignore"):
            return np.where(self.present[:, 0], self.top - self.rest[:, 0], np.nan)

    @cached_property
    def present(self) -> Bools:
        return np.isfinite(self.rest)

    @cached_property
    def lowest(self) -> Floats:
        return np.asarray(np.where(self.present, self.rest, np.inf).min(axis=1))

    @cached_property
    def spread(self) -> Floats:
        return np.asarray(np.where(self.present, self.rest, -np.inf).max(axis=1) - self.lowest)

    @cached_property
    def status(self) -> Texts:
        statuses: Texts = np.full(len(self.top), FITTED, object)
        statuses[~self.fitted] = NO_SPREAD
        statuses[~self._has_enough] = TOO_FEW
        return statuses

    @cached_property
    def fitted(self) -> Bools:
        return np.asarray(self._has_enough & (self.spread > 0))

    @property
    def _has_enough(self) -> Bools:
        return np.asarray(self.present.sum(axis=1) >= min(self.rest.shape[1], DEFAULT_LIMITS[0] - 1))

    def usable(self) -> tuple[Floats, Bools]:
        """The tails that can be fitted, each with its lowest score in place of absent ones, and which are present."""
        if self.fitted.all() and self.present.all():
            return self.rest, self.present
        present, scores = self.present[self.fitted], self.rest[self.fitted]
        np.copyto(scores, self.lowest[self.fitted, None], where=~present)
        return scores, present

    def per_probe(self, of_usable: Floats) -> Floats:
        """A column with NaN for the probes that have no fit."""
        column = np.full((len(self.top), 1), np.nan)
        column[self.fitted] = of_usable.reshape(-1, 1)
        return column


class TailFits(ABC):
    """One fit for each probe. Parameters are columns, and scores have a row for each probe."""

    @abstractmethod
    def log_hazard(self, scores: Floats) -> Floats:
        """log H, where the CDF is 1 − exp(−H). The CDF itself rounds to 1 too soon."""

    @abstractmethod
    def score_at(self, log_hazard: Floats) -> Floats: ...

    @property
    @abstractmethod
    def parameters(self) -> dict[str, Floats]: ...

    def cdf(self, scores: Floats) -> Floats:
        return cdf_of(self.log_hazard(scores))


def cdf_of(log_hazard: Floats) -> Floats:
    return np.asarray(-np.expm1(-np.exp(np.minimum(log_hazard, 50))))


def flipped(log_rate: Floats) -> Floats:
    """From log t with CDF = exp(−t) to log H with CDF = 1 − exp(−H), and equally back."""
    rate = np.exp(np.clip(log_rate, -30, 700))
    moderate = np.log(-np.log1p(-np.exp(-np.minimum(rate, 30))))
    small = np.log(-np.log(-np.expm1(-np.minimum(rate, 0.5))) + np.maximum(-30 - log_rate, 0))
    return np.select([rate > 30, rate > 0.5], [-rate, moderate], small)
