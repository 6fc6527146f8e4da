"""Subject-bootstrap intervals for the FNMR at a target FMR. Each replicate finds its own threshold."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints
from ..errors import InputError
from ..resampling import draw_subjects
from ..study.scores import Pairs, Scores
from .decisions import allowed_false_matches
from .ladder import Ladder

CONFIDENCE = 0.95
MAX_KEPT_PAIRS = 50_000_000


@dataclass(frozen=True, eq=False)
class _Ranked:
    """Pairs by falling score."""

    scores: Floats
    probe_subjects: Ints
    gallery_subjects: Ints

    @classmethod
    def of(cls, found: Sequence[tuple[Scores, Pairs]]) -> "_Ranked":
        scores = np.concatenate([pairs.scores for _, pairs in found])
        probes = np.concatenate([owner.probes.subjects[pairs.probes] for owner, pairs in found])
        gallery = np.concatenate([owner.gallery.subjects[pairs.gallery] for owner, pairs in found])
        order = np.argsort(-scores)
        return cls(scores[order], probes[order], gallery[order])


def fnmr_intervals(
    partitions: Sequence[Scores], ladder: Ladder, targets: Sequence[float], subjects: int, replicates: int, seed: int
) -> list[tuple[float, float]]:
    mated = _Ranked.of([(scores, scores.mated) for scores in partitions])
    rising, rising_subjects = mated.scores[::-1], mated.probe_subjects[::-1]
    depth = 2 * allowed_false_matches(max(targets), ladder.non_mated) + 100
    top = _top_non_mated(partitions, ladder, depth)
    rates = np.full((replicates, len(targets)), np.nan)
    for replicate in range(replicates):
        draws = draw_subjects(subjects, seed, replicate)
        non_mated = sum(scores.non_mated_weight(draws) for scores in partitions)
        rejected = np.concatenate([[0], np.cumsum(draws.take(rising_subjects))])
        if not non_mated or not rejected[-1]:
            continue
        allowed = [allowed_false_matches(target, non_mated) for target in targets]
        while (running := np.cumsum(draws.take(top.probe_subjects) * draws.take(top.gallery_subjects)))[-1] <= max(
            allowed
        ):
            depth *= 2
            top = _top_non_mated(partitions, ladder, depth)
        thresholds = top.scores[np.searchsorted(running, allowed, side="right")]
        rates[replicate] = rejected[np.searchsorted(rising, thresholds, side="right")] / rejected[-1]
    if np.isnan(rates).all():
        raise InputError("There are too few subjects for a bootstrap: no resample has both mated and non-mated pairs.")
    lower, upper = np.nanquantile(rates, [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2], axis=0)
    # With no error seen, resampling sees none either. The exact bound counts subjects, since their pairs are not
    # independent.
    none_seen = ladder.false_non_matches[[ladder.rung_for(target) for target in targets]] == 0
    upper = np.maximum(upper, none_seen * (1 - ((1 - CONFIDENCE) / 2) ** (1 / len(np.unique(rising_subjects)))))
    return list(zip(lower.tolist(), upper.tolist(), strict=True))


def _top_non_mated(partitions: Sequence[Scores], ladder: Ladder, depth: int) -> _Ranked:
    rung = max(int(np.argmax(ladder.false_matches < depth)) - 1, 0)
    if ladder.false_matches[rung] > MAX_KEPT_PAIRS:
        raise InputError(
            f"A bootstrap at this FMR would hold {ladder.false_matches[rung]:,} non-mated pairs, "
            f"and the limit is {MAX_KEPT_PAIRS:,}. Choose a lower target."
        )
    return _Ranked.of([(scores, scores.non_mated_above(ladder.thresholds[rung])) for scores in partitions])
