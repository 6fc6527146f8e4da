"""What the ranks and the open-set rates show."""

from ...analysis.searches.identification import Identification
from ...analysis.wording import counted
from ..stating import stated, stated_from


def of_open_set(ranks: Identification) -> str:
    """Give the first operating point of the algorithm that misses fewest mates there."""
    point = ranks.open_set.drop_duplicates("algorithm").sort_values("fnir").iloc[0]
    alarms = stated_from(point, "fpir", ranks.settings.confidence, "of the searches that have no mate")
    return (
        f"With false alarms in {alarms}, {point['algorithm']} misses {stated_from(point, 'fnir', of='of the mates')}."
    )


def of_identification(ranks: Identification) -> str:
    best = max(ranks.algorithms, key=lambda ranking: ranking.cmc[0])
    return (
        f"{best.name} ranks the mate first in {best.correct[0]:,} of {counted(best.probes, 'search', 'searches')}, "
        f"or {stated(best.cmc[0], best.rank1_interval, ranks.settings.confidence)}."
    )
