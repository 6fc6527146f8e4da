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


def of_groups(ranks: Identification) -> str:
    """Give the range of the first algorithm's rates, at its first operating point."""
    name = ranks.algorithms[0].name
    ranges: list[str] = []
    rows = ranks.groups[ranks.groups["algorithm"] == name].drop_duplicates("group")
    rows = rows.rename(columns={"rank1_rate": "rank1"})
    for rate, words in {"fpir": "FPIR", "fnir": "FNIR"}.items() if "fpir" in rows else [("rank1", "rank-1 rate")]:
        if len(known := rows.dropna(subset=rate).sort_values(rate)) > 1:
            low, high = known.iloc[0], known.iloc[-1]
            start = stated_from(low, rate, None if ranges else ranks.settings.confidence, f"for {low['group']}")
            ranges.append(f"{words} runs from {start} to {stated_from(high, rate, None, 'for ' + high['group'])}")
    return f"By {ranks.settings.by}, {name}'s observed {', and its '.join(ranges)}." if ranges else ""


def of_identification(ranks: Identification) -> str:
    best = max(ranks.algorithms, key=lambda ranking: ranking.cmc[0])
    return (
        f"{best.name} ranks the mate first in {best.correct[0]:,} of {counted(best.probes, 'search', 'searches')}, "
        f"or {stated(best.cmc[0], best.rank1_interval, ranks.settings.confidence)}."
    )
