"""What the scores and the error rates show."""

from ...analysis.errors import counted
from ...analysis.identification import Identification
from ...analysis.verification.rates import Verification
from ..wording import percent, target


def of_verification(found: Verification) -> str:
    best = min(found.algorithms, key=lambda algorithm: algorithm.operating_points[0].fnmr)
    point = best.operating_points[0]
    sentence = (
        f"At a target FMR of {target(point.fmr_target)}, {best.name} verifies {percent(1 - point.fnmr)} of mated pairs"
    )
    if len(found.algorithms) > 1:
        return f"{sentence}, the most of the {len(found.algorithms)} algorithms."
    parts = ", ".join(f"{percent(1 - part.operating_points[0].fnmr)} in {part.name}" for part in best.partitions[:5])
    return f"{sentence}: {parts}." if parts else f"{sentence}."


def of_identification(found: Identification) -> str:
    best = max(found.algorithms, key=lambda ranking: ranking.cmc[0])
    return (
        f"{best.name} ranks the mate first in {best.correct[0]:,} of {counted(best.probes, 'search', 'searches')} "
        f"({percent(best.cmc[0])})."
    )
