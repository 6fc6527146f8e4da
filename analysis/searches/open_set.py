"""Searches that may have no mate: the false negative against the false positive identification rate."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..arrays import Floats
from ..resampling import resample
from ..study.scores import Scores
from ..verification.decisions import allowed_errors
from ..verification.error_counts import ErrorCounts
from ..verification.notes import cuts_around
from ..verification.ranked import Ranked
from .outcomes import Outcomes
from .settings import IdentifySettings


@dataclass(frozen=True, eq=False)
class OpenSet:
    counts: ErrorCounts  # its false matches are false positives, and its false non-matches misses
    thresholds: Floats  # those of the counts, in the algorithm's own units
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
    """Give the FPIR and FNIR. The thresholds are those of the `pooled` searches, so that one serves all partitions."""
    values = pooled.thresholds(settings, scores, np.ones((subjects, 1)))[:, 0]
    cuts = np.append(values, cuts_around(scores, settings.threshold))
    counts = ErrorCounts.of(own.hits.scores, own.alarms.scores, cuts)
    targets = scores.thresholds_at(values[: len(settings.fpir)], [pooled.hits.scores, pooled.alarms.scores])
    thresholds, points = [*targets, *settings.threshold], []

    def statistics(draws: Floats) -> list[Floats]:
        return [own.hits.rejected_in_resamples(pooled.thresholds(settings, scores, draws), draws)]

    replicates = resample(settings, subjects, statistics) if settings.fpir else []
    for place, index in enumerate(np.searchsorted(counts.thresholds, values)):
        is_target = place < len(settings.fpir)
        silent, misses = own.alarms.rejected(values[place]), own.hits.rejected(values[place])
        alarms = replace(silent, errors=silent.trials - silent.errors)
        if is_target and replicates:
            misses = misses.at_target(replicates[0][place])
        fpir, fnir = (
            rate.interval(settings.confidence) if settings.bootstrap and rate.trials else None
            for rate in (alarms, misses)
        )
        points.append(
            {
                "fpir_target": settings.fpir[place] if is_target else np.nan,
                "threshold": thresholds[place],
                "false_positives": counts.false_matches[index],
                "misses": counts.false_non_matches[index],
                "fpir": counts.fmr[index],
                "fpir_interval": fpir,
                "fnir": counts.fnmr[index],
                "fnir_interval": fnir,
            }
        )
    return OpenSet(counts, scores.thresholds_at(counts.thresholds), tuple(points))
