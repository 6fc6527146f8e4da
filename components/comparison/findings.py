"""What a comparison of algorithms shows."""

import pandas as pd

from ...analysis.comparison.conditions import ObservedRates
from ...analysis.comparison.results import Disagreement, PairedComparison
from ...analysis.intervals import FEW_SUBJECTS, PRACTICAL_GAP
from ...analysis.wording import exactly, listed
from ..stating import stated
from ..wording import level_name, spoken


def of_disagreement(disagreement: Disagreement) -> str:
    (first, second), pairs, searches = disagreement.names, disagreement.counts, disagreement.searches
    sentence = (
        f"Of the mated pairs, {pairs['only_first']:,} are accepted only by {first}, "
        f"{pairs['only_second']:,} only by {second} and {pairs['neither']:,} by neither."
    )
    if searches is None:
        return sentence
    return (
        f"{sentence} At rank 1, the first alone finds {searches['only_first']:,} mates, and the second alone "
        f"{searches['only_second']:,}."
    )


def of_conditions(rates: ObservedRates) -> str:
    """Give the range of the algorithm that verifies most, and where another is ahead of it."""
    rows, start = rates.table, f"By {spoken(rates.by)}"
    own = rows[rows["algorithm"] == rates.best]
    large = own[own["subjects"] >= FEW_SUBJECTS]

    def levels(some: pd.DataFrame) -> str:
        return listed((level_name(rates.by, level) for level in some["level"].unique()), 4)

    def at(some: pd.DataFrame, confidence: float | None = None) -> str:
        """Levels with one rate, and an interval that holds those of all."""
        ends = (some["lower"].min(), some["upper"].max()) if "lower" in some else None
        return stated(some["rate"].iloc[0], ends, confidence, f"for {levels(some)}")

    if len(large) == 1 < len(own):
        sentence = (
            f"{start}, only one level has at least {FEW_SUBJECTS} subjects, so the levels cannot be compared. "
            f"{rates.best} verifies {at(large, rates.settings.confidence)}."
        )
    else:
        among = f", among levels with at least {FEW_SUBJECTS} subjects" if 0 < len(large) < len(own) else ""
        shown = large if len(large) else own
        low, high = (shown[shown["rate"] == end] for end in (shown["rate"].min(), shown["rate"].max()))
        lowest = at(low, rates.settings.confidence)
        extent = f"is {lowest}" if len(low) == len(shown) else f"runs from {lowest} to {at(high)}"
        sentence = f"{start}, the observed verification rate of {rates.best} {extent}{among}."
    if "lead" not in rows:
        return sentence
    if len(ahead := rows[rows["ahead_of_best"]]):
        leads = [f"{name} under {levels(some)}" for name, some in ahead.groupby("algorithm", sort=False)]
        return f"{sentence} Shown to verify more than it: {'; '.join(leads)}."
    if (room := rows["lead_upper"].max()) < 0:
        return f"{sentence} It is shown to verify most at every level."
    if room < PRACTICAL_GAP:
        return f"{sentence} At no level does another algorithm verify over {100 * PRACTICAL_GAP:g} points more."
    return (
        f"{sentence} These data cannot tell whether another algorithm verifies more at some level: one may by up to "
        f"{100 * room:.1f} points."
    )


def of_thresholds(pair: PairedComparison) -> str:
    if not pair.thresholds:
        return ""
    first, second = map(exactly, pair.thresholds)
    if pair.has_own_thresholds:
        return f"Their thresholds differ: {first} for {pair.first}, and {second} for {pair.second}."
    return f"Both have the threshold {first}."
