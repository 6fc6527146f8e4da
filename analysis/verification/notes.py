"""What a reader must know about thresholds and the pairs behind them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..arrays import Floats
from ..notes import Hint
from ..shared_settings import Targets
from ..study.scores import Scores
from ..wording import counted, exactly
from .decisions import allowed_errors
from .error_counts import ErrorCounts

# With fewer false matches than this, the threshold rests on a handful of scores.
FEW_FALSE_MATCHES = 10


def support_notes(counts: ErrorCounts, targets: Targets) -> list[str]:
    notes = []
    for name, wanted, size, kind in (
        ("FMR", targets.fmr, counts.non_mated, "non-mated"),
        ("FNMR", targets.fnmr, counts.mated, "mated"),
    ):
        pairs = counted(size, f"{kind} pair")
        for target in wanted:
            allowed = allowed_errors(target, size)
            if name == "FNMR" and counts.false_non_matches[0] > allowed:
                notes.append(f"No threshold reaches a target FNMR of {target:g}: failed comparisons alone exceed it.")
            elif target and not allowed:
                notes.append(
                    f"{pairs} are too few to support a target {name} of {target:g}. The threshold errs on none of them."
                )
            elif target and allowed < FEW_FALSE_MATCHES:
                notes.append(
                    f"At a target {name} of {target:g} the threshold rests on only {allowed} of {pairs}, so it is "
                    "uncertain."
                )
    return notes


def cuts_around(scores: Scores, thresholds: Sequence[float]) -> Floats:
    """Two rows: the cuts that accept a score equal to each threshold, and those that reject it."""
    return np.array([replace(scores, accept_equal=rule).cuts_for(thresholds) for rule in (True, False)])


def tie_notes(scores: Scores, thresholds: Sequence[float], counts: ErrorCounts) -> list[str]:
    """The counts have a cut at each of the `cuts_around` the thresholds."""
    below, at = np.searchsorted(counts.thresholds, cuts_around(scores, thresholds))
    balance = counts.false_non_matches - counts.false_matches  # which grows by one with each score that is rejected
    ties = balance[at] - balance[below]
    fate = "accepted" if scores.accept_equal else "rejected"
    return [
        Hint(
            f"{scores.algorithm}: {counted(int(count), 'score')} of exactly {exactly(threshold)}, the threshold, "
            f"{'is' if count == 1 else 'are'} {fate}",
            advice="" if scores.accept_equal else "To accept them, add --accept-equal (accept_equal=True).",
        )
        for threshold, count in zip(thresholds, ties, strict=True)
        if count
    ]


def count_notes(partitions: Sequence[Scores], counts: ErrorCounts) -> list[str]:
    notes = []
    if any(scores.ranked for scores in partitions):
        notes.append("The list has only each search's best candidates, so these rates are not those of all pairs.")
    failed_mated, failed_non_mated = int(counts.false_non_matches[0]), int(counts.non_mated - counts.false_matches[0])
    if failed_mated or failed_non_mated:
        notes.append(
            f"{partitions[0].algorithm}: {failed_mated:,} mated and {failed_non_mated:,} non-mated comparisons "
            "have no score. They count as rejections."
        )
    return notes


def failure_notes(partitions: Sequence[Scores]) -> list[str]:
    mated, non_mated = np.sum([scores.failures for scores in partitions], axis=0)
    if not mated and not non_mated:
        return []
    all_mated, all_non_mated = np.sum([(scores.cells.mated, scores.cells.non_mated) for scores in partitions], axis=0)
    note = (
        f"{partitions[0].algorithm}: {mated:,} of {all_mated:,} mated and {non_mated:,} of {all_non_mated:,} non-mated "
        "comparisons failed. They are left out of the rates."
    )
    return [note]
