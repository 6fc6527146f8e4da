"""What the ranks and the open-set rates show."""

from ...analysis.searches.identification import Identification
from ...analysis.wording import counted
from ..wording import percent


def of_open_set(found: Identification) -> str:
    best = found.open_set.drop_duplicates("algorithm").sort_values("fnir").iloc[0]
    return (
        f"With false alarms in {percent(best['fpir'])} of the searches that have no mate, {best['algorithm']} "
        f"misses {percent(best['fnir'])} of the mates."
    )


def of_identification(found: Identification) -> str:
    best = max(found.algorithms, key=lambda ranking: ranking.cmc[0])
    return (
        f"{best.name} ranks the mate first in {best.correct[0]:,} of {counted(best.probes, 'search', 'searches')} "
        f"({percent(best.cmc[0])})."
    )
