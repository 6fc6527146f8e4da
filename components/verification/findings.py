"""What the error rates show."""

import math

from ...analysis.resampling import Interval
from ...analysis.verification.rates import Verification
from ...analysis.wording import counted, exactly
from ..wording import percent, target


def of_verification(found: Verification) -> str:
    first = found.algorithms[0]
    if math.isnan((fixed := first.operating_points[0]).fmr_target) and math.isnan(fixed.fnmr_target):
        # Algorithms have units of their own, so one threshold does not rank them.
        return (
            f"At the threshold {exactly(fixed.threshold)}, {first.name} verifies {percent(1 - fixed.fnmr)} of "
            f"mated pairs and accepts {percent(fixed.fmr, 2)} of non-mated ones."
        )
    is_fnmr_set = found.algorithms[0].operating_points[0].fnmr_target >= 0
    best = min(
        found.algorithms, key=lambda algorithm: getattr(algorithm.operating_points[0], "fmr" if is_fnmr_set else "fnmr")
    )
    point = best.operating_points[0]
    if is_fnmr_set:
        return (
            f"At a target FNMR of {target(point.fnmr_target)}, {best.name} accepts {percent(point.fmr, 2)} of "
            f"non-mated pairs{_between(point.fmr_interval)}."
        )
    where = f"a target FMR of {target(point.fmr_target)}" + (
        f" on {found.settings.set_on}" if found.settings.set_on else ""
    )
    interval = point.fnmr_interval and (1 - point.fnmr_interval[1], 1 - point.fnmr_interval[0])
    sentence = f"At {where}, {best.name} verifies {percent(1 - point.fnmr)} of mated pairs{_between(interval)}"
    if len({algorithm.counts.mated for algorithm in found.algorithms}) > 1:
        return f"{sentence}. The algorithms have different pairs, so these rates do not rank them."
    if len(found.algorithms) > 1:
        equals = sum(algorithm.operating_points[0].fnmr == point.fnmr for algorithm in found.algorithms) - 1
        return f"{sentence}, " + (
            f"as many as {counted(equals, 'other')}."
            if equals
            else f"more than {'any other algorithm' if len(found.algorithms) > 2 else 'the other'}."
        )
    parts = ", ".join(f"{percent(1 - part.operating_points[0].fnmr)} in {part.name}" for part in best.partitions[:5])
    return f"{sentence}: {parts}." if parts else f"{sentence}."


def _between(interval: Interval | None) -> str:
    return f" ({percent(interval[0])} to {percent(interval[1])})" if interval else ""


def of_thresholds(found: Verification) -> str:
    first = found.algorithms[0]
    if math.isnan(first.counts.eer):
        return "The two rates never meet, since failed comparisons keep the FNMR above the FMR."
    return (
        f"{'Over all partitions, the' if first.partitions else 'The'} two rates meet at "
        f"{percent(first.counts.eer, 2)}{_between(first.summary['eer_interval'])}, the equal error rate."
    )
