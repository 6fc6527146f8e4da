"""What a comparison of algorithms shows."""

import pandas as pd

from ...analysis.comparison.conditions import ObservedRates
from ...analysis.comparison.results import Disagreement
from ...analysis.verification.intervals import FEW_SUBJECTS
from ...analysis.wording import listed
from ..wording import level_name, percent, spoken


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


def of_conditions(found: ObservedRates) -> str:
    def levels(rows: pd.DataFrame) -> str:
        return listed((level_name(found.by, level) for level in rows["level"].unique()), 4)

    rows, best = found.table, found.best
    own = rows[rows["algorithm"] == best]
    large = own[own["subjects"] >= FEW_SUBJECTS]
    if len(large) == 1 < len(own):
        return (
            f"By {spoken(found.by)}, only {levels(large)} has at least {FEW_SUBJECTS} subjects, so the levels cannot "
            f"be compared. There {best} verifies {percent(large['rate'].iloc[0])}."
        )
    among = f", among levels with at least {FEW_SUBJECTS} subjects" * (0 < len(large) < len(own))
    own = large if len(large) else own
    low, high = (
        f"{percent(end)} ({levels(own[own['rate'] == end])})" for end in (own["rate"].min(), own["rate"].max())
    )
    sentence = f"By {spoken(found.by)}, {best} verifies {low if low == high else f'from {low} to {high}'}{among}."
    if "ahead_of_best" not in rows or rows["algorithm"].nunique() < 2:
        return sentence
    if (ahead := rows[rows["ahead_of_best"]]).empty:
        return f"{sentence} Nowhere is another algorithm shown to be ahead of it."
    return f"{sentence} Another algorithm is clearly ahead under {levels(ahead)}."
