"""Searches that may have no mate: the false negative against the false positive identification rate."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..arrays import Floats
from ..resampling import resample
from ..study.scores import Scores
from ..verification.decisions import accepted, allowed_errors
from ..verification.error_counts import ErrorCounts
from ..verification.intervals import rejected_share, share_interval
from ..verification.notes import cuts_around
from ..verification.ranked import Ranked
from .outcomes import Outcomes
from .settings import IdentifySettings


@dataclass(frozen=True, eq=False)
class OpenSet:
    counts: ErrorCounts  # its false matches are false positives, and its false non-matches misses
    thresholds: Floats  # the ladder's, in the algorithm's own units
    points: tuple[dict[str, Any], ...]


@dataclass(frozen=True, eq=False)
class Searches:
    hits: Ranked  # of the probes with a mate: its score, if it is within the rank
    alarms: Ranked  # of the others: the best score

    @classmethod
    def of(cls, outcomes: Outcomes, settings: IdentifySettings) -> "Searches":
        hits = np.where(outcomes.ranks(settings.ties) <= settings.rank, outcomes.mates, -np.inf)
        mated, alone = outcomes.has_mate, ~outcomes.has_mate | settings.without_mates
        return cls(
            Ranked.of(hits[mated], outcomes.subjects[mated]),
            Ranked.of(outcomes.rivals[alone], outcomes.subjects[alone]),
        )

    def thresholds(self, settings: IdentifySettings, scores: Scores, draws: Floats) -> Floats:
        """Targets × resamples, as similarities."""
        running = np.cumsum(draws[self.alarms.subjects[::-1]], axis=0, dtype=np.int64)
        allowed = np.array(
            [[allowed_errors(target, total) for total in running[-1].tolist()] for target in settings.fpir]
        )
        met = [self.alarms.scores[::-1].take((running <= row).sum(axis=0), mode="clip") for row in allowed]
        fixed = [np.full(draws.shape[1], cut) for cut in scores.cuts_for(settings.threshold)]
        return np.array([*(np.where(running[-1] > 0, row, np.nan) for row in met), *fixed], float)


def open_set(own: Searches, pooled: Searches, settings: IdentifySettings, scores: Scores, subjects: int) -> OpenSet:
    """The thresholds are those of the `pooled` searches, so that one serves all partitions."""
    values = pooled.thresholds(settings, scores, np.ones((subjects, 1)))[:, 0]
    ladder = ErrorCounts.of(
        own.hits.scores, own.alarms.scores, np.append(values, cuts_around(scores, settings.threshold))
    )
    intervals: list[Any] = [(None, None)] * len(values)
    rungs = np.searchsorted(ladder.thresholds, values)
    if settings.bootstrap:

        def statistics(draws: Floats) -> list[Floats]:
            held = np.repeat(values[:, None], draws.shape[1], axis=1)
            return [
                1 - rejected_share(own.alarms, held, draws),
                rejected_share(own.hits, pooled.thresholds(settings, scores, draws), draws),
            ]

        intervals = [
            (
                share_interval(fpir, int(accepted(own.alarms.scores, value).sum()), own.alarms.subjects),
                share_interval(fnir, int(ladder.false_non_matches[rung]), own.hits.subjects),
            )
            for value, rung, fpir, fnir in zip(values, rungs, *resample(settings, subjects, statistics), strict=True)
        ]
    own_units = scores.thresholds_at(ladder.thresholds)
    points = (
        {
            "fpir_target": target,
            "threshold": own_units[rung],
            "false_positives": ladder.false_matches[rung],
            "misses": ladder.false_non_matches[rung],
            "fpir": ladder.fmr[rung],
            "fpir_interval": fpir,
            "fnir": ladder.fnmr[rung],
            "fnir_interval": fnir,
        }
        for target, rung, (fpir, fnir) in zip(
            [*settings.fpir, *[np.nan] * len(settings.threshold)], rungs, intervals, strict=True
        )
    )
    return OpenSet(ladder, own_units, tuple(points))
