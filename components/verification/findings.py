"""What the error rates show."""

import math

from ...analysis.intervals import Interval
from ...analysis.verification.notes import FEW_FALSE_MATCHES
from ...analysis.verification.rates import Accuracy, OperatingPoint, Verification
from ...analysis.wording import exactly, joined, listed
from ..stating import stated
from ..wording import target

MOST_PARTITIONS = 5


def of_verification(rates: Verification) -> str:
    """Give the first operating point, of the algorithm that errs least there if their rates can be ranked."""
    settings, algorithms = rates.settings, rates.algorithms
    (kind, value), confidence = settings.requested[0], settings.confidence
    free = "fmr" if kind == "fnmr" else "fnmr"
    is_carried = bool(settings.set_on) and settings.set_on != settings.partition
    has_same_pairs = len({(algorithm.counts.mated, algorithm.counts.non_mated) for algorithm in algorithms}) == 1
    can_rank = kind != "threshold" and not is_carried and has_same_pairs
    shown = min(algorithms, key=lambda each: getattr(each.operating_points[0], free)) if can_rank else algorithms[0]
    point = shown.operating_points[0]
    verifies = f"verifies {stated(1 - point.fnmr, _mirrored(point.fnmr_interval), confidence, 'of mated pairs')}"
    accepts = f"accepts {stated(point.fmr, point.fmr_interval, confidence, 'of non-mated pairs')}"
    both = f"{verifies} and accepts {stated(point.fmr, point.fmr_interval, of='of non-mated ones')}"
    if kind == "threshold":
        sentence = f"At the threshold {exactly(value)}, {shown.name} {both}."
    elif is_carried:
        where = f"In {settings.partition}" if settings.partition else f"Outside {settings.set_on}"
        sentence = (
            f"{where}, at the threshold set on {settings.set_on} for a target {kind.upper()} of {target(value)}, "
            f"{shown.name} {both}."
        )
    else:
        claim = accepts if kind == "fnmr" else verifies
        sentence = f"At a target {kind.upper()} of {target(value)}, {shown.name} {claim if _is_met(point) else both}."
    if len(algorithms) == 1:
        return sentence + _of_partitions(shown, free, settings.set_on)
    if can_rank:
        return (
            f"{sentence} No other algorithm errs less here, but only a paired comparison shows whether a gap is real."
        )
    reason = "have different pairs" if not has_same_pairs else "are not held to one error rate here"
    return f"{sentence} The algorithms {reason}, so one rate does not rank them."


def _is_met(point: OperatingPoint) -> bool:
    """Whether the rate that is held is near its target and rests on enough errors, and so can go unsaid."""
    if math.isnan(point.fnmr_target):
        return point.false_matches >= FEW_FALSE_MATCHES and math.isclose(point.fmr, point.fmr_target, rel_tol=0.2)
    return point.false_non_matches >= FEW_FALSE_MATCHES and math.isclose(point.fnmr, point.fnmr_target, rel_tol=0.2)


def _of_partitions(algorithm: Accuracy, free: str, set_on: str | None) -> str:
    rates = []
    for part in algorithm.partitions:
        point = part.operating_points[0]
        rate, ends = (
            (point.fmr, point.fmr_interval) if free == "fmr" else (1 - point.fnmr, _mirrored(point.fnmr_interval))
        )
        if part.name != set_on and not math.isnan(rate):
            rates.append(stated(rate, ends, of=f"in {part.name}"))
    verb = "accepts" if free == "fmr" else "verifies"
    each = joined(rates) if len(rates) <= MOST_PARTITIONS else listed(rates, MOST_PARTITIONS)
    return f" It {verb} {each}." if len(rates) > 1 else ""


def _mirrored(interval: Interval | None) -> Interval | None:
    return interval and (1 - interval[1], 1 - interval[0])


def of_thresholds(rates: Verification) -> str:
    """Give the EER of the first algorithm, which is the one that the figure shows."""
    first = rates.algorithms[0]
    whose = f"two rates of {first.name}" if len(rates.algorithms) > 1 else "two rates"
    if math.isnan(first.counts.eer):
        return f"The {whose} never meet, since failed comparisons keep the FNMR above the FMR."
    start = f"Over {first.scope.replace('All', 'all partitions', 1)}, the" if first.partitions else "The"
    return (
        f"{start} {whose} meet at {stated(first.counts.eer, first.eer_interval, rates.settings.confidence)}, the equal "
        "error rate."
    )
