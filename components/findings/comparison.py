"""What a comparison of algorithms shows."""

import pandas as pd

from ...analysis.comparison.results import Comparison, Duel
from ...analysis.covariates.observed import ObservedRates
from ...analysis.wording import listed
from ..wording import level_name, percent, spoken


def of_comparison(found: Comparison) -> str:
    if len(found.duels) == 1:
        return found.duels[0].verdict
    for name in (algorithm.name for algorithm in found.rates.algorithms):
        if all(list(duel.winners) == [name] for duel in found.duels if name in (duel.first, duel.second)):
            return f"{name} is better than each of the others, and on no measure worse."
    return "No algorithm is clearly better than all the others."


def of_disagreement(duel: Duel, pairs: dict[str, int]) -> str:
    searches = duel.searches
    sentence = (
        f"Of the mated pairs, {pairs['only_first']:,} are accepted only by {duel.first}, "
        f"{pairs['only_second']:,} only by {duel.second} and {pairs['neither']:,} by neither."
    )
    if searches is None:
        return sentence
    return (
        f"{sentence} At rank 1, the first alone finds {searches['only_first']:,} mates, and the second alone "
        f"{searches['only_second']:,}."
    )


def of_conditions(found: ObservedRates) -> str:
    def levels(rows: pd.DataFrame) -> str:
        return listed((level_name(found.by, level) for level in rows["level"].unique()), 4)

    rows, best = found.table, found.table["algorithm"].iloc[0]
    own, others = rows[rows["algorithm"] == best], rows[rows["algorithm"] != best]
    low, high = own["rate"].min(), own["rate"].max()
    sentence = (
        f"By {spoken(found.by)}, {best} verifies from {percent(low)} ({levels(own[own['rate'] == low])}) "
        f"to {percent(high)} ({levels(own[own['rate'] == high])})."
        if low < high
        else f"{best} verifies {percent(low)} whatever the {spoken(found.by)}."
    )
    if "lower" not in rows or others.empty:
        return sentence
    ahead = others[others["lower"] > others["level"].map(own.set_index("level")["upper"])]
    if ahead.empty:
        return f"{sentence} Nowhere is another algorithm clearly ahead of it."
    return f"{sentence} Another algorithm is clearly ahead under {levels(ahead)}."
